// SPDX-License-Identifier: GPL-2.0
/*
 * The stage that feeds a run's knowledge. It passes packets on one at a time, so
 * that each meets what was true when it passed, and none is decoded twice. If
 * only files follow, it skims: batches are cut only where there is news.
 */
#include <stdlib.h>

#include "stage/stage.h"
#include "stream/batch.h"
#include "track/knowledge.h"
#include "track/name_sources.h"
#include "track/runs.h"

#define STEP_APART 4 /* packets, in which a load from memory has ended */
#define LOOK_AHEAD (PREFETCH_STEPS * STEP_APART)

struct learn {
	struct sink sink;
	struct sink *next;
	struct knowledge *knowledge;
	struct learn_config config;
	u64 packets;
	int status;
};

static void pass(struct learn *l, const struct item *item)
{
	int status = l->next->put(l->next, item);

	if (unlikely(status))
		l->status = status_worse(l->status, status);
}

static void tell_hosts(struct learn *l, u64 time)
{
	union fact fact;
	const struct item item = { ITEM_HOST, time, .fact = &fact };

	while (names_next_news(&l->knowledge->names, &fact.host))
		pass(l, &item);
}

static bool has_news(const struct learn *l, const struct packet_info *pi)
{
	return l->config.tell && (l->knowledge->names.news.len || pi->connects);
}

static noinline void tell_news(struct learn *l, const struct packet_info *pi)
{
	const struct connection *c = pi->connection;
	union fact fact;
	const struct item item = { ITEM_CONNECTION, pi->time, pi->port,
				   .fact = &fact };

	tell_hosts(l, pi->time);
	if (!pi->connects)
		return;
	fact.handshake = (struct handshake){
		{ c->ends[CLIENT], c->ends[SERVER] },
		c->service,
	};
	pass(l, &item);
}

/* The packets that are next to come. Those that cannot be glimpsed have no port. */
struct lookout {
	const struct record *rec;
	u32 count;
	struct glimpse ring[16];
};

/* Glimpse one more packet, and take each of three nearer ones a step further. */
static noinline void look_ahead(const struct learn *l,
				const struct batch *batch, struct lookout *look)
{
	struct glimpse *g = &look->ring[look->count % ARRAY_SIZE(look->ring)];

	g->port = NULL;
	if (look->rec != batch_end(batch)) {
		packet_glimpse(g, look->rec, batch->registry);
		look->rec = record_next(look->rec);
	}
	for (u32 step = 0;
	     step < PREFETCH_STEPS && step * STEP_APART <= look->count;
	     step++) {
		g = &look->ring[(look->count - step * STEP_APART) %
				ARRAY_SIZE(look->ring)];
		if (g->port)
			knowledge_prefetch(l->knowledge, g, step);
	}
	look->count++;
}

static noinline void put_each(struct learn *l, const struct batch *batch)
{
	bool looks = batch->count > STEP_APART &&
		     knowledge_is_large(l->knowledge);
	const struct record *rec = batch_first(batch);
	struct packet_info pi;
	struct lookout look;
	struct item one;

	look.rec = rec;
	look.count = 0;
	for (u64 nth = 0, count; nth < batch->count;
	     nth += count, rec = record_next(rec)) {
		const struct record *first = rec;

		while (looks && look.count <= nth + LOOK_AHEAD)
			look_ahead(l, batch, &look);
		count = l->config.runs ? run_skip(l->knowledge, batch, &rec) :
					 1;
		packet_info_init(&pi, rec, port_of(batch->registry, rec));
		l->packets += count;
		pi.frame = batch->frame ? batch->frame + nth : l->packets;
		knowledge_learn(l->knowledge, &pi, batch);
		if (unlikely(has_news(l, &pi)))
			tell_news(l, &pi);
		batch_part(batch, first, rec, nth, count, &one);
		one.packets.info = &pi;
		pass(l, &one);
	}
}

/* IPoIB's header is an EtherType and two zeros. */
static inline bool may_be_ipoib(const u8 *bytes, u32 len)
{
	return !bytes[len - 1] && !bytes[len - 2] && bytes[len - 4] &&
	       opasnc_opcode(bytes[OPA_9B_LEN])->opens;
}

/*
 * Of the usual packets only MADs and IPoIB teach. Returns how many from *@at on are
 * alike and plainly neither, and moves *@at past them.
 */
static inline u64 skip_data(const struct record **at, const struct record *end)
{
	const struct record *first = *at, *rec = first;
	const u8 *bytes, *qp;
	u32 len = record_usual(first, &bytes), size = record_size(first);
	u64 count = 0;

	if (!len)
		return 0;
	qp = bytes + OPA_9B_LEN + 5;
	if (len == USUAL_DATAGRAM_LEN && !qp[0] && !qp[1] && qp[2] <= 1)
		return 0;
	while (!may_be_ipoib(bytes, len)) {
		count++;
		bytes += size;
		rec = record_at((const u8 *)rec + size);
		if (rec == end || !record_is_like(rec, first, len))
			break;
	}
	*at = rec;
	return count;
}

