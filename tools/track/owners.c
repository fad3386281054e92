// SPDX-License-Identifier: GPL-2.0
#include "base/spelling.h"
#include "stream/port.h"
#include "track/knowledge.h"
#include "track/owners.h"

#define MAX_OWNERS BIT(18)

struct owned {
	struct table_entry entry;
	struct ownership is;
	u64 since;
};

/* What it leads to may have changed hands since, so check that it still fits. */
struct owner_link {
	struct table_entry entry;
	struct owned *to;
};

void owners_init(struct owners *all)
{
	all->by_qp = (struct table){ sizeof(struct owned), MAX_OWNERS,
				     table_evict_any };
	all->by_peer = (struct table){ sizeof(struct owner_link), MAX_OWNERS,
				       table_evict_any };
	all->by_lid = all->by_peer;
	all->by_pid = all->by_peer;
}

void owners_free(struct owners *all)
{
	table_free(&all->by_qp);
	table_free(&all->by_peer);
	table_free(&all->by_lid);
	table_free(&all->by_pid);
}

static struct table_key key_of(u32 port, u32 lid, u32 qp)
{
	return (struct table_key){ port, pair(lid, qp) };
}

static void add_link(struct table *table, u32 port, const struct endpoint *end,
		     struct owned *to)
{
	struct owner_link *link =
		table_get(table, key_of(port, end->lid, end->qp));

	link->to = to;
}

void owners_learn(struct owners *all, const struct port *port,
		  const struct ownership *ownership, u64 time)
{
	struct owned *owned = table_get(
		&all->by_qp, key_of(port->index, 0, ownership->local.qp));

	owned->is = *ownership;
	owned->since = time;
	all->names_users |= *ownership->owner.user;
	if (!all->first_port)
		all->first_port = port->index + 1;
	all->several_ports |= all->first_port != port->index + 1;
	add_link(&all->by_lid, 0, &ownership->local, owned);
	if (ownership->peer.qp)
		add_link(&all->by_peer, port->index, &ownership->peer, owned);
	if (qp_is_context(ownership->local.qp) && ownership->owner.pid)
		add_link(&all->by_pid, port->index,
			 &(struct endpoint){ .qp = ownership->owner.pid },
			 owned);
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
	const struct owner_link *link =
		table_find(&all->by_lid, key_of(0, lid, qp));

	return link && is_at(&link->to->is.local, lid, qp) ? &link->to->is :
							     NULL;
}

static const struct ownership *facing(const struct owners *all,
				      const struct port *port, u32 lid, u32 qp)
{
	const struct owner_link *link =
		table_find(&all->by_peer, key_of(port->index, lid, qp));

	if (!link || link->to->entry.key.a != port->index ||
	    !is_at(&link->to->is.peer, lid, qp))
		return NULL;
	link->to->entry.recent = true;
	return &link->to->is;
}

void owners_prefetch(const struct owners *all, const struct glimpse *g,
		     u32 step)
{
	u32 port = g->port->index;
	const struct owner_link *link;

	if (g->inbound) {
		table_prefetch(&all->by_qp, key_of(port, 0, g->qp), step);
		return;
	}
	link = table_prefetch(&all->by_peer, key_of(port, g->lids.dest, g->qp),
			      step);
	if (link)
		prefetch_all(link->to, sizeof(*link->to));
}

static const struct owner *owner_in(const struct ownership *ownership)
{
	return ownership && owner_is_known(&ownership->owner) ?
		       &ownership->owner :
		       NULL;
}

/* Older OPX has other uses for the bits of a subcontext, and shares no context. */
static const struct ownership *share_or_whole(const struct ownership *share,
					      const struct ownership *whole)
{
	return share && (!share->ended || !whole || whole->ended) ? share :
								    whole;
}

const struct owner *context_owner(const struct owners *all, u32 lid,
				  u32 context, u32 subcontext)
{
	const struct ownership *whole =
		at_lid(all, lid, context_qp(context, 0));

	if (!(subcontext % SUBCONTEXTS))
		return owner_in(whole);
	return owner_in(share_or_whole(
		at_lid(all, lid, context_qp(context, subcontext)), whole));
}

u64 context_closed(const struct owners *all, u32 lid, u32 context, u32 pid)
{
	const struct owner *owner =
		context_owner(all, lid, context, context >> 8);
	const struct owned *owned;

	if (!owner || owner->pid != pid)
		return UINT64_MAX;
	owned = container_of(owner, struct owned, is.owner);
	return owned->is.ended ? owned->since : 0;
}

