// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "alloc.h"
#include "watch.h"

/* An overrun is noticed, and timed, a little after it happened. */
#define LOSS_SLACK (100 * ERF_MILLISECOND)

struct named_file {
	struct table_entry entry;
	const char *name;
};

void watches_init(struct watches *all)
{
	all->files.size = sizeof(struct named_file);
	all->files.limit = BIT(64 - PLACE_FRAME_BITS);
	table_init(&all->files);
	table_get(&all->files, (struct table_key){ 0 });
}

void watches_free(struct watches *all)
{
	for (unsigned int i = 0; i < all->count; i++)
		free(all->at[i]);
	free(all->at);
	table_free(&all->files);
}

struct watch *watch_of(struct watches *all, const struct port *port)
{
	while (unlikely(all->count <= port->index)) {
		struct watch *watch = xzalloc(sizeof(*watch));

		all->at = xreallocarray(all->at, all->count + 1,
					sizeof(struct watch *));
		watch->port = port_at(all->count);
		all->at[all->count++] = watch;
	}
	return all->at[port->index];
}

const char *place_file(const struct watches *all, u64 place)
{
	const struct named_file *file =
		table_at(&all->files, place >> PLACE_FRAME_BITS);

	return file->name;
}

static u64 file_place(struct watches *all, const char *name)
{
	struct named_file *file =
		table_get(&all->files, (struct table_key){ (uintptr_t)name });

	if (!file)
		return 0;
	file->name = name;
	return (u64)table_index(&all->files, file) << PLACE_FRAME_BITS;
}

static void join_neighbours(struct watch *watch)
{
	watch->nr_gaps /= 2;
	for (u32 i = 0; i < watch->nr_gaps; i++) {
		watch->gaps[i] = watch->gaps[2 * i];
		watch->gaps[i].period.to = watch->gaps[2 * i + 1].period.to;
	}
}

void watch_gap(struct watch *watch, struct period period, enum doubt why)
{
	if (period.from <= watch->vouched)
		period_cover(&watch->late, period);
	while (watch->nr_gaps &&
	       watch->gaps[watch->nr_gaps - 1].period.to >= period.from)
		period_cover(&period, watch->gaps[--watch->nr_gaps].period);
	if (watch->nr_gaps == ARRAY_SIZE(watch->gaps))
		join_neighbours(watch);
	watch->gaps[watch->nr_gaps++] = (struct gap){ period, why };
}

static void gap_since(struct watch *watch, u64 from, u64 to, enum doubt why)
{
	watch_gap(watch, (struct period){ min(from, to), max(from, to) }, why);
}

static void advance(struct watch *watch, u64 time)
{
	if (unlikely(watch->closed))
		gap_since(watch, watch->last, time, DOUBT_BREAK);
	watch->closed = false;
	watch->last = max(watch->last, time);
}

bool watch_packet(struct watches *all, struct watch *watch,
		  const struct record *rec, const char *file)
{
	u32 hint = __be16_to_cpu(rec->erf.lctr);
	u64 time = record_time(rec);

	if (unlikely(file != watch->file)) {
		if (watch->packets && time == watch->last_packet)
			return false;
		/* A file of the series may be missing. */
		if (watch->packets)
			gap_since(watch, watch->last_packet, time, DOUBT_BREAK);
		watch->file = file;
		watch->epoch++;
		watch->file_place = file_place(all, file);
	}
	if (unlikely(hint)) {
		watch->hinted += hint;
		gap_since(watch, watch->last_packet, time, DOUBT_LOSS);
	}
	if (unlikely(!watch->packets++))
		watch->first = time;
	watch->last_packet = time;
	advance(watch, time);
	return true;
}

/* Counts say when loss first and last happened, and nothing of between. */
static void take_counts(struct watch *watch, const struct counts *now, u64 time)
{
	const struct counts *before = &watch->counts;

	if (counts_lost(now) != counts_lost(before) ||
	    now->tap.inexact != before->tap.inexact) {
		u64 from = max(time_before(watch->counts_time, ERF_SECOND),
			       before->tap.last_loss);
		u64 to = now->tap.last_loss ?: time;

		from = min(max(from, now->tap.first_loss), to);
		gap_since(watch, time_before(from, LOSS_SLACK),
			  time_after(to, LOSS_SLACK), DOUBT_LOSS);
	}
	if (now->discarded != before->discarded)
		gap_since(watch, watch->last_packet, time, DOUBT_EDGE);
	watch->counts = *now;
	watch->counts_time = time;
	watch->closed = now->final;
}

u64 watch_event(struct watch *watch,
		const struct item *item)
{
	u64 file = watch->closed ? 0 : watch->file_place;

	advance(watch, item->time);
	if (item->kind == ITEM_COUNTS)
		take_counts(watch, &item->counts, item->time);
	return file | place_frame(item->frame);
}

static const struct gap *first_gap_to_reach(const struct watch *watch, u64 time)
{
	u32 low = 0, high = watch->nr_gaps;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (watch->gaps[middle].period.to < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < watch->nr_gaps ? &watch->gaps[low] : NULL;
}

enum doubt watch_doubt(struct watch *watch, struct period period)
{
	const struct gap *gap = first_gap_to_reach(watch, period.from);

	if (!watch->packets || period.from < watch->first ||
	    period.to > watch->last)
		return DOUBT_EDGE;
	if (watch_is_filtered(watch))
		return DOUBT_FILTER;
	if (gap && gap->period.from <= period.to)
		return gap->why;
	watch->vouched = max(watch->vouched, period.to);
	return DOUBT_NONE;
}

/*
 * @asked runs from the first request to the last, and is stretched to all the
 * time that had to be watched. Repeats need not be waited out: the end of the
 * capture would otherwise hide whatever is retried for ever.
 */
enum doubt watch_answer(struct watch *watch, struct period *asked, u64 patience)
{
	u64 wanted = min(time_after(asked->to, patience), watch->last);

	asked->to = max(time_after(asked->from, patience), wanted);
	return watch_doubt(watch, *asked);
}

u64 watch_lost(const struct watch *watch)
{
	return max(counts_lost(&watch->counts), watch->hinted);
}
