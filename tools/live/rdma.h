/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the RDMA core, by netlink. That needs no privilege. */
#ifndef LIVE_RDMA_H
#define LIVE_RDMA_H

#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>

#include "live/adapter.h"
#include "stream/owner.h"

/* Send @command about @adapter, or about all. NULL sets errno. */
struct mnl_socket *rdma_ask(enum rdma_nldev_command command,
			    const struct adapter *adapter);

/* Read a part of the answer: 1 if more follows, 0 at its end, or -1 and errno. */
int rdma_read(struct mnl_socket *sock, mnl_cb_t cb, void *data);

/**
 * struct rdma_resource - a QP, or an id of rdma_cm; what it lacks is 0
 * @local: its QP, and an id's own address
 * @peer: an id's other address
 * @pid: its process
 * @state: an id's; see RDMA_ID_*
 */
struct rdma_resource {
	struct endpoint local;
	struct endpoint peer;
	u32 pid;
	u8 state;
};

enum { RDMA_ID_CONNECTED = 5, RDMA_ID_LISTENING = 8 };

typedef void rdma_resource_fn(const struct rdma_resource *resource, void *data);

/* As rdma_read(), for an answer that lists QPs or ids. */
int rdma_read_resources(struct mnl_socket *sock, rdma_resource_fn *fn,
			void *data);

#endif /* LIVE_RDMA_H */
