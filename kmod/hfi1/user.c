// SPDX-License-Identifier: GPL-2.0
/*
 * User contexts, whose packets never meet the kernel. Each capture has a thread
 * that polls their receive queues.
 *
 * We take no reference on a context, which would keep its number from the next
 * job. The driver passes through hfi1_rcvctrl() when one is ready, and through
 * hfi1_free_ctxt() before it frees one. The hook on both takes the lock that we
 * read the queue under.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/slab.h>

#include "context.h"
#include "layout.h"
#include "queue.h"

enum { ALL_CONTEXTS = OPASNC_MAX_ADAPTERS * CHIP_CONTEXTS };

#define RCVCTRL_URGENT_ENB 0x40000 /* passed only when a user context opens */

/* The pause after a poll doubles while nothing comes. */
#define MIN_PAUSE_US 50
#define MAX_PAUSE_US 4000

struct polled_context {
	raw_spinlock_t lock; /* guards the rest, and keeps queue.rcd alive */
	struct hfi1_queue queue;
};

/**
 * struct opasnc_poller - one capture's reader of user queues
 * @node: in pollers
 * @taps: the capture's
 * @nr_taps: how many
 * @thread: the reader
 * @cpu: a CPU that it has to itself and never pauses on, or -1
 * @open: a bit for each of @contexts that has a queue
 * @contexts: CHIP_CONTEXTS for each of @taps
 */
struct opasnc_poller {
	struct hlist_node node;
	struct opasnc_tap *taps;
	u32 nr_taps;
	struct task_struct *thread;
	int cpu;
	DECLARE_BITMAP(open, ALL_CONTEXTS);
	struct polled_context contexts[];
};

struct bounce {
	u8 data[OPA_MAX_LEN];
};

static HLIST_HEAD(pollers);
static struct bounce __percpu *bounces;

static u32 context_read(struct polled_context *context)
{
	unsigned long flags;
	u32 done = 0;

	raw_spin_lock_irqsave(&context->lock, flags);
	if (context->queue.rcd)
		done = hfi1_queue_read(&context->queue,
				       this_cpu_ptr(bounces)->data,
				       QUEUE_BATCH);
	raw_spin_unlock_irqrestore(&context->lock, flags);
	return done;
}

/* Read what is there now: one lap at most, however fast more comes. */
static void context_drain(struct polled_context *context)
{
	u32 left = READ_ONCE(context->queue.nr_entries) / QUEUE_BATCH + 1;

	while (left-- && context_read(context) == QUEUE_BATCH)
		cpu_relax();
}

/* The context's lock is held. */
static void context_open(struct opasnc_poller *poller, u32 index,
			 const void *rcd, enum queue_start start)
{
	struct opasnc_tap *tap = &poller->taps[index / CHIP_CONTEXTS];

	if (hfi1_queue_open(&poller->contexts[index].queue, tap,
			    index % CHIP_CONTEXTS, rcd, start))
		set_bit(index, poller->open);
}

static void context_event(struct opasnc_poller *poller, u32 index,
			  const void *rcd, bool opens)
{
	struct polled_context *context = &poller->contexts[index];
	unsigned long flags;

	if (!opens)
		context_drain(context);

	raw_spin_lock_irqsave(&context->lock, flags);
	context->queue.rcd = NULL;
	clear_bit(index, poller->open);
	if (opens)
		context_open(poller, index, rcd, QUEUE_FROM_NOW);
	raw_spin_unlock_irqrestore(&context->lock, flags);
	if (opens)
		wake_up_process(poller->thread);
}

/* Where the adapter's contexts begin in a poller's array, or a negative. */
static int poller_base(const struct opasnc_poller *poller, const void *dd)
{
	u32 i;

	for (i = 0; i < poller->nr_taps; i++)
		if (poller->taps[i].adapter->ibdev == dd)
			return i * CHIP_CONTEXTS;
	return -ENODEV;
}

static void tell_pollers(const void *rcd, bool opens)
{
	struct opasnc_poller *poller;

	rcu_read_lock();
	hlist_for_each_entry_rcu(poller, &pollers, node) {
		int base = poller_base(poller, hfi1_ptr(rcd, RCD_DD));
		int number = base < 0 ? base : hfi1_context_number(rcd);

		if (number >= 0)
			context_event(poller, base + number, rcd, opens);
	}
	rcu_read_unlock();
}

void hfi1_on_rcvctrl(u32 op, const void *rcd)
{
	if (rcd && op & RCVCTRL_URGENT_ENB)
		tell_pollers(rcd, true);
}

void hfi1_on_free_context(const void *rcd)
{
	if (rcd)
		tell_pollers(rcd, false);
}

static u32 poller_poll(struct opasnc_poller *poller)
{
	u32 index, done = 0;

	for_each_set_bit(index, poller->open, poller->nr_taps * CHIP_CONTEXTS)
		done += context_read(&poller->contexts[index]);
	return done;
}

/* While its CPU is offline the thread is moved, and must share like any other. */
static bool poller_may_spin(const struct opasnc_poller *poller)
{
	if (poller->cpu < 0)
		return false;
	/* It may have wandered back by itself, and be free to leave again. */
	if (raw_smp_processor_id() == poller->cpu &&
	    current->nr_cpus_allowed == 1)
		return true;
	return cpu_active(poller->cpu) &&
	       !set_cpus_allowed_ptr(current, cpumask_of(poller->cpu));
}

