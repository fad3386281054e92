// SPDX-License-Identifier: GPL-2.0
#include "stream/port.h"
#include "track/owners.h"

#define MAX_OWNERS BIT(18)

struct owned {
	struct table_entry entry;
	struct ownership is;
};

/* What it leads to may have changed hands since, so check that it still fits. */
struct link {
	struct table_entry entry;
	struct owned *to;
};

static bool may_go(void *owner, void *entry)
{
	return true;
}

void owners_init(struct owners *all)
{
	all->by_qp = (struct table){ sizeof(struct owned), MAX_OWNERS, may_go };
	all->by_peer =
		(struct table){ sizeof(struct link), MAX_OWNERS, may_go };
	all->by_lid = all->by_peer;
}

void owners_free(struct owners *all)
{
	table_free(&all->by_qp);
	table_free(&all->by_peer);
	table_free(&all->by_lid);
}

static struct table_key key_of(u32 port, u32 lid, u32 qp)
{
	return (struct table_key){ port, pair(lid, qp) };
}

static void add_link(struct table *table, u32 port, const struct endpoint *end,
		     struct owned *to)
{
	struct link *link = table_get(table, key_of(port, end->lid, end->qp));

	link->to = to;
}

void owners_learn(struct owners *all, const struct port *port,
		  const struct ownership *ownership)
{
	struct owned *owned = table_get(
		&all->by_qp, key_of(port->index, 0, ownership->local.qp));

	owned->is = *ownership;
	add_link(&all->by_lid, 0, &ownership->local, owned);
	if (ownership->peer.qp)
		add_link(&all->by_peer, port->index, &ownership->peer, owned);
}

static bool is_at(const struct endpoint *end, u32 lid, u32 qp)
{
	return end->lid == lid && end->qp == qp;
}

static const struct ownership *at_port(const struct owners *all,
				       const struct port *port, u32 qp)
{
	const struct owned *owned =
		table_find(&all->by_qp, key_of(port->index, 0, qp));

	return owned ? &owned->is : NULL;
}

static const struct ownership *at_lid(const struct owners *all, u32 lid, u32 qp)
{
	const struct link *link = table_find(&all->by_lid, key_of(0, lid, qp));

	return link && is_at(&link->to->is.local, lid, qp) ? &link->to->is :
							     NULL;
}

static const struct ownership *facing(const struct owners *all,
				      const struct port *port, u32 lid, u32 qp)
{
	const struct link *link =
		table_find(&all->by_peer, key_of(port->index, lid, qp));

	if (!link || link->to->entry.key.a != port->index ||
	    !is_at(&link->to->is.peer, lid, qp))
		return NULL;
	link->to->entry.recent = true;
	return &link->to->is;
}

static const struct owner *owner_in(const struct ownership *ownership)
{
	return ownership && owner_is_known(&ownership->owner) ?
		       &ownership->owner :
		       NULL;
}

const struct owner *context_owner(const struct owners *all, u32 lid,
				  u32 context, u32 subcontext)
{
	return owner_in(at_lid(all, lid, context_qp(context, subcontext)));
}

void owners_take(struct owners *all, struct packet_info *pi)
{
	u32 qp = pi->transport == TRANSPORT_USER ?
			 context_qp(pi->qp, pi->qp >> 8) :
			 pi->qp;

	if (!all->by_qp.count)
		return;
	if (pi->inbound) {
		pi->owner = owner_in(at_port(all, pi->port, qp));
	} else {
		pi->owner = owner_in(facing(all, pi->port, pi->lids.dest, qp));
		pi->peer_owner = owner_in(at_lid(all, pi->lids.dest, qp));
	}
	pi->job = pi->owner ? pi->owner->job : 0;
}
