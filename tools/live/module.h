/* SPDX-License-Identifier: GPL-2.0 */
/* The module's generic netlink family. */
#ifndef LIVE_MODULE_H
#define LIVE_MODULE_H

#include <linux/opasnc.h>
#include <netlink/attr.h>
#include <opasnc/base.h>

#define NEEDS_PRIVILEGE "this needs CAP_NET_RAW: run it as root, or with sudo"

/**
 * struct module - a connection
 * @sock: the socket
 * @family: the family's number
 * @refusal: why the last request failed, in the module's words if it had any
 */
struct module {
	struct nl_sock *sock;
	int family;
	char refusal[128];
};

/* Gets one reply's attributes, by enum opasnc_attr. */
typedef void module_reply_fn(struct nlattr *const *attrs, void *data);

/* Loads the module if it is installed. */
int module_connect(struct module *module);
void module_disconnect(struct module *module);

int module_get(struct module *module, enum opasnc_cmd cmd, module_reply_fn *fn,
	       void *data);

/* This one leaves it to the caller to report @module->refusal. */
int module_set_layout(struct module *module, const u32 *offsets);

#endif /* LIVE_MODULE_H */