static const struct owner *receiver_of(const struct owners *all,
				       const struct packet_info *pi)
{
	u32 whole = context_qp(pi->qp, 0);
	u32 share = context_qp(pi->qp, pi->qp >> 8);

	return owner_in(share_or_whole(
		share == whole ? NULL : at_port(all, pi->port, share),
		at_port(all, pi->port, whole)));
}

static const struct owner *sender_of(const struct owners *all,
				     const struct packet_info *pi)
{
	u32 pid = record_sender(pi->packet.rec);
	const struct owner_link *link =
		table_find(&all->by_pid, key_of(pi->port->index, 0, pid));

	if (!link || link->to->entry.key.a != pi->port->index ||
	    link->to->is.owner.pid != pid)
		return NULL;
	return &link->to->is.owner;
}

static void take_user(struct owners *all, struct packet_info *pi)
{
	if (pi->inbound) {
		pi->owner = receiver_of(all, pi);
		return;
	}
	pi->owner = sender_of(all, pi);
	pi->peer_owner = context_owner(all, pi->lids.dest, pi->qp, pi->qp >> 8);
}

/* A former peer may still send to a QP that has since been used again. */
static const struct ownership *take_connected(struct owners *all,
					      struct packet_info *pi, u32 qp)
{
	const struct ownership *is =
		pi->inbound ? at_port(all, pi->port, qp) :
			      facing(all, pi->port, pi->lids.dest, qp);

	if (is && pi->inbound && is->peer.lid != pi->lids.source)
		is = NULL;
	pi->owner = owner_in(is);
	if (is && all->several_ports)
		pi->peer_owner =
			owner_in(at_lid(all, is->peer.lid, is->peer.qp));
	return is;
}

static void take_datagram(struct owners *all, struct packet_info *pi)
{
	const struct ownership *is = at_port(
		all, pi->port,
		pi->inbound ? pi->qp : packet_field(pi, FIELD_DETH_SRCQP));

	if (is && !is->peer.qp)
		pi->owner = owner_in(is);
}

const struct ownership *owners_take(struct owners *all, struct packet_info *pi)
{
	const struct ownership *connected = NULL;

	if (!all->by_qp.count)
		return NULL;
	switch (pi->transport) {
	case TRANSPORT_RC:
	case TRANSPORT_UC:
		connected = take_connected(all, pi, pi->qp);
		break;
	case TRANSPORT_TID_RDMA:
		take_connected(all, pi, packet_field(pi, FIELD_TID_VERBS_QP));
		break;
	case TRANSPORT_UD:
	case TRANSPORT_IPOIB:
		take_datagram(all, pi);
		break;
	case TRANSPORT_USER:
		take_user(all, pi);
		break;
	default:
		break;
	}
	pi->job = pi->owner ? pi->owner->job : 0;
	return connected;
}

static bool get_job(struct packet_info *pi, struct learnt_value *value)
{
	value->number = pi->job;
	return pi->job;
}

static bool get_pid(struct packet_info *pi, struct learnt_value *value)
{
	value->number = pi->owner ? pi->owner->pid : 0;
	return value->number;
}

static bool get_user(struct packet_info *pi, struct learnt_value *value)
{
	if (!pi->owner || !pi->owner->has_uid)
		return false;
	*value = (struct learnt_value){ pi->owner->uid, pi->owner->user, true };
	return true;
}

static bool get_rank(struct packet_info *pi, struct learnt_value *value)
{
	if (!pi->owner || !pi->owner->has_rank)
		return false;
	value->number = pi->owner->rank;
	return true;
}

static const char *lacks_owners(const struct knowledge *k, const char *text)
{
	u64 uid;

	if (!k->owners.first_port)
		return "the input does not say who owned its packets";
	if (text && !k->owners.names_users && !spelling_number(text, &uid))
		return "the input has no users' names, as after --mask; give the uid";
	return NULL;
}

#define OF_OWNER .only_in = "not mad", .lacking = lacks_owners

const struct learnt_field owner_fields[] = {
	{ LEARNT("job", DEC, 32), .get = get_job },
	{ LEARNT("pid", DEC, 32), OF_OWNER, .get = get_pid },
	{ LEARNT("user", TEXT, 32, .secrecy = SECRECY_PRIVATE), OF_OWNER,
	  .get = get_user },
	{ LEARNT("rank", DEC, 32), OF_OWNER, .get = get_rank },
	{}
};
