// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/search.h"
#include "report/coverage.h"

/* An overrun is noticed, and timed, a little after it happened. */
#define LOSS_SLACK (100 * ERF_MILLISECOND)

#define MAX_FILES BIT(16) /* the frames of further ones have no file */

struct named_file {
	struct table_entry entry;
	const char *name;
};

void coverages_init(struct coverages *all)
{
	all->files.size = sizeof(struct named_file);
	all->files.limit = MAX_FILES;
	table_get(&all->files, (struct table_key){ 0 });
}

void coverages_free(struct coverages *all)
{
	for (unsigned int i = 0; i < all->count; i++) {
		free(all->at[i]->label);
		free(all->at[i]);
	}
	free(all->at);
	table_free(&all->files);
}

void coverages_extend(struct coverages *all, const struct port *port)
{
	all->at = xreallocarray(all->at, port->index + 1,
				sizeof(struct coverage *));
	for (; all->count <= port->index; all->count++) {
		all->at[all->count] = xzalloc(sizeof(struct coverage));
		all->at[all->count]->port = port->registry->ports[all->count];
	}
}

const char *coverage_label(struct coverage *coverage)
{
	const struct port *port = coverage->port;

	if (coverage->label)
		return coverage->label;
	if (port->namesake)
		coverage->label = xasprintf("%s %s (%#llx)", port->host,
					    port->name, port->guid);
	else if (*port->name)
		coverage->label = xasprintf("%s %s", port->host, port->name);
	else if (port->interface)
		coverage->label =
			xasprintf("%s:%u", port->host, port->interface);
	else
		coverage->label = xstrdup(port->host);
	return coverage->label;
}

const char *frame_ref_file(const struct coverages *all, u64 frame_ref)
{
	const struct named_file *file =
		table_at(&all->files, frame_ref >> FRAME_REF_BITS);

	return file->name;
}

static u64 file_ref(struct coverages *all, const char *name)
{
	struct named_file *file =
		table_get(&all->files, (struct table_key){ (uintptr_t)name });

	if (!file)
		return 0;
	file->name = name;
	return (u64)table_index(&all->files, file) << FRAME_REF_BITS;
}

static void join_neighbours(struct coverage *coverage)
{
	coverage->nr_gaps /= 2;
	for (u32 i = 0; i < coverage->nr_gaps; i++) {
		coverage->gaps[i] = coverage->gaps[2 * i];
		coverage->gaps[i].period.to =
			coverage->gaps[2 * i + 1].period.to;
	}
}

void coverage_gap(struct coverage *coverage, struct period period,
		  enum doubt why)
{
	if (period.from <= coverage->vouched) {
		period_cover(&coverage->late, period);
		coverage->late_why = why;
	}
	while (coverage->nr_gaps &&
	       coverage->gaps[coverage->nr_gaps - 1].period.to >= period.from)
		period_cover(&period,
			     coverage->gaps[--coverage->nr_gaps].period);
	if (coverage->nr_gaps == ARRAY_SIZE(coverage->gaps))
		join_neighbours(coverage);
	coverage->gaps[coverage->nr_gaps++] = (struct gap){ period, why };
}

static void gap_since(struct coverage *coverage, u64 from, u64 to,
		      enum doubt why)
{
	coverage_gap(coverage, (struct period){ min(from, to), max(from, to) },
		     why);
}

/* The tap is known to be live at this port. */
static void set_live(struct coverages *all, struct coverage *coverage, u64 time)
{
	if (likely(coverage->live))
		return;
	coverage->live = true;
	/* The files of one rotation are less than this apart. */
	if (!all->nr_live++ && all->ended &&
	    time_before(time, all->ended) > ERF_SECOND)
		all->paused += time - all->ended;
}

static void advance(struct coverage *coverage, u64 time)
{
	if (unlikely(coverage->closed))
		gap_since(coverage, coverage->last, time, DOUBT_BREAK);
	coverage->closed = false;
	coverage->last = max(coverage->last, time);
}

u64 coverage_recent_bytes(const struct coverage *coverage, u64 time)
{
	if (coverage_is_filtered(coverage))
		return UINT64_MAX;
	if (seconds_since_packet(coverage, time) > 1)
		return 0;
	return coverage->bytes[0] + coverage->bytes[1];
}

void coverage_resume(struct coverages *all, struct coverage *coverage,
		     const struct record *rec, const struct batch *batch)
{
	u32 hint = __be16_to_cpu(rec->erf.lctr);
	u64 time = record_time(rec);
	u64 seconds = seconds_since_packet(coverage, time);

	if (batch->file != coverage->file) {
		/* A file of the series may be missing. */
		if (coverage->packets && !batch->overlaps)
			gap_since(coverage, coverage->last_packet, time,
				  DOUBT_BREAK);
		coverage->file = batch->file;
		coverage->file_ref = file_ref(all, batch->file);
	}
	if (hint) {
		coverage->hinted += hint;
		gap_since(coverage, coverage->last_packet, time, DOUBT_LOSS);
	}
	if (!coverage->packets)
		coverage->first = time;
	if (seconds) {
		coverage->bytes[1] = seconds == 1 ? coverage->bytes[0] : 0;
		coverage->bytes[0] = 0;
	}
	set_live(all, coverage, time);
	advance(coverage, time);
}

