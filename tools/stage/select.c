// SPDX-License-Identifier: GPL-2.0
/* The stage that leaves packets out: by a filter, a count or a duration. */
#include <stdlib.h>

#include "stage/stage.h"
#include "stream/batch.h"
#include "stream/per_port.h"

struct left_out {
	u64 filtered;
	u64 discarded;
};

/**
 * struct select - the stage
 * @sink: its operations
 * @next: what it feeds
 * @config: what to pass on
 * @tally: where to account for all packets
 * @left_out: each port's struct left_out, to put its counts right with
 * @limit: how many more packets may pass, and until when
 * @status: what put() returns; once it is not 0, no packet passes
 * @ticked: since then, a tick has ended the last interval
 */
struct select {
	struct sink sink;
	struct sink *next;
	struct select_config config;
	struct tally *tally;
	struct per_port left_out;
	struct batch_limit limit;
	int status;
	bool ticked;
};

static struct left_out *left_out(struct select *s, const struct port *port)
{
	return per_port(&s->left_out, port, struct left_out);
}

static void pass(struct select *s, const struct item *item)
{
	int status = s->next ? s->next->put(s->next, item) : 0;

	if (unlikely(status))
		s->status = status_worse(s->status, status);
}

static void discard(struct select *s, const struct batch *batch)
{
	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec))
		left_out(s, port_of(batch->registry, rec))->discarded++;
	s->tally->discarded += batch->count;
}

static void deliver(struct select *s, const struct item *item)
{
	s->tally->delivered += item->packets.count;
	s->limit.count -= item->packets.count;
	pass(s, item);
	if (unlikely(!s->limit.count))
		s->status = s->status ?: 1;
}

static void reject(struct select *s, const struct batch *batch,
		   const struct record *rec, bool one_port)
{
	s->tally->filtered++;
	if (!one_port)
		left_out(s, port_of(batch->registry, rec))->filtered++;
}

/* Each run of matches goes on as one batch, where it lies. */
static void filter_packets(struct select *s, const struct batch *batch)
{
	const struct record *rec = batch_first(batch), *end = batch_end(batch);
	u64 nth = 0, before = s->tally->filtered;
	bool one_port = batch->registry->nr_ports == 1;
	struct item run;

	while (rec != end && !s->status) {
		const struct record *first = rec, *last = NULL;
		u64 count = 0;

		for (; rec != end && count < s->limit.count &&
		       filter_match(s->config.filter, rec, batch->info);
		     rec = record_next(rec), count++)
			last = rec;
		if (last) {
			batch_part(batch, first, last, nth, count, &run);
			deliver(s, &run);
			nth += count;
		}
		if (rec != end && !s->status) {
			reject(s, batch, rec, one_port);
			rec = record_next(rec);
			nth++;
		}
	}
	if (one_port)
		left_out(s, batch->registry->ports[0])->filtered +=
			s->tally->filtered - before;
	if (rec != end)
		discard(s, &(const struct batch){
				   .data = (const u8 *)rec,
				   .size = (const u8 *)end - (const u8 *)rec,
				   .count = batch->count - nth,
				   .registry = batch->registry,
			   });
}

static noinline void put_some(struct select *s, const struct item *item)
{
	struct batch_limit limit = s->limit;
	struct item rest = *item, head;

	if (s->config.filter)
		limit.count = UINT64_MAX;
	if (!s->status && batch_take(&rest, &limit, &head)) {
		if (s->config.filter)
			filter_packets(s, &head.packets);
		else
			deliver(s, &head);
	}
	if (unlikely(rest.packets.count)) {
		discard(s, &rest.packets);
		s->status = s->status ?: 1;
	}
}

static void put_packets(struct select *s, const struct item *item)
{
	if (s->status || !batch_fits(&item->packets, &s->limit))
		put_some(s, item);
	else if (s->config.filter)
		filter_packets(s, &item->packets);
	else
		deliver(s, item);
}

static void put_counts(struct select *s, struct item item)
{
	const struct left_out *out = left_out(s, item.port);
	struct opasnc_counts *tap = &item.counts.tap;

	tap->captured -= min(tap->captured, out->filtered + out->discarded);
	tap->filtered += out->filtered;
	item.counts.discarded += out->discarded;
	pass(s, &item);
}

/* The interval that a limit cuts short needs the ports' counters too. */
static bool ends_last_interval(struct select *s, const struct item *item)
{
	if (s->ticked || item->kind != ITEM_TICK || !item->ends_interval)
		return false;
	s->ticked = true;
	return true;
}

static int select_put(struct sink *sink, const struct item *item)
{
	struct select *s = container_of(sink, struct select, sink);

	if (likely(item->kind == ITEM_PACKETS)) {
		put_packets(s, item);
		return s->status;
	}
	if (item->time > s->limit.until)
		s->status = s->status ?: 1;

	if (item->kind == ITEM_COUNTS)
		put_counts(s, *item);
	else if (!s->status || item->kind == ITEM_PORT ||
		 item->kind == ITEM_TRIGGER_END || ends_last_interval(s, item))
		pass(s, item);
	return s->status;
}

static int select_close(struct sink *sink)
{
	struct select *s = container_of(sink, struct select, sink);
	int status = s->next ? s->next->close(s->next) : 0;

	free(s->left_out.slots);
	free(s);
	return status;
}

struct sink *select_open(const struct select_config *config,
			 struct tally *tally, struct sink *next)
{
	struct select *s = xzalloc(sizeof(*s));

	s->sink = (struct sink){ select_put, select_close };
	s->next = next;
	s->config = *config;
	s->tally = tally;
	s->limit = BATCH_ALL;
	s->limit.count = config->count ?: UINT64_MAX;
	if (config->duration)
		s->limit.until =
			time_after(config->start, config->duration - 1);
	return &s->sink;
}
