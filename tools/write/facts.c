// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "track/packet_info.h"
#include "write/facts.h"

#define MAX_FACTS BIT(19)
#define TOLD_SLOTS BIT(16)

/* The ways in which a packet leads to a fact. */
enum lookup {
	BY_LID, /* a host */
	BY_DEST_QP, /* a connection, by either of its directions */
	BY_OWN_QP, /* an owner, by its port and QP */
	BY_PEER, /* an owner, by its port and the other end */
	BY_PID, /* a context's owner, by its port and process */
	BY_LID_AND_QP, /* an owner, for other ports' packets */
};

/**
 * struct held_fact - the latest about one thing
 * @entry: by the first of its keys
 * @kind: of its item
 * @port: of its item
 * @serial: when it came
 * @told: when it, or one that it replaced, was last written; or 0
 * @holder: the process that was last written as having this context, or 0
 * @fact: what it says
 */
struct held_fact {
	struct table_entry entry;
	enum item_kind kind;
	const struct port *port;
	u64 serial;
	u64 told;
	u32 holder;
	union fact fact;
};

/* It is stale once the fact has another @serial. */
struct fact_link {
	struct table_entry entry;
	struct held_fact *to;
	u64 serial;
};

/* All that a packet's facts depend on. */
struct shape {
	u64 port;
	u64 lids;
	u64 qps;
};

struct told_shape {
	struct shape shape;
	u64 serial;
};

static void allocate(struct facts *facts)
{
	facts->held = (struct table){ sizeof(struct held_fact), MAX_FACTS,
				      table_evict_any };
	facts->links = (struct table){ sizeof(struct fact_link), MAX_FACTS,
				       table_evict_any };
	facts->told_shapes = xzalloc(TOLD_SLOTS * sizeof(*facts->told_shapes));
}

void facts_free(struct facts *facts)
{
	table_free(&facts->held);
	table_free(&facts->links);
	free(facts->told_shapes);
	*facts = (struct facts){};
}

void facts_begin_file(struct facts *facts)
{
	facts->file = ++facts->serial;
	facts->owed = facts->worthy;
}

static struct table_key key_of(enum lookup lookup, const struct port *port,
			       u32 from, u32 lid, u32 qp)
{
	return (struct table_key){
		pair(lookup << 24 | (port ? port->index : 0), from),
		pair(lid, qp),
	};
}

/* Returns how many keys the fact has. */
static u32 keys_of(const struct item *item, struct table_key keys[3])
{
	const struct endpoint *a = &item->fact->ownership.local;
	const struct endpoint *b = &item->fact->ownership.peer;

	if (item->kind == ITEM_HOST) {
		keys[0] = key_of(BY_LID, NULL, 0, item->fact->host.lid, 0);
		return 1;
	}
	if (item->kind == ITEM_OWNER) {
		keys[0] = key_of(BY_OWN_QP, item->port, 0, 0, a->qp);
		keys[1] = key_of(BY_LID_AND_QP, NULL, 0, a->lid, a->qp);
		keys[2] = key_of(BY_PEER, item->port, 0, b->lid, b->qp);
		if (!qp_is_context(a->qp))
			return b->qp ? 3 : 2;
		keys[2] = key_of(BY_PID, item->port, 0, 0,
				 item->fact->ownership.owner.pid);
		return 3;
	}
	a = &item->fact->handshake.ends[CLIENT];
	b = &item->fact->handshake.ends[SERVER];
	keys[0] = key_of(BY_DEST_QP, item->port, b->lid, a->lid, a->qp);
	keys[1] = key_of(BY_DEST_QP, item->port, a->lid, b->lid, b->qp);
	return 2;
}

static bool is_void(const struct ownership *ownership)
{
	return !ownership->peer.qp && !owner_is_known(&ownership->owner);
}

static bool is_worth_telling(const struct held_fact *held)
{
	const struct host *host = &held->fact.host;

	if (held->kind != ITEM_HOST)
		return held->kind != ITEM_OWNER ||
		       !is_void(&held->fact.ownership);
	if (!IN6_IS_ADDR_UNSPECIFIED(host->addresses))
		return true;
	return !host->of_port && (*host->name || host->renewed);
}

static bool is_owed(const struct facts *facts, const struct held_fact *held)
{
	return held->told < max(held->serial, facts->file) &&
	       is_worth_telling(held);
}

/* Else the file's reader would go on giving packets to the old owner. */
static bool ends_owner(const struct facts *facts, const struct held_fact *held,
		       const struct ownership *now)
{
	const struct endpoint *peer = &held->fact.ownership.peer;

	return held->kind == ITEM_OWNER && held->told >= facts->file &&
	       held->told &&
	       (is_void(now) || (peer->qp && (peer->qp != now->peer.qp ||
					      peer->lid != now->peer.lid)));
}

/* No packet comes to a closed context, and a report needs to know that it closed. */
static bool ends_process(const struct held_fact *held, const struct item *item)
{
	return held->holder && item->fact->ownership.ended &&
	       item->fact->ownership.owner.pid == held->holder;
}

