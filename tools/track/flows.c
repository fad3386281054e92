// SPDX-License-Identifier: GPL-2.0
/*
 * A packet names only the QP that it goes to, so an acknowledgment does not say
 * which requests it is for. The two QPs are paired by their connection, or by
 * acknowledgments that only one flow was waiting for. Until then, one is credited
 * to every flow between its two LIDs that waits for its PSN, which can hide a
 * stall but not make one.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "stream/port.h"
#include "track/connections.h"
#include "track/flows.h"

#define MAX_FLOWS BIT(19)
#define LONGEST_TIMEOUT (60 * ERF_SECOND)
#define MIN_MTU 256
#define MAX_MTU 10240
#define MAX_SENDERS BIT(16)
#define FIRST_LISTS 256
#define MAX_LISTS BIT(17)
#define SHORT_PAUSE (ACK_TIME / 4)
#define NAK_REACH 256 /* how far beyond a NAK's PSN its flow is looked for */

/* The flow's entry may since have gone to another; see sender_of(). */
struct sender {
	struct table_entry entry;
	struct flow *flow;
};

static bool psn_is_after(u32 psn, u32 other)
{
	return ((psn - other - 1) & PSN_MASK) < PSN_MASK / 2;
}

static struct table_key key_of(const struct packet_info *pi, u32 qp)
{
	return (struct table_key){
		pair(pi->port->index << 1 | pi->inbound, qp),
		pair(pi->lids.source, pi->lids.dest),
	};
}

/* That of the packets that go the other way. */
static struct table_key key_back(const struct packet_info *pi, u32 qp)
{
	return (struct table_key){
		pair(pi->port->index << 1 | !pi->inbound, qp),
		pair(pi->lids.dest, pi->lids.source),
	};
}

static struct table_key glimpse_key(const struct glimpse *g)
{
	return (struct table_key){ pair(g->port->index << 1 | g->inbound,
					g->qp),
				   pair(g->lids.source, g->lids.dest) };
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

static struct flow_list *list_of(const struct flows *all, u64 hash)
{
	return &all->waiting[hash & (all->nr_lists - 1)];
}

static inline void add_waiting(struct flows *all, struct flow *flow)
{
	struct flow_list *list = list_of(all, hash_of(flow));

	LIST_INSERT_HEAD(list, flow, waiting);
}

static inline void set_state(struct flows *all, struct flow *flow,
			     enum flow_state state)
{
	if (flow->state == FLOW_WAITING)
		LIST_REMOVE(flow, waiting);
	flow->state = state;
	if (state == FLOW_WAITING)
		add_waiting(all, flow);
}

/* Each PSN has another list, so only a few of them stay in the cache. */
static noinline void make_lists(struct flows *all, u32 count)
{
	free(all->waiting);
	all->waiting = xzalloc(count * sizeof(*all->waiting));
	all->nr_lists = count;
	for (u32 i = 0; i < all->table.count; i++) {
		struct flow *flow = table_at(&all->table, i);

		if (flow->state == FLOW_WAITING)
			add_waiting(all, flow);
	}
}

static bool forget(void *owner, void *entry)
{
	struct flows *all = owner;
	struct flow *flow = entry;

	if (flow->state == FLOW_WAITING)
		all->forgotten = *flow;
	set_state(all, flow, FLOW_IDLE);
	return true;
}

void flows_init(struct flows *all)
{
	all->table =
		(struct table){ sizeof(struct flow), MAX_FLOWS, forget, all };
	all->by_sender = (struct table){ sizeof(struct sender), MAX_SENDERS,
					 table_evict_any };
	make_lists(all, FIRST_LISTS);
}

void flows_free(struct flows *all)
{
	table_free(&all->table);
	table_free(&all->by_sender);
	free(all->waiting);
}

const struct flow *flow_arrived(const struct flows *all,
				const struct flow *flow,
				const struct port *port)
{
	const struct table_key key = {
		pair(port->index << 1 | 1, flow_qp(flow)), flow->entry.key.b
	};

	return table_find(&all->table, key);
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
	u64 hash;

	if (flow->time >= time_after(all->last_ack, STAMP_LAG))
		return false;
	hash = hash_of(flow);
	return all->acks[hash % FLOW_RECENT_ACKS].hash == hash &&
	       flow->time - all->acks[hash % FLOW_RECENT_ACKS].time < STAMP_LAG;
}

/* After this long, old PSNs are a new connection's. */
static u64 longest_pause(const struct flow *flow)
{
	return flow->state == FLOW_IDLE || flow->oldest.tries == MOST_TRIES ?
		       ACK_TIME :
		       LONGEST_TIMEOUT;
}

/* The QP is in new use, or packets were missed: nothing carries over. */
static noinline void restart(struct flows *all, struct flow *flow,
			     struct packet_info *pi)
{
	if (pi->time - flow->sequence.last > SHORT_PAUSE)
		forget(all, flow);
	set_state(all, flow, FLOW_IDLE);
	*flow = (struct flow){
		.entry = flow->entry,
		.acked = pi->psn - 1,
		.serial = pi->connection ? pi->connection->serial : 0,
		.job = pi->job,
		.pkey = packet_field(pi, FIELD_PKEY),
	};
}

static enum psn_order order_of(struct flows *all, struct flow *flow,
			       struct packet_info *pi, u32 read_len)
{
	struct sequence seq = flow->sequence;
	bool follows = seq.last &&
		       ((pi->psn - seq.next) & PSN_MASK) <= seq.spare;
	enum psn_order order;

