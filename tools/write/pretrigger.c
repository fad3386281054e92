// SPDX-License-Identifier: GPL-2.0
#include "stream/batch.h"
#include "write/pretrigger.h"

/* Take off what is too old. True if that is all of it. */
static bool trim(struct pretrigger *pre, const struct extent *before, u64 time)
{
	struct batch_limit limit = BATCH_ALL;
	u64 from = time_before(time, before->time);
	struct item *item = &pre->first, old;

	if (before->by_count ? pre->packets < before->packets :
			       item->time >= from)
		return false;
	if (item->kind != ITEM_PACKETS)
		return true;

	if (before->by_count)
		limit.count = pre->packets - before->packets;
	else
		limit.until = from - 1;
	if (batch_take(item, &limit, &old))
		pre->packets -= old.packets.count;
	return !item->packets.count;
}

/* Loss can be reported ahead of the packets that it lies among. */
static void find_ledger(struct pretrigger *pre, const struct history *h,
			size_t skipped, struct facts *facts)
{
	struct history_cursor at = history_begin(h);
	struct item item;

	ledger_copy(&pre->ledger, &h->before);
	facts_copy(facts, &h->facts);
	while (skipped-- && history_next(h, &at, &item))
		if (item_is_fact(&item))
			facts_note(facts, &item, NULL);
		else if (item.kind != ITEM_COUNTS ||
			 item.counts.tap.last_loss < pre->time)
			ledger_note(&pre->ledger, &item);
}

void pretrigger_find(struct pretrigger *pre, const struct history *h,
		     const struct extent *before, u64 time, struct facts *facts)
{
	size_t skipped = 0;

	*pre = (struct pretrigger){
		.rest = history_begin(h),
		.packets = h->packets,
	};
	while ((pre->any = history_next(h, &pre->rest, &pre->first)) &&
	       trim(pre, before, time))
		skipped++;
	pre->time = pre->any ? min(time, pre->first.time) : time;
	find_ledger(pre, h, skipped, facts);
}

int pretrigger_write(struct pretrigger *pre, const struct history *h,
		     struct writer *writer)
{
	int status = 0;

	for (; pre->any; pre->any = history_next(h, &pre->rest, &pre->first))
		status = writer_put(writer, &pre->first);
	return status;
}

char *pretrigger_shortfall(const struct pretrigger *pre,
			   const struct history *h, const struct extent *before,
			   u64 start, u64 time)
{
	const char *why = h->forgotten ? "--memory holds no more" :
					 "the capture began no earlier";
	u64 known = h->forgotten ? h->forgotten_time + 1 : start;

	if (before->by_count)
		return pre->packets >= before->packets ?
			       NULL :
			       xasprintf(
				       "holds only %llu of the %llu packets asked for before the trigger: %s",
				       pre->packets, before->packets, why);
	if (before->time == UINT64_MAX ||
	    time_before(time, before->time) >= known)
		return NULL;
	return xasprintf(
		"holds only %.3f s of the %.3f s asked for before the trigger: %s",
		(double)time_before(time, known) / ERF_SECOND,
		(double)before->time / ERF_SECOND, why);
}
