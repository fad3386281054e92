/* SPDX-License-Identifier: GPL-2.0 */
/* Work for the other processors. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <pthread.h>

#include <opasnc/base.h>

#define WORKERS_SLOTS 8
#define WORKERS_MAX 4

/* It gets no signal: they are for the main thread, whose waits they must end. */
bool thread_start(pthread_t *thread, void *(*function)(void *), void *arg);

/*
 * A queue of jobs, which come back in the order that they were added. Its owner
 * keeps them in WORKERS_SLOTS slots. It does a job itself sooner than wait, so
 * nothing depends on there being a thread, and none is started for a few jobs.
 */
struct workers;

enum workers_kind {
	WORKERS_NONE, /* the owner does each job as it is added */
	WORKERS_IN_TURN, /* a job begins when the one before has ended */
	WORKERS_AT_ONCE,
};

struct workers *workers_create(enum workers_kind kind,
			       void (*work)(void *owner, u32 slot),
			       void *owner);

/* Jobs that have not begun are dropped. */
void workers_free(struct workers *w);

/* No job can be added until one has been taken. */
bool workers_full(const struct workers *w);

/* Add the job that is in @w's next slot, which is at first 0. Returns the next. */
u32 workers_add(struct workers *w);

/* The slot of the oldest job, once it is done; or -1. */
int workers_take(struct workers *w, bool wait);

#endif /* BASE_THREADS_H */
