// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's blocks form a lane that is in time order. While one lane is ahead
 * of the others its blocks are passed on where they lie, unread.
 */
#include <stdlib.h>

#include "alloc.h"
#include "blocks.h"

/* A run as long as this is worth a system call of its own. */
#define LONG_RUN (16 << 10)
#define GATHER_SIZE (256 << 10)

/* What is left of a block. @block.first_time follows @pos. */
struct held_block {
	struct opasnc_block block;
	const u8 *pos;
	struct held_block *next;
};

struct lane {
	struct held_block *first;
	struct held_block *last;
};

struct lane_key {
	u64 time;
	struct held_block *held;
};

void blocks_init(struct blocks *blocks, const void *ring, u32 block_size,
		 u32 nr_blocks)
{
	*blocks = (struct blocks){
		.ring = ring,
		.block_size = block_size,
		.nr_blocks = nr_blocks,
		.done = xreallocarray(NULL, nr_blocks, sizeof(*blocks->done)),
		.held = xreallocarray(NULL, nr_blocks, sizeof(*blocks->held)),
		.heap = xreallocarray(NULL, nr_blocks + 2,
				      sizeof(*blocks->heap)),
		.gathered = xreallocarray(NULL, 1, GATHER_SIZE + LONG_RUN),
	};
}

void blocks_destroy(struct blocks *blocks)
{
	free(blocks->gathered);
	free(blocks->heap);
	free(blocks->lanes);
	free(blocks->held);
	free(blocks->done);
}

/* Two keys that never come up follow the last, so no step tests for the end. */
static void heap_resize(struct blocks *blocks, u32 count)
{
	blocks->nr_heap = count;
	blocks->heap[count].time = UINT64_MAX;
	blocks->heap[count + 1].time = UINT64_MAX;
}

static void heap_rise(struct lane_key *heap, size_t at, struct lane_key key)
{
	for (; at && key.time < heap[(at - 1) / 2].time; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = key;
}

/* Lanes take turns, so a new key mostly belongs at the bottom: look there. */
static void heap_replace_top(struct blocks *blocks, struct lane_key key)
{
	struct lane_key *heap = blocks->heap;
	size_t at = 0, count = blocks->nr_heap;

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		child += heap[child + 1].time < heap[child].time;
		heap[at] = heap[child];
		at = child;
	}
	heap_rise(heap, at, key);
}

static struct lane_key key_of(struct held_block *held)
{
	return (struct lane_key){ held->block.first_time, held };
}

void blocks_add(struct blocks *blocks, const struct opasnc_block *block)
{
	struct held_block *held = &blocks->held[block->index];
	struct lane *lane;

	if (block->cpu >= blocks->nr_lanes)
		blocks->lanes = xreallocarray(blocks->lanes, block->cpu + 1,
					      sizeof(*blocks->lanes));
	while (block->cpu >= blocks->nr_lanes)
		blocks->lanes[blocks->nr_lanes++].first = NULL;

	*held = (struct held_block){
		*block, blocks->ring + (size_t)block->index * blocks->block_size
	};
	blocks->nr_held++;
	lane = &blocks->lanes[block->cpu];
	if (lane->first) {
		lane->last->next = held;
	} else {
		lane->first = held;
		heap_resize(blocks, blocks->nr_heap + 1);
		heap_rise(blocks->heap, blocks->nr_heap - 1, key_of(held));
	}
	lane->last = held;
}

/* The earliest lane's records up to the time @limit: at least one. */
static void find_run(const struct held_block *held, u64 limit,
		     struct batch *run)
{
	const struct record *rec = record_at(held->pos);

	run->data = held->pos;
	if (held->block.last_time <= limit) {
		run->size = held->block.len;
		run->count = held->block.records;
		run->last_time = held->block.last_time;
		return;
	}
	run->count = 0;
	do {
		run->count++;
		run->last_time = record_time(rec);
		rec = record_next(rec);
	} while (record_time(rec) <= limit);
	run->size = (const u8 *)rec - run->data;
}

static void consume(struct blocks *blocks, const struct batch *run)
{
	struct held_block *held = blocks->heap->held;
	struct lane_key last;

	held->pos += run->size;
	held->block.len -= run->size;
	held->block.records -= run->count;
	if (held->block.len) {
		held->block.first_time = record_time(record_at(held->pos));
		heap_replace_top(blocks, key_of(held));
		return;
	}

	blocks->done[blocks->nr_done++] = held->block.index;
	blocks->nr_held--;
	blocks->lanes[held->block.cpu].first = held->next;
	if (held->next) {
		heap_replace_top(blocks, key_of(held->next));
		return;
	}
	last = blocks->heap[blocks->nr_heap - 1];
	heap_resize(blocks, blocks->nr_heap - 1);
	if (blocks->nr_heap)
		heap_replace_top(blocks, last);
}

bool blocks_next(struct blocks *blocks, u64 fence, struct item *item)
{
	const struct lane_key *heap = blocks->heap;
	struct batch all = { .data = blocks->gathered }, run = {};

	if (!blocks->nr_heap || heap->time >= fence)
		return false;

	*item = (struct item){ .kind = ITEM_PACKETS, .time = heap->time };
	do {
		u64 rival = min(heap[1].time, heap[2].time);

		find_run(heap->held, min(rival, fence - 1), &run);
		if (run.size >= LONG_RUN) {
			if (!all.count) {
				consume(blocks, &run);
				all = run;
			}
			break;
		}
		memcpy(blocks->gathered + all.size, run.data, run.size);
		all.size += run.size;
		all.count += run.count;
		all.last_time = run.last_time;
		consume(blocks, &run);
	} while (heap->time < fence && all.size < GATHER_SIZE);

	item->packets = all;
	return true;
}
