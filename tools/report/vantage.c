// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "report/vantage.h"

/* An overrun is noticed, and timed, a little after it happened. */
#define LOSS_SLACK (100 * ERF_MILLISECOND)

#define MAX_FILES BIT(16) /* the frames of further ones have no file */

struct named_file {
	struct table_entry entry;
	const char *name;
};

void vantages_init(struct vantages *all)
{
	all->files.size = sizeof(struct named_file);
	all->files.limit = MAX_FILES;
	table_get(&all->files, (struct table_key){ 0 });
}

void vantages_free(struct vantages *all)
{
	for (unsigned int i = 0; i < all->count; i++) {
		free(all->at[i]->label);
		free(all->at[i]);
	}
	free(all->at);
	table_free(&all->files);
}

struct vantage *vantage_of(struct vantages *all, const struct port *port)
{
	while (unlikely(all->count <= port->index)) {
		struct vantage *vantage = xzalloc(sizeof(*vantage));

		all->at = xreallocarray(all->at, all->count + 1,
					sizeof(struct vantage *));
		vantage->port = port->registry->ports[all->count];
		all->at[all->count++] = vantage;
	}
	return all->at[port->index];
}

const char *vantage_label(struct vantage *vantage)
{
	const struct port *port = vantage->port;

	if (vantage->label)
		return vantage->label;
	if (port->namesake)
		vantage->label = xasprintf("%s %s (%#llx)", port->host,
					   port->name, port->guid);
	else if (*port->name)
		vantage->label = xasprintf("%s %s", port->host, port->name);
	else if (port->interface)
		vantage->label =
			xasprintf("%s:%u", port->host, port->interface);
	else
		vantage->label = xstrdup(port->host);
	return vantage->label;
}

const char *place_file(const struct vantages *all, u64 place)
{
	const struct named_file *file =
		table_at(&all->files, place >> PLACE_FRAME_BITS);

	return file->name;
}

static u64 file_place(struct vantages *all, const char *name)
{
	struct named_file *file =
		table_get(&all->files, (struct table_key){ (uintptr_t)name });

	if (!file)
		return 0;
	file->name = name;
	return (u64)table_index(&all->files, file) << PLACE_FRAME_BITS;
}

static void join_neighbours(struct vantage *vantage)
{
	vantage->nr_gaps /= 2;
	for (u32 i = 0; i < vantage->nr_gaps; i++) {
		vantage->gaps[i] = vantage->gaps[2 * i];
		vantage->gaps[i].period.to = vantage->gaps[2 * i + 1].period.to;
	}
}

void vantage_gap(struct vantage *vantage, struct period period, enum doubt why)
{
	if (period.from <= vantage->vouched) {
		period_cover(&vantage->late, period);
		vantage->late_why = why;
	}
	while (vantage->nr_gaps &&
	       vantage->gaps[vantage->nr_gaps - 1].period.to >= period.from)
		period_cover(&period, vantage->gaps[--vantage->nr_gaps].period);
	if (vantage->nr_gaps == ARRAY_SIZE(vantage->gaps))
		join_neighbours(vantage);
	vantage->gaps[vantage->nr_gaps++] = (struct gap){ period, why };
}

static void gap_since(struct vantage *vantage, u64 from, u64 to, enum doubt why)
{
	vantage_gap(vantage, (struct period){ min(from, to), max(from, to) },
		    why);
}

static void advance(struct vantage *vantage, u64 time)
{
	if (unlikely(vantage->closed))
		gap_since(vantage, vantage->last, time, DOUBT_BREAK);
	vantage->closed = false;
	vantage->last = max(vantage->last, time);
}

void vantage_packet(struct vantages *all, struct vantage *vantage,
		    const struct record *rec, const struct batch *batch)
{
	u32 hint = __be16_to_cpu(rec->erf.lctr);
	u64 time = record_time(rec);

	if (unlikely(batch->file != vantage->file)) {
		/* A file of the series may be missing. */
		if (vantage->packets && !batch->overlaps)
			gap_since(vantage, vantage->last_packet, time,
				  DOUBT_BREAK);
		vantage->file = batch->file;
		vantage->file_place = file_place(all, batch->file);
	}
	if (unlikely(hint)) {
		vantage->hinted += hint;
		gap_since(vantage, vantage->last_packet, time, DOUBT_LOSS);
	}
	if (unlikely(!vantage->packets++))
		vantage->first = time;
	vantage->last_packet = time;
	advance(vantage, time);
}

