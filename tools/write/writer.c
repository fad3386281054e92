// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/log.h"
#include "format/format.h"
#include "format/uncache.h"
#include "stream/batch.h"
#include "stream/counts.h"
#include "write/create.h"
#include "write/writer.h"

/* Others write too, so look at the free space at least this often. */
#define ROOM_MAX (16ULL << 20)

/**
 * struct writer - a file
 * @config: what it shares with the others
 * @format: its format
 * @before: the ports when it began
 * @now: the ports now
 * @captured: each port's packets in a slice, as a u64
 * @unwritten: those that there was no space for, likewise
 * @nr_ports: how many ports it has
 * @last_port: the one that came last
 * @time: of the latest item
 * @limit: the size that it may reach before the next look at the free space
 * @full: there is no more of that
 * @enc: the format's state
 */
struct writer {
	struct writer_config *config;
	const struct file_format *format;
	struct ledger before;
	struct ledger now;
	struct per_port captured;
	struct per_port unwritten;
	unsigned int nr_ports;
	const struct port *last_port;
	u64 time;
	u64 limit;
	bool full;
	struct encoder enc;
};

static int writer_status(const struct writer *w)
{
	return w->full ? -1 : w->enc.out.status;
}

/* Raise the limit. If @size more bytes do not fit even then, that is the end. */
static bool make_room(struct writer *w, u64 size)
{
	struct output *out = &w->enc.out;
	u64 room;

	if (w->full || output_size(out) + size <= w->limit)
		return !w->full;
	output_flush(out);
	do
		room = space_room(&w->config->space, out->fd);
	while (room < size && w->config->shrink &&
	       series_shrink(w->config->series));
	w->limit = out->written + max(size, min(room / 2, ROOM_MAX));
	w->full = room < size;
	if (w->full)
		log_msg("%s: stopping, as there is almost no space left in %s",
			out->name, w->config->space.short_of);
	return !w->full;
}

static void count_ports(const struct writer *w, struct per_port *counts,
			const struct batch *batch)
{
	if (w->nr_ports == 1) {
		*per_port(counts, w->last_port, u64) += batch->count;
		return;
	}
	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec))
		++*per_port(counts, port_of(batch->registry, rec), u64);
}

static void put_batch(struct writer *w, const struct batch *batch)
{
	if (w->config->slices)
		count_ports(w, &w->captured, batch);
	w->format->packets(&w->enc, batch);
	w->enc.frames += batch->count;
	w->config->tally->frame = w->enc.frames;
	w->time = max(w->time, batch->last_time);
}

/* As many packets as there is space for. The others count as lost. */
static noinline void put_near_limit(struct writer *w, struct item rest)
{
	struct batch_limit limit = BATCH_ALL;
	struct item head;

	limit.overhead = w->format->overhead;
	while (rest.packets.count &&
	       make_room(w, record_size(batch_first(&rest.packets)) +
				    limit.overhead)) {
		limit.bytes = w->limit - output_size(&w->enc.out);
		if (batch_take(&rest, &limit, &head))
			put_batch(w, &head.packets);
	}
	count_ports(w, &w->unwritten, &rest.packets);
	w->config->tally->unwritten += rest.packets.count;
}

static void put_packets(struct writer *w, const struct item *item)
{
	const struct batch *batch = &item->packets;
	u64 size = batch->size + batch->count * w->format->overhead;

	if (likely(output_size(&w->enc.out) + size <= w->limit && !w->full))
		put_batch(w, batch);
	else
		put_near_limit(w, *item);
}

/*
 * The tap is not asked for its counts where a slice begins and ends. Packets
 * are counted here, and loss is reported as it happens; but how many were seen
 * is not known.
 */
static void put_slice_counts(struct writer *w, const struct ledger_entry *entry,
			     bool final)
{
	struct item item = {
		.kind = ITEM_COUNTS,
		.time = w->time,
		.port = entry->port,
	};

	item.counts = entry->counts;
	counts_subtract(&item.counts,
			&ledger_of(&w->before, item.port)->counts);
	memset(item.counts.tap.seen, 0, sizeof(item.counts.tap.seen));
	item.counts.tap.captured = *per_port(&w->captured, item.port, u64);
	item.counts.final = final;
	w->format->event(&w->enc, &item, false);
}

static void put_event(struct writer *w, const struct item *event)
{
	struct item item = *event;
	bool initial;

	item.port = item.port ?: w->last_port;
	if (!item.port)
		return;
	initial = item.kind == ITEM_STATE &&
		  !ledger_of(&w->now, item.port)->state.port;
	ledger_note(&w->now, &item);
	if (item.kind == ITEM_PORT) {
		w->last_port = item.port;
		w->nr_ports++;
	}

	/* A slice's final counts are written when it is closed. */
	if (item.kind != ITEM_COUNTS || !w->config->slices)
		w->format->event(&w->enc, &item, initial);
	else if (!item.counts.final)
		put_slice_counts(w, ledger_of(&w->now, item.port), false);
}

/* The reserve has room for these, so that even a full file is accounted for. */
static void put_final_counts(struct writer *w, struct item item)
{
	u64 unwritten = *per_port(&w->unwritten, item.port, u64);
	struct opasnc_counts *tap = &item.counts.tap;

	tap->captured -= min(tap->captured, unwritten);
	tap->lost[OPASNC_NR_LOSSES] += unwritten;
	put_event(w, &item);
}

