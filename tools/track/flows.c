// SPDX-License-Identifier: GPL-2.0
/*
 * A packet names only the QP that it goes to, so nothing says which requests an
 * acknowledgment is for. It is therefore credited to every flow between its two
 * LIDs that waits for its PSN, which can hide a stall but not make one.
 */
#include "stream/port.h"
#include "track/flows.h"

#define MAX_FLOWS BIT(19)
#define LONGEST_TIMEOUT (60 * ERF_SECOND)
#define MIN_MTU 256
#define MAX_MTU 10240

static struct table_key key_of(const struct packet_info *pi, u32 qp)
{
	return (struct table_key){
		pair(pi->port->index << 1 | pi->inbound, qp),
		pair(pi->lids.source, pi->lids.dest),
	};
}

/* What a request and its acknowledgment have in common. */
static u64 wait_hash(u32 port, u64 lids, u32 psn)
{
	return stir2(lids, pair(port, psn & PSN_MASK));
}

static u64 hash_of(const struct flow *flow)
{
	return wait_hash(flow_port_index(flow), flow->entry.key.b, flow->psn);
}

static void set_state(struct flows *all, struct flow *flow,
		      enum flow_state state)
{
	if (flow->state == FLOW_WAITING)
		LIST_REMOVE(flow, waiting);
	flow->state = state;
	if (state == FLOW_WAITING) {
		struct flow_list *list =
			&all->waiting[hash_of(flow) % FLOW_WAIT_BUCKETS];

		LIST_INSERT_HEAD(list, flow, waiting);
	}
}

static bool forget(void *owner, void *entry)
{
	struct flows *all = owner;

	all->forgotten = *(const struct flow *)entry;
	set_state(all, entry, FLOW_SETTLED);
	return true;
}

void flows_init(struct flows *all)
{
	all->table =
		(struct table){ sizeof(struct flow), MAX_FLOWS, forget, all };
}

void flows_free(struct flows *all)
{
	table_free(&all->table);
}

const struct flow *flows_next_waiting(const struct flows *all,
				      const struct flow *after)
{
	u32 i = after ? table_index(&all->table, after) + 1 : 0;

	for (; i < all->table.count; i++) {
		const struct flow *flow = table_at(&all->table, i);

		if (flow->state == FLOW_WAITING)
			return flow;
	}
	return NULL;
}

static u32 packets_for(u32 len, u32 mtu)
{
	return len ? (len - 1) / mtu + 1 : 1;
}

static bool ack_came_first(const struct flows *all, const struct flow *flow)
{
	u64 hash = hash_of(flow);

	return all->acks[hash % FLOW_RECENT_ACKS].hash == hash &&
	       flow->time - all->acks[hash % FLOW_RECENT_ACKS].time < STAMP_LAG;
}

static void take_request(struct flows *all, struct flow *flow,
			 struct packet_info *pi)
{
	bool read = pi->opcode == OP_READ_REQUEST;
	u32 len = read ? packet_field(pi, FIELD_RETH_DMALEN) : 0;
	bool asks = read || packet_has(&pi->packet, PART_ATOMIC) ||
		    packet_field(pi, FIELD_BTH_ACKREQ);
	enum psn_order order = sequence_place(
		&flow->sequence, pi, packets_for(len, MAX_MTU),
		packets_for(len, MIN_MTU),
		flow->state == FLOW_SETTLED ? ACK_TIME : LONGEST_TIMEOUT);
	/* A read that broke off is asked for again, from where it did. */
	bool resumes = read && order == PSN_AGAIN &&
		       ((pi->psn - flow->psn) & PSN_MASK) <= PSN_MASK / 2 &&
		       (pi->psn != flow->psn || flow->state == FLOW_SETTLED);

	pi->resent = order == PSN_AGAIN;
	pi->leads = order == PSN_NEW || resumes;
	if (pi->leads) {
		flow->time = pi->time;
		flow->frame_ref = 0;
		flow->psn = pi->psn;
		flow->read_len = len;
		if (!resumes && !pi->inbound && ack_came_first(all, flow))
			set_state(all, flow, FLOW_SETTLED);
		else
			set_state(all, flow,
				  asks ? FLOW_WAITING : FLOW_UNASKED);
	} else if (asks && flow->state == FLOW_UNASKED) {
		set_state(all, flow, FLOW_WAITING);
	}
}

/* The first of a read's responses shows how many PSNs the read has used. */
static void learn_mtu(struct flow *flow, struct packet_info *pi)
{
	u32 mtu = packet_payload_len(&pi->packet);

	if (mtu >= MIN_MTU && !(mtu & (mtu - 1)))
		sequence_extend(&flow->sequence,
				pi->psn + packets_for(flow->read_len, mtu));
}

/* After some NAKs the sender has to try again, and goes on waiting. */
static void take_response(struct flows *all, struct packet_info *pi)
{
	u64 hash = wait_hash(pi->port->index,
			     pair(pi->lids.dest, pi->lids.source), pi->psn);
	struct flow *next = LIST_FIRST(&all->waiting[hash % FLOW_WAIT_BUCKETS]);
	u8 syndrome = packet_field(pi, FIELD_AETH_SYNDROME);
	struct flow *settled = NULL;
	u32 count = 0;

	if ((syndrome & SYNDROME_KIND) == SYNDROME_RNR ||
	    syndrome == SYNDROME_NAK)
		return;
	all->acks[hash % FLOW_RECENT_ACKS].hash = hash;
	all->acks[hash % FLOW_RECENT_ACKS].time = pi->time;

	for (struct flow *flow = next; flow; flow = next) {
		next = LIST_NEXT(flow, waiting);
		if (hash_of(flow) != hash)
			continue;
		set_state(all, flow, FLOW_SETTLED);
		settled = flow;
		count++;
	}
	if (count == 1 && pi->opcode == OP_READ_FIRST)
		learn_mtu(settled, pi);
}

/* TID RDMA acknowledges in its own way, and with it all that went before. */
static void take_tid_rdma(struct flows *all, struct packet_info *pi)
{
	struct flow *flow;

	if (!packet_has(&pi->packet, PART_RETH))
		return;
	flow = table_find(&all->table,
			  key_of(pi, packet_field(pi, FIELD_TID_VERBS_QP)));
	if (flow)
		set_state(all, flow, FLOW_SETTLED);
}

void flows_take(struct flows *all, struct packet_info *pi)
{
	if (pi->transport == TRANSPORT_TID_RDMA) {
		take_tid_rdma(all, pi);
	} else if (opcode_is_rc_response(pi->opcode)) {
		take_response(all, pi);
	} else {
		all->forgotten.state = FLOW_SETTLED;
		pi->flow = table_get(&all->table, key_of(pi, pi->qp));
		if (unlikely(all->forgotten.state == FLOW_WAITING))
			pi->forgotten = &all->forgotten;
		take_request(all, pi->flow, pi);
	}
}
