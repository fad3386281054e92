// SPDX-License-Identifier: GPL-2.0
/* See ring.h. This file also builds as part of an ordinary program. */
#include <linux/cpu.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "ring.h"

/*
 * One packet takes a whole block from the pool until the next flush, so there
 * are several for each CPU. The least block holds any record.
 */
#define RING_BLOCKS_PER_CPU 8
#define RING_WANTED_BLOCKS 512U
#define RING_MIN_BLOCK SZ_32K
#define RING_MAX_BLOCK SZ_1M
#define RING_CHUNK_ORDER ilog2(RING_MIN_BLOCK / PAGE_SIZE)

#define NO_BLOCK U32_MAX

/* A ring that does not fit is refused. No other task is killed to make room. */
#define RING_GFP \
	(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/*
 * The reader is wanted when much waits for it, or when the CPUs could not all
 * have another block: many CPUs can take every block without filling one.
 */
static void ring_update_ready(struct opasnc_ring *ring)
{
	lockdep_assert_held(&ring->lock);
	WRITE_ONCE(ring->ready, ring->nr_full >= max(ring->nr_blocks / 4, 1U) ||
					ring->nr_open > ring->nr_free ||
					(ring->nr_full && !ring->nr_free));
}

static void ring_push_free(struct opasnc_ring *ring, u32 index)
{
	struct opasnc_ring_link *link = &ring->links[index];

	link->next = ring->free[link->node];
	ring->free[link->node] = index;
	WRITE_ONCE(ring->nr_free, ring->nr_free + 1);
}

/* There is a free block. Another node's is better than losing the packet. */
static u32 ring_pop_free(struct opasnc_ring *ring, unsigned int node)
{
	u32 index;

	while (ring->free[node] == NO_BLOCK)
		node = (node + 1) % nr_node_ids;
	index = ring->free[node];
	ring->free[node] = ring->links[index].next;
	WRITE_ONCE(ring->nr_free, ring->nr_free - 1);
	return index;
}

static void ring_wake(struct irq_work *work)
{
	struct opasnc_ring *ring = container_of(work, struct opasnc_ring, wake);

	/* A reader that waits only for the ring to fill is left asleep. */
	if (opasnc_ring_ready(ring))
		wake_up_interruptible(&ring->wait);
	else
		wake_up_interruptible_poll(&ring->wait, EPOLLMSG);
}

void opasnc_ring_stir(struct opasnc_ring *ring)
{
	if (opasnc_ring_stirred(ring))
		return;
	WRITE_ONCE(ring->stirred, true);
	irq_work_queue(&ring->wake);
}

static u8 *ring_block(const struct opasnc_ring *ring, u32 index)
{
	return ring->data + (size_t)index * ring->block_size;
}

static void ring_close_block(struct opasnc_ring *ring, unsigned int cpu)
{
	struct opasnc_ring_cpu *rc = per_cpu_ptr(ring->cpu, cpu);
	struct erf_header *first;

	lockdep_assert_held(&ring->lock);
	if (!rc->pos)
		return;

	first = (struct erf_header *)ring_block(ring, rc->block.index);
	first->lctr = cpu_to_be16(rc->lctr);
	rc->block.first_time = le64_to_cpu(first->time);
	rc->block.len = ring->block_size - rc->room;
	ring->full[ring->nr_full++] = rc->block;
	ring->nr_open--;
	cpumask_clear_cpu(cpu, ring->open);
	rc->pos = NULL;
	rc->room = 0;
}

static void ring_open_block(struct opasnc_ring *ring, unsigned int cpu)
{
	struct opasnc_ring_cpu *rc = per_cpu_ptr(ring->cpu, cpu);

	lockdep_assert_held(&ring->lock);
	if (!ring->nr_free)
		return;

	rc->block.index = ring_pop_free(ring, numa_node_id());
	rc->block.records = 0;
	rc->block.cpu = cpu;
	rc->pos = ring_block(ring, rc->block.index);
	rc->room = ring->block_size;
	rc->lctr = rc->refused;
	rc->refused = 0;
	ring->nr_open++;
	cpumask_set_cpu(cpu, ring->open);
}

/* Hand over this CPU's block, and open another if there is one. */
bool opasnc_ring_next_block(struct opasnc_ring *ring)
{
	struct opasnc_ring_cpu *rc = this_cpu_ptr(ring->cpu);
	unsigned int cpu = smp_processor_id();
	bool was_ready, wake;

	/* While the ring stays full, losing a packet takes no lock. */
	if (rc->pos || READ_ONCE(ring->nr_free)) {
		raw_spin_lock(&ring->lock);
		was_ready = ring->ready;
		ring_close_block(ring, cpu);
		ring_open_block(ring, cpu);
		ring_update_ready(ring);
		wake = !was_ready && ring->ready;
		raw_spin_unlock(&ring->lock);
		if (wake)
			irq_work_queue(&ring->wake);
		opasnc_ring_stir(ring);
	}
	if (!rc->pos && rc->refused < U16_MAX)
		rc->refused++;
	return rc->pos;
}

static void ring_flush_cpu(struct opasnc_ring *ring, unsigned int cpu)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&ring->lock, flags);
	ring_close_block(ring, cpu);
	raw_spin_unlock_irqrestore(&ring->lock, flags);
}

