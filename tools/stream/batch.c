// SPDX-License-Identifier: GPL-2.0
#include "stream/batch.h"

bool batch_take(struct item *rest, const struct batch_limit *limit,
		struct item *head)
{
	struct batch *batch = &rest->packets;
	const struct record *last = NULL;
	u64 count = 0, bytes = 0;

	if (batch->count && batch_fits(batch, limit)) {
		memcpy(head, rest, offsetof(struct item, packets));
		head->packets = *batch;
		batch->count = 0;
		batch->size = 0;
		return true;
	}

	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec)) {
		bytes += record_size(rec) + limit->overhead;
		if (count == limit->count || bytes > limit->bytes ||
		    record_time(rec) > limit->until)
			break;
		last = rec;
		count++;
	}
	if (!last)
		return false;

	batch_part(batch, batch_first(batch), last, 0, count, head);
	batch->data += head->packets.size;
	batch->size -= head->packets.size;
	batch->count -= count;
	if (batch->frame)
		batch->frame += count;
	if (batch->count)
		rest->time = record_time(batch_first(batch));
	return true;
}
