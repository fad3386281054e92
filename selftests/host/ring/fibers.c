// SPDX-License-Identifier: GPL-2.0
/*
 * A seeded scheduler. ThreadSanitizer takes each fiber for a thread, and a
 * switch for no synchronization, so it judges the ring's own. This file is
 * built without it.
 */
#include <sanitizer/tsan_interface.h>
#include <ucontext.h>

#include "../../lib/random.h"
#include "fibers.h"

struct fiber {
	ucontext_t context;
	void *tsan;
	int cpu;
	bool done;
	u64 asleep_until; /* a number of switches */
};

static struct fiber fibers[MAX_FIBERS], boss, *running;
static char stacks[MAX_FIBERS][256 << 10];
static void (*body)(int number);
static int nr_fibers, nr_left;
static u64 state, switches, now;
static u32 slice;

static void switch_to(struct fiber *next)
{
	struct fiber *last = running;

	if (next == last)
		return;
	last->cpu = shim_cpu;
	shim_cpu = next->cpu;
	running = next;
	__tsan_switch_to_fiber(next->tsan,
			       last == &boss || next == &boss ?
				       0 :
				       __tsan_switch_to_fiber_no_sync);
	swapcontext(&last->context, &next->context);
}

void shim_relax(void)
{
	struct fiber *next;

	do
		next = &fibers[random_below(&state, nr_fibers)];
	while (next->done || next->asleep_until > ++switches);
	switch_to(next);
}

/* A long stall at one bad moment finds what short turns do not. */
void shim_preempt(void)
{
	if (!nr_left || random_below(&state, slice))
		return;
	if (!random_below(&state, 16))
		running->asleep_until = switches + random_below(&state, 300);
	shim_relax();
}

/* Two readings may be equal, as they can be on a coarse clock. */
u64 ktime_get_ns(void)
{
	u64 time;

	shim_preempt();
	now += random_below(&state, 3);
	time = now;
	shim_preempt();
	return time;
}

static void fiber_main(int number)
{
	body(number);
	running->done = true;
	__tsan_release(&boss);
	if (--nr_left)
		shim_relax();
	switch_to(&boss);
}

static void fiber_create(int number)
{
	struct fiber *fiber = &fibers[number];

	*fiber = (struct fiber){ .tsan = __tsan_create_fiber(0), .cpu = -1 };
	getcontext(&fiber->context);
	fiber->context.uc_stack.ss_sp = stacks[number];
	fiber->context.uc_stack.ss_size = sizeof(*stacks);
	makecontext(&fiber->context, (void (*)(void))fiber_main, 1, number);
}

void fibers_run(void (*fn)(int number), int count, u64 seed)
{
	body = fn;
	state = seed;
	slice = 2 << random_below(&state, 6);
	boss = (struct fiber){ .tsan = __tsan_get_current_fiber() };
	running = &boss;
	for (nr_fibers = 0; nr_fibers < count; nr_fibers++)
		fiber_create(nr_fibers);
	nr_left = count;
	switch_to(fibers);
	__tsan_acquire(&boss);
	while (count--)
		__tsan_destroy_fiber(fibers[count].tsan);
}