	if (unlikely(pi->connection &&
		     pi->connection->serial != flow->serial)) {
		seq.run = 0;
		follows = false;
	}
	order = sequence_place(&seq, pi, packets_for(read_len, MAX_MTU),
			       packets_for(read_len, MIN_MTU),
			       longest_pause(flow));
	if (unlikely(order == PSN_NEW && !follows))
		restart(all, flow, pi);
	/* The first of a round of resends ends a wait. */
	if (unlikely(order == PSN_AGAIN &&
		     !psn_is_after(pi->psn, flow->previous)))
		pi->waited = pi->time - flow->sequence.last ?: 1;
	flow->sequence = seq;
	flow->previous = pi->psn;
	return order;
}

static void set_oldest(struct flow *flow, struct packet_info *pi, u16 len)
{
	flow->oldest = (struct oldest_packet){
		.time = pi->time, .psn = pi->psn, .len = len, .tries = 1
	};
}

/* A sender goes back to the oldest packet that is not acknowledged. */
static void take_resend(struct flow *flow, struct packet_info *pi, u16 len)
{
	if (!flow->asked_again && flow->repeats < UINT16_MAX)
		flow->repeats++;
	if (!pi->waited)
		return;
	if (!flow->oldest.time || flow->oldest.psn != pi->psn)
		set_oldest(flow, pi, len);
	flow->oldest.tries += flow->oldest.tries < UINT8_MAX;
}

static void lead(struct flow *flow, struct packet_info *pi, u16 len)
{
	if (flow->state == FLOW_IDLE && !pi->resent) {
		set_oldest(flow, pi, len);
		flow->largest = 0;
	}
	flow->largest = max(flow->largest, len);
	flow->asked_again = false;
	flow->time = pi->time;
	flow->frame_ref = 0;
	flow->psn = pi->psn;
}

static void take_request(struct flows *all, struct flow *flow,
			 struct packet_info *pi)
{
	bool read = pi->opcode == OP_READ_REQUEST;
	u32 read_len = read ? packet_field(pi, FIELD_RETH_DMALEN) : 0;
	bool asks = read || packet_has(&pi->packet, PART_ATOMIC) ||
		    packet_field(pi, FIELD_BTH_ACKREQ);
	enum psn_order order = order_of(all, flow, pi, read_len);
	/* A read that broke off is asked for again, from where it did. */
	bool resumes = read && order == PSN_AGAIN &&
		       !psn_is_after(flow->psn, pi->psn) &&
		       (pi->psn != flow->psn || flow->state == FLOW_IDLE);
	u16 len = packet_payload_len(&pi->packet);

