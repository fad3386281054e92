/* SPDX-License-Identifier: GPL-2.0 */
/* The ring's blocks that the reader holds, merged into time order. */
#ifndef LIVE_BLOCKS_H
#define LIVE_BLOCKS_H

#include "stream/stream.h"

/**
 * struct blocks - the merge
 * @ring: the mapped ring
 * @block_size: bytes in a block
 * @nr_blocks: blocks in the ring
 * @nr_held: how many have been added and are not in @done
 * @done: numbers of the blocks that have been read. The caller gives them back
 *	once it has finished with the last batch, and zeroes @nr_done.
 * @nr_done: how many
 * @held: by block number
 * @lanes: by CPU
 * @nr_lanes: a power of two above the highest CPU so far
 * @tree: a tournament. Node n holds the earlier of nodes 2n and 2n + 1, and the
 *	lanes are its leaves, from @nr_lanes on.
 * @gathered: where short runs of records are put together
 */
struct blocks {
	const u8 *ring;
	u32 block_size;
	u32 nr_blocks;
	u32 nr_held;
	u32 *done;
	u32 nr_done;

	struct held_block *held;
	struct lane *lanes;
	u32 nr_lanes;
	struct lane_key *tree;
	u8 *gathered;
};

void blocks_init(struct blocks *blocks, const void *ring, u32 block_size,
		 u32 nr_blocks);
void blocks_destroy(struct blocks *blocks);
void blocks_add(struct blocks *blocks, const struct opasnc_block *block);

/* The next packets that are older than @fence. False if there are none. */
bool blocks_next(struct blocks *blocks, u64 fence, struct item *item);

#endif /* LIVE_BLOCKS_H */
