// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libkmod.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <unistd.h>

#include "base/log.h"
#include "live/module.h"

#define MODULE "opasnc_tap"

struct reply {
	module_reply_fn *fn;
	void *data;
};

/* The kernel has tried to load it. Trying again is how to learn what it met. */
static int module_load(void)
{
	struct kmod_ctx *kmod = kmod_new(NULL, NULL);
	struct kmod_module *mod = NULL;
	int ret = -ENOENT;

	if (kmod)
		kmod_set_log_priority(kmod, 0);
	if (kmod && !kmod_module_new_from_name(kmod, MODULE, &mod) &&
	    kmod_module_get_path(mod))
		ret = kmod_module_probe_insert_module(mod, 0, NULL, NULL, NULL,
						      NULL);
	kmod_module_unref(mod);
	kmod_unref(kmod);

	if (ret == -ENOENT)
		log_msg("the module is not loaded: run \"insmod " MODULE
			".ko\", or install it for this kernel");
	else if (ret == -EKEYREJECTED || ret == -ENOKEY)
		log_msg("the kernel refused " MODULE
			" for its signature: see \"Secure Boot\" in the manual's install page");
	else if (ret == -EPERM && !geteuid())
		log_msg("the kernel refused " MODULE
			", as a locked-down one does without a trusted signature: see \"Secure Boot\" in the manual's install page");
	else if (ret)
		log_msg("cannot load " MODULE ": %s; run \"modprobe " MODULE
			"\" as root, and see dmesg",
			strerror(-ret));
	return ret;
}

int module_connect(struct module *module)
{
	const int on = 1;
	int ret;

	module->sock = nl_socket_alloc();
	ret = module->sock ? genl_connect(module->sock) : -NLE_NOMEM;
	if (ret)
		goto report;
	setsockopt(nl_socket_get_fd(module->sock), SOL_NETLINK, NETLINK_EXT_ACK,
		   &on, sizeof(on));
	setsockopt(nl_socket_get_fd(module->sock), SOL_NETLINK, NETLINK_CAP_ACK,
		   &on, sizeof(on));

	ret = genl_ctrl_resolve(module->sock, OPASNC_GENL_NAME);
	if (ret == -NLE_OBJ_NOTFOUND) {
		if (module_load())
			goto disconnect;
		ret = genl_ctrl_resolve(module->sock, OPASNC_GENL_NAME);
	}
	module->family = ret;
	if (ret >= 0)
		return 0;
report:
	log_msg("cannot reach " MODULE ": %s", nl_geterror(ret));
disconnect:
	module_disconnect(module);
	return -1;
}

void module_disconnect(struct module *module)
{
	nl_socket_free(module->sock);
}

static int on_reply(struct nl_msg *message, void *data)
{
	struct nlattr *attrs[OPASNC_NR_ATTRS];
	const struct reply *reply = data;

	if (!genlmsg_parse(nlmsg_hdr(message), 0, attrs, OPASNC_NR_ATTRS - 1,
			   NULL))
		reply->fn(attrs, reply->data);
	return NL_OK;
}

static int on_error(struct sockaddr_nl *peer, struct nlmsgerr *error,
		    void *data)
{
	struct nlmsghdr *header = (struct nlmsghdr *)error - 1;
	struct nlattr *text =
		nlmsg_find_attr(header, sizeof(*error), NLMSGERR_ATTR_MSG);
	struct module *module = data;

	snprintf(module->refusal, sizeof(module->refusal), "%s",
		 text ? nla_get_string(text) : strerror(-error->error));
	return NL_STOP;
}

static int module_request(struct module *module, enum opasnc_cmd cmd,
			  const u32 *layout, struct reply *reply)
{
	bool dump = cmd != OPASNC_CMD_GET_DRIVER && !layout;
	struct nl_msg *message = nlmsg_alloc();
	int ret = -NLE_NOMEM;

	*module->refusal = '\0';
	nl_socket_modify_cb(module->sock, NL_CB_VALID, NL_CB_CUSTOM, on_reply,
			    reply);
	nl_socket_modify_err_cb(module->sock, NL_CB_CUSTOM, on_error, module);
	if (message &&
	    genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, module->family, 0,
			dump ? NLM_F_DUMP : 0, cmd, OPASNC_GENL_VERSION) &&
	    (!layout || !nla_put(message, OPASNC_A_LAYOUT,
				 OPASNC_NR_OFFSETS * sizeof(*layout), layout)))
		ret = nl_send_auto(module->sock, message);
	nlmsg_free(message);

	if (ret >= 0)
		ret = nl_recvmsgs_default(module->sock);
	/* A lone reply is followed by its acknowledgment. */
	if (!ret && cmd == OPASNC_CMD_GET_DRIVER)
		ret = nl_wait_for_ack(module->sock);
	if (ret && !*module->refusal)
		snprintf(module->refusal, sizeof(module->refusal), "%s",
			 nl_geterror(ret));
	return ret;
}

int module_get(struct module *module, enum opasnc_cmd cmd, module_reply_fn *fn,
	       void *data)
{
	struct reply reply = { fn, data };
	int ret = module_request(module, cmd, NULL, &reply);

	if (ret == -NLE_PERM)
		log_msg(NEEDS_PRIVILEGE);
	else if (ret)
		log_msg(MODULE ": %s", module->refusal);
	return ret ? -1 : 0;
}

int module_set_layout(struct module *module, const u32 *offsets)
{
	return module_request(module, OPASNC_CMD_SET_LAYOUT, offsets, NULL) ?
		       -1 :
		       0;
}