/* With no context to read there is no timer: context_event() wakes us. */
static void poller_pause(struct opasnc_poller *poller, u32 us)
{
	ktime_t pause = ns_to_ktime((u64)us * NSEC_PER_USEC);
	bool spin = poller_may_spin(poller);

	set_current_state(TASK_IDLE);
	if (kthread_should_stop())
		__set_current_state(TASK_RUNNING);
	else if (bitmap_empty(poller->open, ALL_CONTEXTS))
		schedule();
	else if (spin)
		__set_current_state(TASK_RUNNING);
	else
		schedule_hrtimeout_range(&pause, pause / 4, HRTIMER_MODE_REL);
}

static int poller_run(void *data)
{
	struct opasnc_poller *poller = data;
	u32 pause = MIN_PAUSE_US;

	while (!kthread_should_stop()) {
		u32 done = poller_poll(poller);

		pause = done ? MIN_PAUSE_US :
			       min_t(u32, 2 * pause, MAX_PAUSE_US);
		if (done < QUEUE_BATCH)
			poller_pause(poller, pause);
		cond_resched_tasks_rcu_qs();
	}
	return 0;
}

/* The hook is live, so a context that it has not told of is an older one. */
static void poller_scan(struct opasnc_poller *poller, enum queue_start start)
{
	u32 index;

	for (index = 0; index < poller->nr_taps * CHIP_CONTEXTS; index++) {
		struct opasnc_tap *tap = &poller->taps[index / CHIP_CONTEXTS];
		struct polled_context *context = &poller->contexts[index];
		const void *rcd;

		raw_spin_lock_irq(&context->lock);
		rcd = hfi1_user_context(tap->adapter, index % CHIP_CONTEXTS);
		if (rcd && !context->queue.rcd)
			context_open(poller, index, rcd, start);
		raw_spin_unlock_irq(&context->lock);
	}
}

static int poller_check(const struct opasnc_tap *taps,
			const struct opasnc_start *args,
			struct opasnc_reason *why)
{
	int err;
	u32 i;

	for (i = 0; i < args->nr_adapters; i++) {
		err = hfi1_contexts_check(taps[i].adapter, why);
		if (err)
			return err;
	}
	if (!(args->flags & OPASNC_F_POLL_CPU))
		return 0;
	if (!capable(CAP_SYS_NICE))
		return opasnc_refuse(
			why, -EPERM,
			"taking a CPU to poll on needs CAP_SYS_NICE");
	if (args->poll_cpu >= nr_cpu_ids || !cpu_online(args->poll_cpu))
		return opasnc_refuse(why, -EINVAL, "CPU %u is not online",
				     args->poll_cpu);
	return 0;
}

struct opasnc_poller *opasnc_poller_start(struct opasnc_tap *taps,
					  const struct opasnc_start *args,
					  struct opasnc_reason *why)
{
	u32 i, count = args->nr_adapters * CHIP_CONTEXTS;
	struct opasnc_poller *poller;
	int err;

	err = poller_check(taps, args, why);
	if (err)
		return ERR_PTR(err);
	poller = kvzalloc(struct_size(poller, contexts, count),
			  GFP_KERNEL_ACCOUNT);
	if (!poller)
		return ERR_PTR(-ENOMEM);
	poller->taps = taps;
	poller->nr_taps = args->nr_adapters;
	poller->cpu = args->flags & OPASNC_F_POLL_CPU ? args->poll_cpu : -1;
	for (i = 0; i < count; i++)
		raw_spin_lock_init(&poller->contexts[i].lock);

	poller->thread = kthread_create(poller_run, poller, "opasnc-poll");
	err = PTR_ERR_OR_ZERO(poller->thread);
	if (err)
		goto free_poller;
	if (poller->cpu >= 0)
		err = set_cpus_allowed_ptr(poller->thread,
					   cpumask_of(args->poll_cpu));
	if (!err && hlist_empty(&pollers)) {
		bounces = alloc_percpu(struct bounce);
		err = bounces ? 0 : -ENOMEM;
	}
	if (err)
		goto stop_thread;

	hlist_add_head_rcu(&poller->node, &pollers);
	/* A context's hook finds the poller, or else the scan finds its change. */
	smp_mb();
	poller_scan(poller, args->flags & OPASNC_F_BACKLOG ? QUEUE_FROM_OLDEST :
							     QUEUE_FROM_NOW);
	wake_up_process(poller->thread);
	return poller;

stop_thread:
	kthread_stop(poller->thread);
free_poller:
	kvfree(poller);
	return ERR_PTR(err);
}

/* The hook must go on guarding the queues until we have stopped reading them. */
void opasnc_poller_stop(struct opasnc_poller *poller)
{
	u32 index;

	get_task_struct(poller->thread);
	kthread_stop(poller->thread);
	for_each_set_bit(index, poller->open, poller->nr_taps * CHIP_CONTEXTS) {
		context_drain(&poller->contexts[index]);
		cond_resched();
	}

	hlist_del_rcu(&poller->node);
	synchronize_rcu();
	if (hlist_empty(&pollers))
		free_percpu(bounces);
	put_task_struct(poller->thread);
	kvfree(poller);
}
