/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pool of blocks between the CPUs that produce records and one reader.
 *
 *	          +------------------- give -------------------+
 *	          v                                            |
 *	        free --> open on one CPU --> full -- take --> held
 *
 * A record touches only its own CPU's state, with interrupts off. ring->lock is
 * taken once a block. The reader maps the blocks read-only, and all that says
 * where to write lives here, out of its reach.
 */
#ifndef OPASNC_RING_H
#define OPASNC_RING_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <linux/opasnc.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <opasnc/erf.h>

/**
 * struct opasnc_ring_cpu - the block that one CPU is filling
 * @pos: where its next record goes
 * @room: bytes left there; 0 if no block is open
 * @block: what the reader will be told of it
 * @refused: records turned away since the last block was opened
 * @lctr: those turned away just before this block
 */
struct opasnc_ring_cpu {
	u8 *pos;
	size_t room;
	struct opasnc_block block;
	u16 refused;
	u16 lctr;
};

/**
 * struct opasnc_ring_link - a block's place in the free lists
 * @node: the NUMA node whose memory it is, and whose list it returns to
 * @next: while it is free, the next block in that list
 */
struct opasnc_ring_link {
	u32 node;
	u32 next;
};

/**
 * struct opasnc_ring - the pool
 * @cpu: each producer's state
 * @clock_offset: from the monotonic clock to the wall clock, fixed at the start
 * @data: the blocks
 * @pages: the memory behind them
 * @block_size: bytes in a block
 * @nr_blocks: how many there are
 * @lock: guards the members from @links to @ready
 * @links: by block
 * @free: by node, its first free block: a stack, so that a warm one comes first
 * @nr_free: how many are free
 * @full: blocks that wait for the reader, oldest first
 * @nr_full: how many
 * @open: the CPUs that have a block open
 * @nr_open: how many
 * @ready: the reader should come now
 * @stirred: something has happened since the reader last took blocks
 * @flushing: the reader's copy of @open
 * @taken: the reader's half of a double buffer with @full
 * @held: a bit for each block that the reader holds
 * @wake: wakes @wait, which a producer's context may not do itself
 * @wait: where the reader sleeps
 */
struct opasnc_ring {
	struct opasnc_ring_cpu __percpu *cpu;
	s64 clock_offset;
	u8 *data;
	struct page **pages;
	u32 block_size;
	u32 nr_blocks;

	raw_spinlock_t lock ____cacheline_aligned;
	struct opasnc_ring_link *links;
	u32 *free;
	u32 nr_free;
	struct opasnc_block *full;
	u32 nr_full;
	cpumask_var_t open;
	u32 nr_open;
	bool ready;
	bool stirred;

	cpumask_var_t flushing;
	struct opasnc_block *taken;
	unsigned long *held;
	struct irq_work wake;
	wait_queue_head_t wait;
};

/* @ring starts zeroed. Destroy it whether or not this succeeds. */
int opasnc_ring_init(struct opasnc_ring *ring, u64 bytes);
void opasnc_ring_destroy(struct opasnc_ring *ring);

static inline size_t opasnc_ring_bytes(const struct opasnc_ring *ring)
{
	return (size_t)ring->nr_blocks * ring->block_size;
}

static inline bool opasnc_ring_ready(const struct opasnc_ring *ring)
{
	return READ_ONCE(ring->ready);
}

static inline bool opasnc_ring_stirred(const struct opasnc_ring *ring)
{
	return READ_ONCE(ring->stirred);
}

/* The reader's side. Its caller keeps give and take to one thread at a time. */
int opasnc_ring_give(struct opasnc_ring *ring, u32 index);
u32 opasnc_ring_take(struct opasnc_ring *ring, u64 *fence);

/* Tell a reader that sleeps on a quiet link that there is something to see. */
void opasnc_ring_stir(struct opasnc_ring *ring);

/* False if the ring is full. If not, at least one record must be appended. */
bool opasnc_ring_next_block(struct opasnc_ring *ring);

static __always_inline u64 opasnc_ring_now(const struct opasnc_ring *ring)
{
	return erf_time_from_ns(ktime_get_ns() + ring->clock_offset);
}

/*
 * A producer writes a record at @pos of this, if there is room, and then appends
 * it. Interrupts stay off meanwhile: that is what keeps a flush from handing over
 * half of it. Its time is opasnc_ring_now(), read since they went off and since
 * the block was opened: see opasnc_ring_take().
 */
static __always_inline struct opasnc_ring_cpu *
opasnc_ring_here(const struct opasnc_ring *ring)
{
	return this_cpu_ptr(ring->cpu);
}

static __always_inline void opasnc_ring_append(struct opasnc_ring_cpu *rc,
					       size_t size, u64 time)
{
	rc->block.last_time = time;
	rc->block.records++;
	rc->pos += size;
	rc->room -= size;
}

#endif /* OPASNC_RING_H */
