// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's blocks form a lane that is in time order. While one lane is ahead
 * of the others its blocks are passed on where they lie, unread.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "live/blocks.h"

/* A run as long as this is worth a system call of its own. */
#define LONG_RUN (16 << 10)
#define GATHER_SIZE (256 << 10)
/* Many lanes are more streams than the processor follows by itself. */
#define READ_AHEAD 256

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
	size_t cpu;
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
		.gathered = xreallocarray(NULL, 1, GATHER_SIZE + LONG_RUN),
	};
}

void blocks_destroy(struct blocks *blocks)
{
	free(blocks->gathered);
	free(blocks->tree);
	free(blocks->lanes);
	free(blocks->held);
	free(blocks->done);
}

/*
 * Replay the lane's matches, from its leaf to the root. Unlike a heap's, this
 * path is known beforehand, so no load waits and no branch is guessed.
 */
static __always_inline void tree_update(struct blocks *blocks, size_t cpu)
{
	const struct held_block *held = blocks->lanes[cpu].first;
	u64 time = held ? held->block.first_time : UINT64_MAX;
	struct lane_key *tree = blocks->tree;
	size_t at = blocks->nr_lanes + cpu;

	for (; at > 1; at /= 2) {
		struct lane_key other = tree[at ^ 1];

		tree[at] = (struct lane_key){ time, cpu };
		cpu ^= (cpu ^ other.cpu) & -(size_t)(other.time < time);
		time = min(time, other.time);
	}
	tree[1] = (struct lane_key){ time, cpu };
}

/* The earliest time in the other lanes, or @limit if that is earlier. */
static u64 tree_rival(const struct blocks *blocks, size_t cpu, u64 limit)
{
	for (size_t at = blocks->nr_lanes + cpu; at > 1; at /= 2)
		limit = min(limit, blocks->tree[at ^ 1].time);
	return limit;
}

static void add_lanes(struct blocks *blocks, u32 cpu)
{
	size_t old = blocks->nr_lanes, count = max(old, 1UL);

	while (count <= cpu)
		count *= 2;
	blocks->nr_lanes = count;
	blocks->lanes =
		xreallocarray(blocks->lanes, count, sizeof(*blocks->lanes));
	memset(blocks->lanes + old, 0, (count - old) * sizeof(*blocks->lanes));
	blocks->tree =
		xreallocarray(blocks->tree, 2 * count, sizeof(*blocks->tree));
	memset(blocks->tree, 0xff, 2 * count * sizeof(*blocks->tree));
	while (old--)
		tree_update(blocks, old);
}

void blocks_add(struct blocks *blocks, const struct opasnc_block *block)
{
	struct held_block *held = &blocks->held[block->index];
	struct lane *lane;

	if (block->cpu >= blocks->nr_lanes)
		add_lanes(blocks, block->cpu);
	*held = (struct held_block){
		*block, blocks->ring + (size_t)block->index * blocks->block_size
	};
	blocks->nr_held++;
	lane = &blocks->lanes[block->cpu];
	if (lane->first) {
		lane->last->next = held;
	} else {
		lane->first = held;
		tree_update(blocks, block->cpu);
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

static __always_inline void consume(struct blocks *blocks, size_t cpu,
				    const struct batch *run)
{
	struct held_block *held = blocks->lanes[cpu].first;

	held->pos += run->size;
	held->block.len -= run->size;
	held->block.records -= run->count;
	if (likely(held->block.len)) {
		held->block.first_time = record_time(record_at(held->pos));
		__builtin_prefetch(held->pos + READ_AHEAD);
		__builtin_prefetch(held->pos + READ_AHEAD + 64);
	} else {
		blocks->done[blocks->nr_done++] = held->block.index;
		blocks->nr_held--;
		blocks->lanes[cpu].first = held->next;
	}
	tree_update(blocks, cpu);
}

bool blocks_next(struct blocks *blocks, u64 fence, struct item *item)
{
	struct batch all = { .data = blocks->gathered }, run = {};
	const struct lane_key *first;

	if (!blocks->nr_held || blocks->tree[1].time >= fence)
		return false;

	first = &blocks->tree[1];
	*item = (struct item){ .kind = ITEM_PACKETS, .time = first->time };
	do {
		size_t cpu = first->cpu;

		find_run(blocks->lanes[cpu].first,
			 tree_rival(blocks, cpu, fence - 1), &run);
		if (run.size >= LONG_RUN) {
			if (!all.count) {
				consume(blocks, cpu, &run);
				all = run;
			}
			break;
		}
		memcpy(blocks->gathered + all.size, run.data, run.size);
		all.size += run.size;
		all.count += run.count;
		all.last_time = run.last_time;
		consume(blocks, cpu, &run);
	} while (first->time < fence && all.size < GATHER_SIZE);

	item->packets = all;
	return true;
}