/* Counts say when loss first and last happened, and nothing of between. */
static void take_counts(struct vantage *vantage, const struct counts *now,
			u64 time)
{
	const struct counts *before = &vantage->counts;
	/* Such counts were made from the hints, whose places are known. */
	bool hinted = now->unknown && counts_lost(now) <= vantage->hinted &&
		      now->tap.last_loss == before->tap.last_loss;

	if ((counts_lost(now) != counts_lost(before) && !hinted) ||
	    now->tap.inexact != before->tap.inexact) {
		u64 from = max(time_before(vantage->counts_time, ERF_SECOND),
			       before->tap.last_loss);
		u64 to = now->tap.last_loss ?: time;

		from = min(max(from, now->tap.first_loss), to);
		gap_since(vantage, time_before(from, LOSS_SLACK),
			  time_after(to, LOSS_SLACK), DOUBT_LOSS);
	}
	if (now->discarded != before->discarded)
		gap_since(vantage, vantage->last_packet, time, DOUBT_EDGE);
	if (now->gap.to != before->gap.to || now->gap.from != before->gap.from)
		gap_since(vantage, now->gap.from, now->gap.to, DOUBT_UNCOUNTED);
	vantage->counts = *now;
	vantage->counts_time = time;
	vantage->counted = vantage->counted ?: time;
	vantage->closed = now->final;
}

u64 vantage_event(struct vantages *all, struct vantage *vantage,
		  const struct item *item)
{
	advance(vantage, item->time);
	if (item->kind == ITEM_COUNTS)
		take_counts(vantage, &item->counts, item->time);
	return file_place(all, item->file) | place_frame(item->frame);
}

static const struct gap *first_gap_to_reach(const struct vantage *vantage,
					    u64 time)
{
	u32 low = 0, high = vantage->nr_gaps;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (vantage->gaps[middle].period.to < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < vantage->nr_gaps ? &vantage->gaps[low] : NULL;
}

/* Silence before the first packet counts only if no packet has been left out. */
static u64 start_of(const struct vantage *vantage)
{
	const struct opasnc_counts *tap = &vantage->counts.tap;

	if (!vantage->packets)
		return UINT64_MAX;
	if (vantage->closed && tap->seen[0] + tap->seen[1] == vantage->packets)
		return min(vantage->first, vantage->counted);
	return vantage->first;
}

enum doubt vantage_doubt(struct vantage *vantage, struct period period)
{
	const struct gap *gap = first_gap_to_reach(vantage, period.from);

	if (period.from < start_of(vantage) || period.to > vantage->last)
		return DOUBT_EDGE;
	if (vantage_is_filtered(vantage))
		return DOUBT_FILTER;
	if (vantage->port->stripped)
		return DOUBT_UNCOUNTED;
	if (gap && gap->period.from <= period.to)
		return gap->why;
	vantage->vouched = max(vantage->vouched, period.to);
	return DOUBT_NONE;
}

/*
 * @asked runs from the first request to the last, and is stretched to all the
 * time that had to be watched. Repeats need not be waited out: the end of the
 * capture would otherwise hide whatever is retried for ever.
 */
enum doubt vantage_answer(struct vantage *vantage, struct period *asked,
			  u64 patience)
{
	u64 wanted = min(time_after(asked->to, patience), vantage->last);

	asked->to = max(time_after(asked->from, patience), wanted);
	return vantage_doubt(vantage, *asked);
}

unsigned int vantages_announced(const struct vantages *all)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < all->count; i++)
		count += all->at[i]->announced;
	return count;
}

unsigned int vantages_first(const struct vantages *all)
{
	unsigned int i = 0;

	while (i + 1 < all->count && !all->at[i]->announced)
		i++;
	return i;
}

u64 vantage_lost(const struct vantage *vantage)
{
	return max(counts_lost(&vantage->counts), vantage->hinted);
}