bool facts_note(struct facts *facts, const struct item *item, union fact *end)
{
	struct table_key keys[3];
	u32 count = keys_of(item, keys);
	struct held_fact *held;
	bool ends;

	if (!facts->told_shapes)
		allocate(facts);
	held = table_get(&facts->held, keys[0]);
	if (held->serial) {
		facts->worthy -= is_worth_telling(held);
		facts->owed -= is_owed(facts, held);
	}
	ends = end && ends_owner(facts, held, &item->fact->ownership);
	if (ends) {
		const struct endpoint *local = &held->fact.ownership.local;

		end->ownership =
			(struct ownership){ { local->lid, local->qp } };
		held->told = 0;
	} else if (end && ends_process(held, item)) {
		*end = *item->fact;
		held->holder = 0;
		ends = true;
	}
	held->kind = item->kind;
	held->port = item->port;
	held->fact = *item->fact;
	held->serial = ++facts->serial;
	facts->worthy += is_worth_telling(held);
	facts->owed += is_worth_telling(held);
	facts->of_qps |= item->kind != ITEM_HOST;
	while (--count) {
		struct fact_link *link = table_get(&facts->links, keys[count]);

		link->to = held;
		link->serial = held->serial;
	}
	return ends;
}

static int compare_serials(const void *a, const void *b)
{
	const struct held_fact *x = *(struct held_fact *const *)a;
	const struct held_fact *y = *(struct held_fact *const *)b;

	return (x->serial > y->serial) - (x->serial < y->serial);
}

static struct item item_of(const struct held_fact *held)
{
	return (struct item){ held->kind, .port = held->port,
			      .fact = &held->fact };
}

void facts_copy(struct facts *to, const struct facts *from)
{
	struct held_fact **all = table_sorted(&from->held, compare_serials);

	facts_free(to);
	for (u32 i = 0; i < from->held.count; i++) {
		const struct item item = item_of(all[i]);

		facts_note(to, &item, NULL);
	}
	free(all);
}

/* With two ways to it, the later fact is the one that holds. */
static struct held_fact *find(const struct facts *facts, struct table_key key)
{
	struct held_fact *held = table_find(&facts->held, key);
	const struct fact_link *link = table_find(&facts->links, key);

	if (!link || link->to->serial != link->serial ||
	    (held && held->serial > link->serial))
		return held;
	link->to->entry.recent = true;
	return link->to;
}

static void add_due(const struct facts *facts, struct facts_due *due,
		    struct table_key key)
{
	struct held_fact *held = find(facts, key);

	if (!held || !is_owed(facts, held))
		return;
	for (u32 i = 0; i < due->count; i++)
		if (due->at[i] == held)
			return;
	due->at[due->count++] = held;
}

/* A reader falls back on the whole context where a share has no owner. */
static void add_context(const struct facts *facts, struct facts_due *due,
			const struct packet_info *pi, u32 subcontext)
{
	u32 qp = context_qp(pi->qp, subcontext);

	add_due(facts, due,
		pi->inbound ?
			key_of(BY_OWN_QP, pi->port, 0, 0, qp) :
			key_of(BY_LID_AND_QP, NULL, 0, pi->lids.dest, qp));
}

static void add_owners(const struct facts *facts, struct facts_due *due,
		       struct packet_info *pi)
{
	u32 qp = pi->transport == TRANSPORT_TID_RDMA ?
			 packet_field(pi, FIELD_TID_VERBS_QP) :
			 pi->qp;
	u32 sender = record_sender(pi->packet.rec);
	u64 own = qp;

	if (pi->transport == TRANSPORT_USER) {
		add_context(facts, due, pi, pi->qp >> 8);
		add_context(facts, due, pi, 0);
		if (sender)
			add_due(facts, due,
				key_of(BY_PID, pi->port, 0, 0, sender));
		return;
	}
	if (pi->inbound || field_get(&pi->packet, FIELD_DETH_SRCQP, &own))
		add_due(facts, due, key_of(BY_OWN_QP, pi->port, 0, 0, own));
	else
		add_due(facts, due,
			key_of(BY_PEER, pi->port, 0, pi->lids.dest, qp));
	if (!pi->inbound)
		add_due(facts, due,
			key_of(BY_LID_AND_QP, NULL, 0, pi->lids.dest, qp));
}

static noinline void find_due(const struct facts *facts,
			      const struct batch *batch,
			      const struct record *rec, struct facts_due *due)
{
	struct packet_info pi;

	packet_info_init(&pi, rec, port_of(batch->registry, rec));
	add_due(facts, due, key_of(BY_LID, NULL, 0, pi.lids.source, 0));
	add_due(facts, due, key_of(BY_LID, NULL, 0, pi.lids.dest, 0));
	if (pi.transport == TRANSPORT_RC || pi.transport == TRANSPORT_UC)
		add_due(facts, due,
			key_of(BY_DEST_QP, pi.port, pi.lids.source,
			       pi.lids.dest, pi.qp));
	add_owners(facts, due, &pi);
	if (due->count > 1)
		qsort(due->at, due->count, sizeof(void *), compare_serials);
}