/* Counts say when loss first and last happened, and nothing of between. */
static void take_counts(struct coverage *coverage, const struct counts *now,
			u64 time)
{
	const struct counts *before = &coverage->counts;
	/* Such counts were made from the hints, whose places are known. */
	bool hinted = now->unknown && counts_lost(now) <= coverage->hinted &&
		      now->tap.last_loss == before->tap.last_loss;

	if ((counts_lost(now) != counts_lost(before) && !hinted) ||
	    now->tap.inexact != before->tap.inexact) {
		u64 from = max(time_before(coverage->counts_time, ERF_SECOND),
			       before->tap.last_loss);
		u64 to = now->tap.last_loss ?: time;

		from = min(max(from, now->tap.first_loss), to);
		gap_since(coverage, time_before(from, LOSS_SLACK),
			  time_after(to, LOSS_SLACK), DOUBT_LOSS);
	}
	if (now->discarded != before->discarded)
		gap_since(coverage, coverage->last_packet, time, DOUBT_EDGE);
	if (now->gap.to != before->gap.to || now->gap.from != before->gap.from)
		gap_since(coverage, now->gap.from, now->gap.to,
			  DOUBT_UNCOUNTED);
	coverage->counts = *now;
	coverage->counts_time = time;
	coverage->counted = coverage->counted ?: time;
	coverage->closed = now->final;
}

u64 coverage_event(struct coverages *all, struct coverage *coverage,
		   const struct item *item)
{
	advance(coverage, item->time);
	if (item->kind == ITEM_COUNTS) {
		take_counts(coverage, &item->counts, item->time);
		set_live(all, coverage, item->time);
	}
	if (coverage->closed) {
		coverage->live = false;
		all->nr_live--;
		all->ended = max(all->ended, item->counts.discarded ?
						     coverage->last_packet :
						     item->time);
	}
	return file_ref(all, item->file) | frame_ref_number(item->frame);
}

static bool ends_before(const void *gap, const void *time)
{
	return ((const struct gap *)gap)->period.to < *(const u64 *)time;
}

static const struct gap *first_gap_to_reach(const struct coverage *coverage,
					    u64 time)
{
	size_t at = lower_bound(&time, coverage->gaps, coverage->nr_gaps,
				sizeof(*coverage->gaps), ends_before);

	return at < coverage->nr_gaps ? &coverage->gaps[at] : NULL;
}

/* Silence before the first packet counts only if no packet has been left out. */
static u64 start_of(const struct coverage *coverage)
{
	const struct opasnc_counts *tap = &coverage->counts.tap;
	u64 first = coverage->packets ? coverage->first : UINT64_MAX;

	if (coverage->closed &&
	    tap->seen[0] + tap->seen[1] == coverage->packets)
		return min(first, coverage->counted);
	return first;
}

enum doubt coverage_doubt(struct coverage *coverage, struct period period)
{
	const struct gap *gap = first_gap_to_reach(coverage, period.from);

	if (period.from < start_of(coverage) || period.to > coverage->last)
		return DOUBT_EDGE;
	if (coverage_is_filtered(coverage))
		return DOUBT_FILTER;
	if (coverage->port->stripped)
		return DOUBT_UNCOUNTED;
	if (gap && gap->period.from <= period.to)
		return gap->why;
	coverage->vouched = max(coverage->vouched, period.to);
	return DOUBT_NONE;
}

/*
 * @asked runs from the first request to the last, and is stretched to all the
 * time that had to be watched. Repeats need not be waited out: the end of the
 * capture would otherwise hide whatever is retried for ever.
 */
enum doubt coverage_answer(struct coverage *coverage, struct period *asked,
			   u64 patience)
{
	u64 wanted = min(time_after(asked->to, patience), coverage->last);

	asked->to = max(time_after(asked->from, patience), wanted);
	return coverage_doubt(coverage, *asked);
}

unsigned int coverages_announced(const struct coverages *all)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < all->count; i++)
		count += all->at[i]->announced;
	return count;
}

unsigned int coverages_first(const struct coverages *all)
{
	unsigned int i = 0;

	while (i + 1 < all->count && !all->at[i]->announced)
		i++;
	return i;
}

u64 coverage_lost(const struct coverage *coverage)
{
	return max(counts_lost(&coverage->counts), coverage->hinted);
}
