/* SPDX-License-Identifier: GPL-2.0 */
/* Walking and cutting batches of packets. */
#ifndef STREAM_BATCH_H
#define STREAM_BATCH_H

#include "stream/stream.h"

static inline const struct record *batch_first(const struct batch *batch)
{
	return record_at(batch->data);
}

static inline const struct record *batch_end(const struct batch *batch)
{
	return record_at(batch->data + batch->size);
}

/**
 * struct batch_limit - how much to take from a batch
 * @count: packets
 * @until: the latest time
 * @bytes: their size
 * @overhead: what to add to the size of each
 */
struct batch_limit {
	u64 count;
	u64 until;
	u64 bytes;
	u32 overhead;
};

#define BATCH_ALL \
	((struct batch_limit){ UINT64_MAX, UINT64_MAX, UINT64_MAX, 0 })

static inline bool batch_fits(const struct batch *batch,
			      const struct batch_limit *limit)
{
	return batch->count <= limit->count &&
	       batch->last_time <= limit->until &&
	       batch->size + batch->count * limit->overhead <= limit->bytes;
}

/*
 * Move the first packets of @rest, as many as @limit allows, to @head. Returns
 * false if that is none. Packets are looked at only if some must stay.
 */
bool batch_take(struct item *rest, const struct batch_limit *limit,
		struct item *head);

/* Make @part the @count packets of @whole from @first, the @nth, to @last. */
static inline void batch_part(const struct batch *whole,
			      const struct record *first,
			      const struct record *last, u64 nth, u64 count,
			      struct item *part)
{
	part->kind = ITEM_PACKETS;
	part->time = record_time(first);
	part->port = NULL;
	part->frame = 0;
	part->file = NULL;
	part->packets = (struct batch){
		.data = (const u8 *)first,
		.size = (const u8 *)record_next(last) - (const u8 *)first,
		.count = count,
		.last_time = record_time(last),
		.frame = whole->frame ? whole->frame + nth : 0,
		.file = whole->file,
		.registry = whole->registry,
		.info = whole->info,
		.comment = whole->comment,
		.overlaps = whole->overlaps,
	};
}

#endif /* STREAM_BATCH_H */
