// SPDX-License-Identifier: GPL-2.0
#include "stream/counts.h"

static void combine(struct counts *a, const struct counts *b,
		    void (*op)(u64 *a, u64 b))
{
	for (size_t i = 0; i < ARRAY_SIZE(a->unseen); i++) {
		op(&a->tap.seen[i], b->tap.seen[i]);
		op(&a->unseen[i], b->unseen[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(a->tap.lost); i++)
		op(&a->tap.lost[i], b->tap.lost[i]);
	op(&a->tap.filtered, b->tap.filtered);
	op(&a->tap.captured, b->tap.captured);
	op(&a->tap.cut, b->tap.cut);
	op(&a->tap.inexact, b->tap.inexact);
	op(&a->tap.backlog, b->tap.backlog);
	op(&a->discarded, b->discarded);
	op(&a->dropped, b->dropped);
}

static void add(u64 *a, u64 b)
{
	*a += b;
}

static void subtract(u64 *a, u64 b)
{
	*a -= min(*a, b);
}

static void keep_greater(u64 *a, u64 b)
{
	*a = max(*a, b);
}

static void join(struct counts *sum, const struct counts *more)
{
	sum->tap.first_loss = sum->tap.first_loss ?: more->tap.first_loss;
	sum->tap.last_loss = max(sum->tap.last_loss, more->tap.last_loss);
	sum->has_unseen |= more->has_unseen;
	sum->unknown |= more->unknown;
	period_cover(&sum->gap, more->gap);
	sum->final = more->final;
}

void counts_add(struct counts *sum, const struct counts *more)
{
	combine(sum, more, add);
	join(sum, more);
}

void counts_raise(struct counts *counts, const struct counts *other)
{
	combine(counts, other, keep_greater);
	join(counts, other);
}

void counts_subtract(struct counts *counts, const struct counts *earlier)
{
	struct opasnc_counts *tap = &counts->tap;

	combine(counts, earlier, subtract);
	/* Of the first new loss, only a bound is known. */
	tap->first_loss = max(tap->first_loss, earlier->tap.last_loss);
	if (!counts_lost(counts)) {
		tap->first_loss = 0;
		tap->last_loss = 0;
	}
}

const char *counts_loss_reason(unsigned int loss)
{
	static const char *const reasons[OPASNC_NR_LOSSES] = {
		[OPASNC_LOST_RING_FULL] = "the ring was full",
		[OPASNC_LOST_NO_HEADER] =
			"sent from a header stored before the capture",
		[OPASNC_LOST_UNREADABLE] = "the tap could not read them",
		[OPASNC_LOST_OVERRUN] = "overwritten in a user context's queue",
	};

	return loss < OPASNC_NR_LOSSES ? reasons[loss] : "for another reason";
}
