/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Under "lab/run --icount" a nanosecond of work is one instruction, and idle
 * time passes at once.
 */
#ifndef BENCH_BURSTS_H
#define BENCH_BURSTS_H

#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define BURST 64
#define WINDOW_SECONDS 3

static inline long read_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		err(1, "cannot read a clock");
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline int by_value(const void *a, const void *b)
{
	return (*(long *)a > *(long *)b) - (*(long *)a < *(long *)b);
}

/*
 * Call @burst until @count packets have gone. Print what a burst costs all but
 * the process $READER: the lower quartile leaves out timers' interrupts.
 * Then print all that the reader did in a window of fixed length.
 */
static inline void time_bursts(void (*burst)(void), int count)
{
	int bursts = count / BURST;
	long *cost = calloc(bursts + 1, sizeof(*cost)), began;
	struct timespec end;
	clockid_t reader;

	if (clock_getcpuclockid(atoi(getenv("READER") ?: "1"), &reader))
		errx(1, "the reader has gone");
	/* Whatever a packet wakes runs at once, so nothing is polled for. */
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){});
	clock_gettime(CLOCK_MONOTONIC, &end);
	end.tv_sec += WINDOW_SECONDS;
	began = read_ns(reader);
	for (int i = 0; i < bursts; i++) {
		long own = read_ns(reader), start = read_ns(CLOCK_MONOTONIC);

		burst();
		cost[i] = read_ns(CLOCK_MONOTONIC) - start;
		cost[i] -= read_ns(reader) - own;
	}
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
	qsort(cost, bursts, sizeof(*cost), by_value);
	printf("%ld %ld\n", cost[bursts / 4], read_ns(reader) - began);
	free(cost);
}

#endif /* BENCH_BURSTS_H */
