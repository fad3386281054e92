// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "track/knowledge.h"

struct port_file {
	const char *file;
	u32 epoch;
};

struct knowledge *knowledge_create(void)
{
	struct knowledge *k = xzalloc(sizeof(*k));

	connections_init(&k->connections);
	owners_init(&k->owners);
	exchanges_init(&k->exchanges);
	flows_init(&k->flows);
	return k;
}

void knowledge_free(struct knowledge *k)
{
	if (!k)
		return;
	connections_free(&k->connections);
	owners_free(&k->owners);
	exchanges_free(&k->exchanges);
	flows_free(&k->flows);
	free(k->files.slots);
	free(k);
}

/* A file of a series may be missing, and with it any number of packets. */
static u32 epoch_of(struct knowledge *k, const struct port *port,
		    const struct batch *batch)
{
	struct port_file *last = per_port(&k->files, port, struct port_file);

	if (unlikely(batch->file != last->file)) {
		last->epoch += !batch->overlaps;
		last->file = batch->file;
	}
	return last->epoch;
}

void knowledge_learn(struct knowledge *k, struct packet_info *pi,
		     const struct batch *batch)
{
	int protocol;

	pi->knowledge = k;
	pi->epoch = epoch_of(k, pi->port, batch);
	if (unlikely(pi->cut || pi->damaged))
		return;
	owners_take(&k->owners, pi);
	if (pi->transport == TRANSPORT_RC || pi->transport == TRANSPORT_UC)
		pi->connection = connection_of(&k->connections, pi->port,
					       pi->lids, pi->qp);
	if (pi->transport == TRANSPORT_RC ||
	    pi->transport == TRANSPORT_TID_RDMA)
		flows_take(&k->flows, pi);
	protocol = protocol_read(k, pi);
	if (protocol >= 0)
		exchanges_take(&k->exchanges, pi, protocol);
}