static inline u32 word_at(const struct opasnc_packet *pkt, u32 at)
{
	return at + 4 <= pkt->known ? opasnc_packet_be32(pkt, at) : 0;
}

/* The bits that hold the LIDs, the kind of transport, and the QPs. */
static inline struct shape shape_in(const struct record *rec,
				    const struct opasnc_packet pkt,
				    const struct opasnc_layers layers, bool qps)
{
	struct shape shape;

	shape.port = port_key(&rec->host, rec->erf.flags) | (u64)pkt.direction
								    << 60;
	shape.lids = pair(word_at(&pkt, 0), word_at(&pkt, 4));
	if (likely(layers.present & LAYER(9B)))
		shape.lids &= pair(0xffff, 0xffff);
	else
		shape.lids = (shape.lids & pair(0xffff0f00, 0xffff0f00)) |
			     (word_at(&pkt, 8) >> 16 & 0xff);
	shape.qps = 0;
	if (!qps)
		return shape;
	if (likely(layers.present & LAYER(BTH)))
		shape.qps = (word_at(&pkt, layers.bth) & 0xe0000000) |
			    (word_at(&pkt, layers.bth + 4) & 0xffffff);
	if (layers.present & LAYER(DETH))
		shape.qps |= (u64)word_at(&pkt, layers.bth + 16) << 32;
	else
		shape.qps |= (u64)record_sender(rec) << 32;
	return shape;
}

/* With @len and @layers constant, no test of a length or a layer is left. */
static inline struct shape usual_shape(const struct record *rec,
				       const u8 *bytes, u32 len, u32 layers,
				       bool qps)
{
	const struct opasnc_span span = { bytes, len };
	const struct opasnc_packet pkt = { 0,	&span,
					   1,	record_snc(rec)->direction,
					   len, len };

	layers |= LAYER(9B) | LAYER(BTH);
	return shape_in(rec, pkt, (struct opasnc_layers){ layers, OPA_9B_LEN },
			qps);
}

/* @len and @bytes are from record_usual(). */
static inline struct shape shape_of(const struct record *rec, const u8 *bytes,
				    u32 len, bool qps)
{
	struct opasnc_layers layers;
	struct opasnc_packet pkt;
	struct opasnc_span span;

	if (likely(len == USUAL_LEN))
		return usual_shape(rec, bytes, USUAL_LEN, 0, qps);
	if (len)
		return usual_shape(rec, bytes, USUAL_DATAGRAM_LEN, LAYER(DETH),
				   qps);
	record_packet(rec, &span, &pkt);
	opasnc_locate(&pkt, 0, &layers);
	return shape_in(rec, pkt, layers, qps);
}

static inline bool is_same(struct shape a, struct shape b)
{
	return a.qps == b.qps && a.lids == b.lids && a.port == b.port;
}

/* If not, @due has what the packet needs. */
static inline bool needs_nothing(struct facts *facts, const struct batch *batch,
				 const struct record *rec, struct shape shape,
				 struct facts_due *due)
{
	u64 hash = stir(shape.port + shape.qps * 65537, shape.lids);
	struct told_shape *slot = &facts->told_shapes[hash % TOLD_SLOTS];

	if (likely(slot->serial == facts->serial &&
		   is_same(slot->shape, shape)))
		return true;
	find_due(facts, batch, rec, due);
	if (!due->count)
		*slot = (struct told_shape){ shape, facts->serial };
	return !due->count;
}

__attribute__((flatten)) u64 facts_count_told(struct facts *facts,
					      const struct batch *batch,
					      u64 bytes, struct facts_due *due)
{
	const u8 *end = batch->data + min(batch->size, bytes ?: 1);
	const struct record *rec = batch_first(batch);
	u64 count = 0;

	due->count = 0;
	if (!facts->owed)
		return batch->count;
	while ((const u8 *)rec < end) {
		const struct record *first = rec;
		const u8 *data = NULL;
		u32 len = record_usual(rec, &data), size = record_size(rec);

		if (!needs_nothing(facts, batch, rec,
				   shape_of(rec, data, len, facts->of_qps),
				   due))
			break;
		do {
			rec = record_at((const u8 *)rec + size);
			count++;
		} while (len && (const u8 *)rec < end &&
			 record_is_like(rec, first, len));
	}
	if (count)
		due->count = 0;
	return count;
}

void facts_tell(struct facts *facts, struct held_fact *held, struct item *item)
{
	const struct ownership *is = &held->fact.ownership;

	if (held->kind == ITEM_OWNER && qp_is_context(is->local.qp))
		held->holder = is->ended ? 0 : is->owner.pid;
	held->told = facts->serial;
	facts->owed--;
	*item = item_of(held);
}