static void ring_flush_this_cpu(void *ring)
{
	ring_flush_cpu(ring, smp_processor_id());
}

/* Close every open block. A CPU that has none is not interrupted. */
static void ring_flush(struct opasnc_ring *ring)
{
	unsigned int cpu;

	raw_spin_lock_irq(&ring->lock);
	cpumask_copy(ring->flushing, ring->open);
	raw_spin_unlock_irq(&ring->lock);
	if (cpumask_empty(ring->flushing))
		return;

	cpus_read_lock();
	on_each_cpu_mask(ring->flushing, ring_flush_this_cpu, ring, true);
	for_each_cpu(cpu, ring->flushing)
		if (!cpu_online(cpu))
			ring_flush_cpu(ring, cpu);
	cpus_read_unlock();
}

/**
 * opasnc_ring_take() - flush, and pass all filled blocks to the reader
 * @ring: the ring
 * @fence: set to a time; no record older than it is left behind
 *
 * The fence is read before ring_flush() takes the lock, and a producer reads
 * the clock after opasnc_ring_next_block() has dropped it. So either the flush
 * finds the producer's block open and closes it, or the producer's first record
 * is newer than the fence, and the producer stirs the ring anew.
 *
 * Return: how many blocks @ring->taken describes, until the next call.
 */
u32 opasnc_ring_take(struct opasnc_ring *ring, u64 *fence)
{
	u32 count, i;

	WRITE_ONCE(ring->stirred, false);
	*fence = opasnc_ring_now(ring);
	ring_flush(ring);

	raw_spin_lock_irq(&ring->lock);
	swap(ring->full, ring->taken);
	count = ring->nr_full;
	ring->nr_full = 0;
	ring_update_ready(ring);
	raw_spin_unlock_irq(&ring->lock);

	for (i = 0; i < count; i++)
		__set_bit(ring->taken[i].index, ring->held);
	return count;
}

int opasnc_ring_give(struct opasnc_ring *ring, u32 index)
{
	if (index >= ring->nr_blocks ||
	    !__test_and_clear_bit(index, ring->held))
		return -EINVAL;

	raw_spin_lock_irq(&ring->lock);
	ring_push_free(ring, index);
	ring_update_ready(ring);
	raw_spin_unlock_irq(&ring->lock);
	return 0;
}

/* Deal the blocks out to the CPUs, so that each node has its share. */
static void ring_deal_blocks(struct opasnc_ring *ring)
{
	u32 index = ring->nr_blocks;
	unsigned int cpu;

	memset(ring->free, 0xff, nr_node_ids * sizeof(*ring->free));
	while (index) {
		for_each_online_cpu(cpu) {
			/* A CPU that is going offline may have no node. */
			ring->links[--index].node = max(cpu_to_node(cpu), 0);
			ring_push_free(ring, index);
			if (!index)
				break;
		}
	}
}

/*
 * Pages come far more cheaply in chunks, but only chunks that lie free are taken:
 * nothing is reclaimed or moved to make one. A chunk is split, since on a kernel
 * without huge pages, madvise() of part of a compound page never returns.
 *
 * Returns how many pages were added at @at.
 */
