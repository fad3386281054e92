// SPDX-License-Identifier: GPL-2.0
#include "stream/port.h"
#include "track/channels.h"

#define MAX_CHANNELS BIT(18)

static bool unpair(void *owner, void *entry)
{
	struct channel *channel = entry;

	if (channel->back)
		channel->back->back = NULL;
	channel->back = NULL;
	return true;
}

void channels_init(struct channels *all)
{
	all->table =
		(struct table){ sizeof(struct channel), MAX_CHANNELS, unpair };
}

static struct table_key key_of(const struct port *port, struct lids lids,
			       u32 qp)
{
	return (struct table_key){ pair(port->index, qp),
				   pair(lids.source, lids.dest) };
}

struct channel *channel_find(const struct channels *all,
			     const struct port *port, struct lids lids, u32 qp)
{
	return table_find(&all->table, key_of(port, lids, qp));
}

void channels_prefetch(const struct channels *all, const struct glimpse *g,
		       u32 step)
{
	const struct channel *channel = table_prefetch(
		&all->table, key_of(g->port, g->lids, g->qp), step);

	if (channel && channel->back)
		prefetch_all(channel->back, sizeof(*channel));
}

void channel_close(struct channels *all, struct channel *channel)
{
	unpair(all, channel);
	table_remove(&all->table, channel);
}

static struct channel *open_at(struct channels *all,
			       const struct packet_info *pi, struct lids lids,
			       u32 qp, enum service service)
{
	struct channel *channel =
		table_get(&all->table, key_of(pi->port, lids, qp));
	const struct connection *c = pi->connection;
	u32 connection = c ? c->serial : 0;

	if (channel->service == service && channel->connection == connection)
		return channel;
	unpair(all, channel);
	*channel = (struct channel){
		.entry = channel->entry,
		.service = service,
		.serial = ++all->serial,
		.connection = connection,
	};
	channel->entry.recent = true;
	return channel;
}

static void pair_up(struct channels *all, struct channel *a, struct channel *b)
{
	if (a->back == b)
		return;
	unpair(all, a);
	unpair(all, b);
	a->back = b;
	b->back = a;
}

static void pair_by_connection(struct channels *all,
			       const struct packet_info *pi,
			       struct channel *channel)
{
	const struct endpoint *ends = pi->connection->ends;
	bool to_server = ends[SERVER].lid == pi->lids.dest &&
			 ends[SERVER].qp == channel_qp(channel);
	u32 qp = ends[to_server ? CLIENT : SERVER].qp;

	if (qp)
		pair_up(all, channel,
			open_at(all, pi, lids_back(pi->lids), qp,
				channel->service));
}

struct channel *channel_open(struct channels *all, const struct packet_info *pi,
			     enum service service)
{
	struct channel *channel = open_at(all, pi, pi->lids, pi->qp, service);

	if (pi->connection && !channel->back)
		pair_by_connection(all, pi, channel);
	return channel;
}

struct channel *channel_answer(struct channels *all,
			       const struct packet_info *pi,
			       struct channel *forth)
{
	struct channel *channel =
		open_at(all, pi, pi->lids, pi->qp, forth->service);

	channel->doubtful = forth->doubtful;
	pair_up(all, channel, forth);
	return channel;
}

struct channel *channel_of(struct channels *all, const struct packet_info *pi,
			   u32 qp)
{
	struct channel *channel = channel_find(all, pi->port, pi->lids, qp);
	const struct connection *c = pi->connection;

	if (!c || qp != pi->qp || (channel && channel->connection == c->serial))
		return channel;
	/* A node may tell of a connection some time after its first packets. */
	if (channel && !channel->connection && channel->service == c->kind) {
		channel->connection = c->serial;
		if (channel->back && !channel->back->connection)
			channel->back->connection = c->serial;
		channel->doubtful = false;
	} else if (channel) {
		channel_close(all, channel);
	}
	return service_is_storage(c->kind) ? channel_open(all, pi, c->kind) :
					     NULL;
}
