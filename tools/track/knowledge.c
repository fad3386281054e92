// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "track/knowledge.h"
#include "track/mpi.h"
#include "track/name_sources.h"

struct port_file {
	const char *file;
	u32 epoch;
};

struct knowledge *knowledge_create(void)
{
	struct knowledge *k = xzalloc(sizeof(*k));

	names_init(&k->names);
	connections_init(&k->connections);
	owners_init(&k->owners);
	exchanges_init(&k->exchanges);
	flows_init(&k->flows);
	storage_init(&k->storage);
	dialects_init(&k->dialects);
	return k;
}

void knowledge_free(struct knowledge *k)
{
	if (!k)
		return;
	names_free(&k->names);
	connections_free(&k->connections);
	owners_free(&k->owners);
	exchanges_free(&k->exchanges);
	flows_free(&k->flows);
	storage_free(&k->storage);
	table_free(&k->dialects);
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

static void take_reliable(struct knowledge *k, struct packet_info *pi)
{
	if (!k->flows_wait)
		flows_take(&k->flows, pi);
	storage_recognise(k, pi);
	if (unlikely(k->flows_wait && pi->storage)) {
		k->flows_wait = false;
		flows_take(&k->flows, pi);
	}
}

static bool needs_connection(const struct knowledge *k, u32 qp)
{
	return !k->flows_wait || connections_may_serve(&k->connections, qp);
}

static void take_connected(struct knowledge *k, struct packet_info *pi,
			   const struct ownership *ownership)
{
	if (!needs_connection(k, pi->qp) && !storage_may_begin(pi))
		return;
	connections_take(&k->connections, pi, ownership);
	if (pi->transport == TRANSPORT_RC)
		take_reliable(k, pi);
}

void knowledge_learn(struct knowledge *k, struct packet_info *pi,
		     const struct batch *batch)
{
	const struct ownership *ownership;
	int protocol;

	pi->knowledge = k;
	pi->epoch = epoch_of(k, pi->port, batch);
	if (unlikely(k->names.unsure) && k->names.checked != pi->port)
		names_check_port(&k->names, pi);
	ownership = owners_take(&k->owners, pi);
	if (unlikely(pi->cut || pi->damaged))
		return;
	if (packet_may_teach(&k->names, &pi->packet.view, &pi->packet.layers))
		names_take_packet(&k->names, pi);
	if (pi->transport == TRANSPORT_RC || pi->transport == TRANSPORT_UC)
		take_connected(k, pi, ownership);
	else if (pi->transport == TRANSPORT_TID_RDMA)
		take_reliable(k, pi);
	protocol = protocol_read(k, pi);
	if (protocol >= 0)
		exchanges_take(&k->exchanges, pi, protocol);
	if (pi->storage && pi->storage->channel)
		storage_follow(k, pi);
}

void knowledge_prefetch(const struct knowledge *k, const struct glimpse *g,
			u32 step)
{
	owners_prefetch(&k->owners, g, step);
	if (needs_connection(k, g->qp))
		connections_prefetch(&k->connections, g, step);
	if (k->flows_wait)
		return;
	flows_prefetch(&k->flows, g, step);
	channels_prefetch(&k->storage.channels, g, step);
}

void knowledge_skim(struct knowledge *k, struct packet_info *pi,
		    const struct batch *batch)
{
	if (packet_has(&pi->packet, PART_CM))
		knowledge_learn(k, pi, batch);
	else if (!pi->cut && !pi->damaged)
		names_take_packet(&k->names, pi);
}

static void take_owner(struct knowledge *k, const struct item *item)
{
	const struct ownership *is = &item->fact->ownership;

	owners_learn(&k->owners, item->port, is, item->time);
	connections_expect(&k->connections, is);
	names_learn_address(&k->names, is->local.lid, &is->local.address,
			    item->time);
	names_learn_address(&k->names, is->peer.lid, &is->peer.address,
			    item->time);
}

void knowledge_take_item(struct knowledge *k, const struct item *item)
{
	const union fact *fact = item->fact;

	if (item->kind == ITEM_HOST)
		names_learn_saved(&k->names, &fact->host, item->time);
	else if (item->kind == ITEM_CONNECTION)
		connections_learn(&k->connections, item->port,
				  &fact->handshake);
	else if (item->kind == ITEM_OWNER)
		take_owner(k, item);
	else if (item->port)
		names_follow_port(&k->names, item);
}