static void put_fact(struct writer *w, const struct item *item)
{
	if (make_room(w, WRITER_EVENT_SIZE))
		put_event(w, item);
}

static void put_due(struct writer *w, const struct facts_due *due,
		    const struct item *packets)
{
	const struct batch *batch = &packets->packets;
	struct item item;

	for (u32 i = 0; i < due->count; i++) {
		facts_tell(&w->config->facts, due->at[i], &item);
		item.time = packets->time;
		item.port =
			item.port ?:
				    port_of(batch->registry, batch_first(batch));
		put_fact(w, &item);
	}
}

static void note_fact(struct writer *w, const struct item *item)
{
	struct item end = *item;
	union fact fact;

	end.fact = &fact;
	if (w->config->files->copy)
		put_fact(w, item);
	else if (facts_note(&w->config->facts, item, &fact))
		put_fact(w, &end);
}

bool writer_put_some(struct writer *w, struct item *rest,
		     struct batch_limit limit, bool force, int *status)
{
	u64 first = record_size(batch_first(&rest->packets)) + limit.overhead;
	struct facts_due due;
	struct item head;

	limit.count =
		facts_count_told(&w->config->facts, &rest->packets, limit.bytes, &due) ?:
			1;
	if (rest->time > limit.until ||
	    (!force && first + due.count * WRITER_EVENT_SIZE > limit.bytes))
		return false;
	put_due(w, &due, rest);
	limit.bytes = max(limit.bytes, first);
	batch_take(rest, &limit, &head);
	put_packets(w, &head);
	if (unlikely(w->config->files->flush))
		output_flush(&w->enc.out);
	*status = writer_status(w);
	return true;
}

static noinline void put_with_facts(struct writer *w, struct item rest)
{
	int status;

	while (rest.packets.count)
		writer_put_some(w, &rest, BATCH_ALL, true, &status);
}

int writer_put(struct writer *w, const struct item *item)
{
	if (likely(item->kind == ITEM_PACKETS)) {
		if (w->config->facts.owed)
			put_with_facts(w, *item);
		else
			put_packets(w, item);
		if (likely(!w->config->files->flush))
			return writer_status(w);
	} else if (item_is_fact(item)) {
		note_fact(w, item);
	} else {
		w->time = max(w->time, item->time);
		if (item->kind == ITEM_TICK)
			output_probe(&w->enc.out);
		else if (make_room(w, WRITER_EVENT_SIZE))
			put_event(w, item);
		else if (item->kind == ITEM_COUNTS && item->counts.final &&
			 ledger_of(&w->now, item->port)->port)
			put_final_counts(w, *item);
	}
	if (item->kind == ITEM_TICK || w->config->files->flush)
		output_flush(&w->enc.out);
	return writer_status(w);
}

static void put_initial(struct writer *w, const struct ledger_entry *entry)
{
	struct item item = {
		.kind = ITEM_PORT,
		.time = w->time,
		.port = entry->port,
	};

	put_event(w, &item);
	if (entry->state.port) {
		item = entry->state;
		item.time = w->time;
		put_event(w, &item);
	}
	*ledger_of(&w->now, entry->port) = *entry;
}

struct writer *writer_open(struct writer_config *config, const char *path,
			   const struct ledger *ledger, u64 time)
{
	int fd = create_file(config->files, path, !config->series);
	const struct ledger_entry *entry = NULL;
	struct writer *w;

	if (fd < 0)
		return NULL;
	w = xzalloc(sizeof(*w));
	w->config = config;
	w->format = config->files->format;
	w->time = time;
	w->enc.infiniband = w->format->infiniband;
	w->enc.out.measure = w->format->measure;
	w->enc.out.tally = config->tally;
	if (config->files->live && !config->uncacher)
		config->uncacher = uncacher_create();
	w->enc.out.uncacher = config->uncacher;
	w->enc.out.in_series = config->series;
	output_open(&w->enc.out, fd, path);
	w->limit = w->enc.out.regular ? 0 : INT64_MAX;

	if (w->format->begin)
		w->format->begin(&w->enc);
	facts_begin_file(&config->facts);
	ledger_copy(&w->before, ledger);
	while ((entry = ledger_next(ledger, entry)))
		put_initial(w, entry);
	return w;
}

bool writers_finish(struct writer_config *config)
{
	facts_free(&config->facts);
	if (config->uncacher)
		uncacher_release(config->uncacher);
	return command_wait(&config->commands, NULL);
}

u64 writer_size(const struct writer *w)
{
	return output_size(&w->enc.out) + w->nr_ports * WRITER_EVENT_SIZE;
}

/*
 * Of a capture that another program made, the loss is not known; nor of one that
 * has lost its first state, and with it its counts.
 */
static void put_closing_counts(struct writer *w, bool whole)
{
	const struct ledger_entry *s = NULL;

	while ((s = ledger_next(&w->now, s)))
		if (s->counted || (s->port->program[0] && s->state.port))
			put_slice_counts(
				w, s, !w->full && (whole || s->counts.final));
}

int writer_close(struct writer *w, bool whole)
{
	int status;

	if (w->config->slices)
		put_closing_counts(w, whole);
	if (w->format->end)
		w->format->end(&w->enc);
	output_close(&w->enc.out);
	status = writer_status(w);

	ledger_free(&w->before);
	ledger_free(&w->now);
	free(w->captured.slots);
	free(w->unwritten.slots);
	free(w->enc.interfaces.slots);
	free(w);
	return status;
}
