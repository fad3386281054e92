// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "source/account.h"
#include "source/repeats.h"
#include "stream/counts.h"

#define MAX_OPEN 64 /* of one port in one file */
#define MAX_COVERED 256

/* Loss is written within a round of the reader's, which is far less. */
#define UNTOLD_TIME ERF_SECOND

static bool contains(struct period outer, struct period inner)
{
	return time_before(outer.from, SAME_TIME) <= inner.from &&
	       inner.to <= time_after(outer.to, SAME_TIME);
}

static bool covers(const struct account *a, struct period span,
		   const char *filter)
{
	for (u32 i = a->nr_covered; i--;)
		if (contains(a->covered[i].period, span) &&
		    (!a->covered[i].filter || a->covered[i].filter == filter))
			return true;
	return false;
}

bool account_covers(const struct account *a, u64 time, const char *filter)
{
	return covers(a, (struct period){ time, time }, filter);
}

void account_begin(struct account *a, struct file_port *fp, u64 time)
{
	bool rewound = time_after(time, NEAR_TIME) < fp->last;
	struct part *part;

	if (fp->nr_open == MAX_OPEN) {
		a->total.unknown = true;
		return;
	}
	/* Copies of one capture begin together, and have one base. */
	if (!a->base_time || time_apart(time, a->base_time) > SAME_TIME) {
		a->base = a->total;
		a->base_time = time;
	}
	fp->parts = xreallocarray(fp->parts, fp->nr_open + 1, sizeof(*part));
	part = &fp->parts[fp->nr_open++];
	if (!fp->resumed || rewound || !fp->captures || fp->nr_open > 1) {
		*part = (struct part){ a->base, time, fp->packets, fp->filter };
		fp->fresh = true;
	}
	fp->rewound |= rewound;
	fp->captures = fp->joined ? UINT32_MAX : max(fp->captures, fp->nr_open);
	a->overlapped |= a->nr_open++ || (fp->joined && fp->resumed);
}

/*
 * Counts do not say which of a file's captures they belong to. It is the one
 * that adds the least to the loss, without falling short of what is known.
 */
static struct part *part_of(const struct account *a, struct file_port *fp,
			    const struct counts *counts)
{
	struct part *best = fp->parts;
	u64 more = counts_lost(counts) - counts_lost(&a->total);

	for (struct part *p = best; p < fp->parts + fp->nr_open; p++)
		if (counts_lost(&p->base) + more <
		    counts_lost(&best->base) + more)
			best = p;
	return best;
}

/* A recorder's window may begin with loss that was told just before it. */
static bool is_told(const struct account *a, const struct file_port *fp,
		    const struct part *part, const struct item *item)
{
	u64 loss = item->counts.tap.last_loss;

	if (fp->rewound && account_covers(a, item->time, part->filter))
		return true;
	return loss && !part->lossy &&
	       time_apart(loss, a->total.tap.last_loss) <= SAME_TIME;
}

static void add_packets(struct account *a, struct file_port *fp)
{
	a->packets += fp->packets - fp->added;
	fp->added = fp->packets;
}

/* Returns whether that is news. */
static bool note_lack(struct account *a, const struct part *part, u64 end)
{
	const struct period span = { part->start, max(part->start, end) };

	if (covers(a, span, part->filter))
		return false;
	period_cover(&a->lacking, span);
	return true;
}

static void forget_lack(struct account *a)
{
	a->lacking = (struct period){};
	a->gap = (struct period){};
	a->uncounted = false;
	a->hinted = 0;
}

static void note_whole(struct account *a, const struct part *part, u64 end)
{
	const struct covered new = { { part->start, end }, part->filter };

	if (contains(new.period, a->lacking))
		forget_lack(a);
	if (a->nr_covered == MAX_COVERED)
		memmove(a->covered, a->covered + 1,
			--a->nr_covered * sizeof(new));
	a->covered = xreallocarray(a->covered, a->nr_covered + 1, sizeof(new));
	a->covered[a->nr_covered++] = new;
}

/* No capture is left that could make up for what another lacked. */
static void close_account(struct account *a)
{
	struct counts *total = &a->total;

	total->unknown |= a->uncounted;
	period_cover(&total->gap, a->gap);
	total->tap.lost[OPASNC_NR_LOSSES] +=
		a->hinted - min(a->hinted, counts_lost(total));
	if (a->overlapped || a->lacking.to) {
		total->tap.captured = a->packets;
		memset(total->tap.seen, 0, sizeof(total->tap.seen));
	}
	forget_lack(a);
}

static void end_part(struct account *a, struct file_port *fp, struct part *part,
		     const struct item *item)
{
	const struct part ended = *part;

	add_packets(a, fp);
	if (item->counts.tap.captured <= fp->packets - part->packets)
		note_whole(a, part, item->time);
	else if (note_lack(a, part, item->time))
		period_cover(&a->gap, a->lacking);
	fp->nr_open--;
	memmove(part, part + 1,
		(fp->parts + fp->nr_open - part) * sizeof(*part));
	fp->parts[fp->nr_open] = ended;
	if (!--a->nr_open)
		close_account(a);
}

bool account_counts(struct account *a, struct file_port *fp,
		    const struct item *item)
{
	const struct counts *counts = &item->counts;
	struct part *part = part_of(a, fp, counts);
	struct counts before = a->total, sum;

	if (is_told(a, fp, part, item)) {
		part->base = a->total;
		counts_subtract(&part->base, counts);
	}
	/* Folded captures each count from 0, and there is no telling them apart. */
	if (fp->joined && fp->resumed && counts_lost(&before) &&
	    counts->tap.last_loss > time_after(before.tap.last_loss, SAME_TIME))
		a->total.unknown = true;
	part->lossy |= !!counts_lost(counts);
	sum = part->base;
	counts_add(&sum, counts);
	counts_raise(&a->total, &sum);
	if (counts->final && fp->nr_open)
		end_part(a, fp, part, item);
	a->total.final = counts->final && !a->nr_open;
	return !a->overlapped || a->total.final != before.final ||
	       a->total.final || counts_lost(&a->total) != counts_lost(&before);
}

bool account_end_of_file(struct account *a, struct file_port *fp)
{
	const struct part *part = fp->parts;
	const struct counts before = a->total;
	struct counts *total = &a->total;

	if (!fp->nr_open)
		return false;
	add_packets(a, fp);
	if (note_lack(a, part, fp->last)) {
		struct period gap = { part->start, max(part->start, fp->last) };

		a->uncounted = true;
		if (fp->captures == 1 && !part->packets)
			a->hinted = max(a->hinted,
					counts_lost(&part->base) + fp->hinted);
		if (fp->intact)
			gap.from =
				max(gap.from, time_before(gap.to, UNTOLD_TIME));
		/* Other programs keep no counts, so theirs have lost none. */
		if (fp->port->program[0])
			period_cover(&a->gap, gap);
	}
	a->nr_open -= fp->nr_open;
	fp->nr_open = 0;
	if (a->nr_open)
		return false;
	total->final = !a->uncounted;
	close_account(a);
	return total->final != before.final || total->gap.to != before.gap.to ||
	       counts_lost(total) != counts_lost(&before);
}