static size_t ring_add_pages(struct opasnc_ring *ring, size_t at)
{
	u32 node = ring->links[at * PAGE_SIZE / ring->block_size].node;
	const gfp_t gfp = (RING_GFP & ~__GFP_RECLAIM) | __GFP_THISNODE |
			  __GFP_NOMEMALLOC;
	struct page *chunk = NULL;
	size_t i;

	if (OPASNC_CAN_SPLIT_PAGES && !(at % BIT(RING_CHUNK_ORDER)))
		chunk = alloc_pages_node(node, gfp, RING_CHUNK_ORDER);
	if (!chunk) {
		ring->pages[at] = alloc_pages_node(node, RING_GFP, 0);
		return ring->pages[at] ? 1 : 0;
	}
	split_page(chunk, RING_CHUNK_ORDER);
	for (i = 0; i < BIT(RING_CHUNK_ORDER); i++)
		ring->pages[at + i] = chunk + i;
	return i;
}

/* Not by vmalloc_user(), which charges no cgroup. */
static int ring_alloc_data(struct opasnc_ring *ring)
{
	size_t nr_pages = opasnc_ring_bytes(ring) / PAGE_SIZE, at, added;

	ring->pages = kvcalloc(nr_pages, sizeof(*ring->pages), RING_GFP);
	if (!ring->pages)
		return -ENOMEM;
	for (at = 0; at < nr_pages; at += added) {
		if (fatal_signal_pending(current))
			return -EINTR;
		added = ring_add_pages(ring, at);
		if (!added)
			return -ENOMEM;
		cond_resched();
	}
	ring->data = vmap(ring->pages, nr_pages, VM_MAP, PAGE_KERNEL);
	return ring->data ? 0 : -ENOMEM;
}

int opasnc_ring_init(struct opasnc_ring *ring, u64 bytes)
{
	u32 wanted = max(RING_BLOCKS_PER_CPU * num_online_cpus(),
			 RING_WANTED_BLOCKS);
	const gfp_t gfp = RING_GFP;
	u32 n;

	raw_spin_lock_init(&ring->lock);
	init_irq_work(&ring->wake, ring_wake);
	init_waitqueue_head(&ring->wait);
	ring->block_size = rounddown_pow_of_two(
		clamp_t(u64, bytes / wanted, RING_MIN_BLOCK, RING_MAX_BLOCK));
	n = bytes / ring->block_size;
	ring->nr_blocks = n;

	ring->cpu = alloc_percpu_gfp(struct opasnc_ring_cpu, gfp);
	ring->links = kvcalloc(n, sizeof(*ring->links), gfp);
	ring->free = kvcalloc(nr_node_ids, sizeof(*ring->free), gfp);
	ring->full = kvcalloc(n, sizeof(*ring->full), gfp);
	ring->taken = kvcalloc(n, sizeof(*ring->taken), gfp);
	ring->held = kvcalloc(BITS_TO_LONGS(n), sizeof(*ring->held), gfp);
	if (!ring->cpu || !ring->links || !ring->free || !ring->full ||
	    !ring->taken || !ring->held ||
	    !zalloc_cpumask_var(&ring->open, gfp) ||
	    !zalloc_cpumask_var(&ring->flushing, gfp))
		return -ENOMEM;

	ring_deal_blocks(ring);
	ring->clock_offset = ktime_to_ns(ktime_mono_to_real(0));
	return ring_alloc_data(ring);
}

/* No producer is left. Pages that are still mapped live on until they are not. */
void opasnc_ring_destroy(struct opasnc_ring *ring)
{
	size_t nr_pages = opasnc_ring_bytes(ring) / PAGE_SIZE, at = 0;

	irq_work_sync(&ring->wake);
	vunmap(ring->data);
	while (ring->pages && at < nr_pages && ring->pages[at]) {
		put_page(ring->pages[at++]);
		cond_resched();
	}
	kvfree(ring->pages);
	free_cpumask_var(ring->flushing);
	free_cpumask_var(ring->open);
	kvfree(ring->held);
	kvfree(ring->taken);
	kvfree(ring->full);
	kvfree(ring->free);
	kvfree(ring->links);
	free_percpu(ring->cpu);
}