	pi->resent = order == PSN_AGAIN;
	pi->leads = order == PSN_NEW || resumes;
	flow->resending = pi->resent;
	if (unlikely(pi->resent))
		take_resend(flow, pi, len);
	if (pi->leads) {
		lead(flow, pi, len);
		flow->read_len = read_len;
		if (!resumes && !pi->inbound && ack_came_first(all, flow))
			set_state(all, flow, FLOW_IDLE);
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

/* The flow that has been paired with the response's QP, or NULL. */
static struct flow *sender_of(struct flows *all, struct packet_info *pi)
{
	const struct connection *c = pi->connection;
	const struct sender *sender;
	struct flow *flow;

	if (c) {
		int end = c->ends[CLIENT].qp == pi->qp &&
			  c->ends[CLIENT].lid == pi->lids.dest;

		flow = table_find(&all->table, key_back(pi, c->ends[end].qp));
		if (flow && flow->serial == c->serial) {
			flow->sender_qp = pi->qp;
			flow->pairings = FLOW_PAIRED;
			return flow;
		}
	}
	sender = table_find(&all->by_sender, key_of(pi, pi->qp));
	flow = sender ? sender->flow : NULL;
	if (!flow || flow->sender_qp != pi->qp ||
	    flow->entry.key.b != key_back(pi, 0).b ||
	    flow_port_index(flow) != pi->port->index)
		return NULL;
	return flow;
}

static void pair_with(struct flows *all, struct flow *flow,
		      struct packet_info *pi)
{
	struct sender *sender = table_get(&all->by_sender, key_of(pi, pi->qp));

	sender->flow = flow;
	if (flow->sender_qp != pi->qp)
		flow->pairings = 0;
	flow->sender_qp = pi->qp;
	flow->pairings += flow->pairings < FLOW_PAIRED;
}

static u64 response_hash(const struct packet_info *pi, u32 psn)
{
	return wait_hash(pi->port->index, key_back(pi, 0).b, psn);
}

static void acknowledge(struct flows *all, struct flow *flow,
			struct packet_info *pi)
{
	if (psn_is_after(pi->psn, flow->acked))
		flow->acked = pi->psn;
	flow->answered = true;
	if (!psn_is_after(flow->oldest.psn, pi->psn)) {
		flow->passed = max(flow->passed, flow->oldest.len);
		flow->oldest.time = 0;
		flow->oldest.tries = 0;
	}
	if (psn_is_after(flow->psn, pi->psn))
		return;
	flow->passed = max(flow->passed, flow->largest);
	set_state(all, flow, FLOW_IDLE);
}

/* Returns the flow, if only one was waiting. */
static struct flow *acknowledge_all(struct flows *all, struct packet_info *pi)
{
	u64 hash = response_hash(pi, pi->psn);
	struct flow *next = LIST_FIRST(list_of(all, hash));
	struct flow *acked = NULL;
	u32 count = 0;

	all->acks[hash % FLOW_RECENT_ACKS].hash = hash;
	all->acks[hash % FLOW_RECENT_ACKS].time = pi->time;
	all->last_ack = max(all->last_ack, pi->time);
	for (struct flow *flow = next; flow; flow = next) {
		next = LIST_NEXT(flow, waiting);
		if (hash_of(flow) != hash)
			continue;
		acknowledge(all, flow, pi);
		acked = flow;
		count++;
	}
	if (count != 1)
		return NULL;
	pair_with(all, acked, pi);
	return acked;
}

static void take_ack(struct flows *all, struct flow *flow,
		     struct packet_info *pi)
{
	if (flow && flow->repeats && !((pi->psn ^ flow->acked) & PSN_MASK)) {
		flow->repeats--;
		pi->answers_again = true;
	}
	pi->answered = flow;
	if (flow && flow->pairings == FLOW_PAIRED &&
	    psn_is_after(pi->psn, flow->acked) &&
	    pi->time - flow->sequence.last < ACK_TIME)
		acknowledge(all, flow, pi);
	else
		flow = acknowledge_all(all, pi);
	pi->answered = pi->answered ?: flow;
	if (flow && pi->opcode == OP_READ_FIRST && pi->psn == flow->psn)
		learn_mtu(flow, pi);
}

/* The one flow that waits for the NAK's PSN or a later one, or NULL. */
static struct flow *find_refused(struct flows *all, struct packet_info *pi)
{
	struct flow *found = NULL, *flow;

	for (u32 i = 0; i < NAK_REACH && !found; i++) {
		u64 hash = response_hash(pi, pi->psn + i);
		struct flow_list *list = list_of(all, hash);

		LIST_FOREACH(flow, list, waiting)
		{
			if (hash_of(flow) != hash ||
			    !flow_has_used(flow, pi->psn) ||
			    flow->pairings == FLOW_PAIRED)
				continue;
			if (found)
				return NULL;
			found = flow;
		}
	}
	if (found)
		pair_with(all, found, pi);
	return found;
}

/* After two kinds of NAK the sender tries again. The rest end the connection. */
static noinline void take_nak(struct flows *all, struct flow *flow,
			      struct packet_info *pi, u8 syndrome)
{
	bool pause = (syndrome & SYNDROME_KIND) == SYNDROME_RNR;

	flow = flow ?: find_refused(all, pi);
	pi->answered = flow;
	if (!pause && syndrome != SYNDROME_NAK) {
		if (flow)
			set_state(all, flow, FLOW_IDLE);
		else
			acknowledge_all(all, pi);
		return;
	}
	if (!flow)
		return;
	flow->asked_again = true;
	flow->answered = true;
	if (!pause)
		return;
	if (!flow->oldest.time || flow->oldest.psn != pi->psn)
		set_oldest(flow, pi, 0);
	flow->oldest.tries = 0;
	flow->oldest.paused = true;
}

static noinline void take_response(struct flows *all, struct packet_info *pi)
{
	u8 syndrome = packet_field(pi, FIELD_AETH_SYNDROME);
	struct flow *flow = sender_of(all, pi);

	if (flow && !flow_has_used(flow, pi->psn))
		flow = NULL;
	if (unlikely(syndrome & SYNDROME_RNR))
		take_nak(all, flow, pi, syndrome);
	else
		take_ack(all, flow, pi);
}

/* TID RDMA acknowledges in its own way, and with it all that went before. */
static noinline void take_tid_rdma(struct flows *all, struct packet_info *pi)
{
	struct flow *flow;

	if (!packet_has(&pi->packet, PART_RETH))
		return;
	flow = table_find(&all->table,
			  key_of(pi, packet_field(pi, FIELD_TID_VERBS_QP)));
	if (flow)
		set_state(all, flow, FLOW_IDLE);
}

/* Requests and responses alike touch the list of those that wait for the PSN. */
void flows_prefetch(const struct flows *all, const struct glimpse *g, u32 step)
{
	bool response = opcode_is_rc_response(g->opcode);
	const struct table_key key = glimpse_key(g);
	u64 lids = response ? pair(g->lids.dest, g->lids.source) : key.b;
	const struct flow_list *list =
		list_of(all, wait_hash(g->port->index, lids, g->psn));

	table_prefetch(response ? &all->by_sender : &all->table, key, step);
	__builtin_prefetch(list);
	if (step == 1 && LIST_FIRST(list))
		prefetch_all(LIST_FIRST(list), sizeof(struct flow));
}

bool flows_skip(struct flows *all, const struct glimpse *g, u32 count, u64 time)
{
	struct flow *flow = table_find(&all->table, glimpse_key(g));

	if (!flow || flow->state == FLOW_IDLE || !flow->sequence.run ||
	    (g->psn ^ flow->sequence.next) & PSN_MASK ||
	    time - flow->sequence.last > SHORT_PAUSE)
		return false;
	sequence_use(&flow->sequence, count);
	return true;
}

static noinline struct flow *add_flow(struct flows *all, struct table_key key)
{
	if (all->table.count > all->nr_lists / 2 && all->nr_lists < MAX_LISTS)
		make_lists(all, 2 * all->nr_lists);
	return table_add(&all->table, key);
}

void flows_take(struct flows *all, struct packet_info *pi)
{
	if (pi->transport == TRANSPORT_TID_RDMA) {
		take_tid_rdma(all, pi);
	} else if (opcode_is_rc_response(pi->opcode)) {
		take_response(all, pi);
	} else {
		const struct table_key key = key_of(pi, pi->qp);

		all->forgotten.state = FLOW_IDLE;
		pi->flow = table_find(&all->table, key) ?: add_flow(all, key);
		take_request(all, pi->flow, pi);
		if (unlikely(all->forgotten.state == FLOW_WAITING))
			pi->forgotten = &all->forgotten;
	}
}