static inline bool may_teach(const struct learn *l, const struct record *rec)
{
	struct opasnc_layers layers;
	struct opasnc_packet pkt;
	struct opasnc_span span;

	record_packet(rec, &span, &pkt);
	opasnc_locate(&pkt, LAYER(IPOIB), &layers);
	return packet_may_teach(&l->knowledge->names, &pkt, &layers);
}

__attribute__((flatten)) static const struct record *
next_teacher(const struct learn *l, const struct record *rec,
	     const struct record *end, u64 *passed)
{
	u64 count = 0;

	while (rec != end) {
		u64 run = skip_data(&rec, end);

		count += run;
		if (likely(run))
			continue;
		if (may_teach(l, rec))
			break;
		rec = record_next(rec);
		count++;
	}
	*passed += count;
	return rec;
}

/* Returns whether it has storage headers. Unless it is read, @pi has no knowledge. */
static inline bool skim(struct learn *l, struct packet_info *pi,
			const struct record *rec, const struct batch *batch)
{
	struct knowledge *k = l->knowledge;
	bool wanted = l->config.storage && storage_wants(&k->storage, rec);

	pi->knowledge = NULL;
	if (likely(!wanted && !may_teach(l, rec)))
		return false;
	packet_info_init(pi, rec, port_of(batch->registry, rec));
	if (wanted)
		knowledge_learn(k, pi, batch);
	else
		knowledge_skim(k, pi, batch);
	pi->knowledge = k;
	return l->config.storage && pi->storage && pi->storage->header.reach;
}

/* The @passed packets before @rec have nothing to teach. */
static noinline void put_cut(struct learn *l, const struct item *item,
			     const struct record *rec, u64 passed)
{
	const struct batch *batch = &item->packets;
	const struct record *end = batch_end(batch);
	struct batch_limit limit = BATCH_ALL;
	struct item rest = *item, head;
	struct packet_info pi;

	limit.count = passed;
	for (; rec != end; rec = record_next(rec)) {
		bool alone, news;

		if (!l->config.storage)
			rec = next_teacher(l, rec, end, &limit.count);
		if (rec == end)
			break;
		alone = skim(l, &pi, rec, batch);
		news = pi.knowledge && has_news(l, &pi);
		if (likely(!alone && !news)) {
			limit.count++;
			continue;
		}
		if (limit.count && batch_take(&rest, &limit, &head))
			pass(l, &head);
		if (news)
			tell_news(l, &pi);
		limit.count = 1;
		if (alone && batch_take(&rest, &limit, &head)) {
			head.packets.info = &pi;
			pass(l, &head);
			limit.count = 0;
		}
	}
	if (limit.count)
		pass(l, &rest);
}

/* A merge has many batches of one packet, so little is done for each. */
static void put_skimmed(struct learn *l, const struct item *item)
{
	const struct record *rec = batch_first(&item->packets);
	const struct record *end = batch_end(&item->packets);
	u64 passed = 0;

	if (!l->config.storage)
		rec = next_teacher(l, rec, end, &passed);
	if (rec == end)
		pass(l, item);
	else
		put_cut(l, item, rec, passed);
}

/* A host is passed on as it is now known, and not as it was told. */
static noinline void put_event(struct learn *l, const struct item *item)
{
	/* A skim reads no packet of a connection, unless for storage. */
	if (item->kind != ITEM_CONNECTION || !l->config.skim ||
	    l->config.storage)
		knowledge_take_item(l->knowledge, item);
	if (!item_is_fact(item) || (l->config.tell && item->kind != ITEM_HOST))
		pass(l, item);
	tell_hosts(l, item->time);
}

static int learn_put(struct sink *sink, const struct item *item)
{
	struct learn *l = container_of(sink, struct learn, sink);

	l->status = 0;
	if (item->kind != ITEM_PACKETS)
		put_event(l, item);
	else if (l->config.skim)
		put_skimmed(l, item);
	else
		put_each(l, &item->packets);
	return l->status;
}

static int learn_close(struct sink *sink)
{
	struct learn *l = container_of(sink, struct learn, sink);
	int status = l->next->close(l->next);

	free(l);
	return status;
}

struct sink *learn_open(struct knowledge *knowledge,
			const struct learn_config *config, struct sink *next)
{
	struct learn *l = xzalloc(sizeof(*l));

	*l = (struct learn){ { learn_put, learn_close }, next, knowledge };
	l->config = *config;
	if (config->tell)
		names_keep_news(&knowledge->names);
	return &l->sink;
}
