// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/threads.h"

/**
 * struct workers - the queue
 * @work: does a job
 * @owner: for @work
 * @in_turn: jobs may not overlap
 * @nr_slots: how many are used
 * @wanted: threads that are yet to be started
 * @nr_threads: those that have been
 * @threads: their ids
 * @taken: jobs that the owner has had back
 * @lock: guards the rest
 * @has_work: a job can begin, or @ending is set
 * @has_result: a job is done
 * @added: jobs in all
 * @begun: those that have begun
 * @running: and have not ended
 * @done: by slot
 * @ending: the threads are to return
 */
struct workers {
	void (*work)(void *owner, u32 slot);
	void *owner;
	bool in_turn;
	u32 nr_slots;
	u32 wanted;
	u32 nr_threads;
	pthread_t threads[WORKERS_MAX];
	u64 taken;
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	pthread_cond_t has_result;
	u64 added;
	u64 begun;
	u32 running;
	bool done[WORKERS_SLOTS];
	bool ending;
};

bool thread_start(pthread_t *thread, void *(*function)(void *), void *arg)
{
	sigset_t all, before;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(thread, NULL, function, arg);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !error;
}

static u32 other_processors(void)
{
	cpu_set_t set;

	/* It fails if there are more than the set can hold. */
	if (sched_getaffinity(0, sizeof(set), &set))
		return CPU_SETSIZE;
	return CPU_COUNT(&set) - 1;
}

struct workers *workers_create(enum workers_kind kind,
			       void (*work)(void *owner, u32 slot), void *owner)
{
	static const u32 most[] = {
		[WORKERS_IN_TURN] = 1, [WORKERS_AT_ONCE] = WORKERS_MAX
	};
	struct workers *w = xzalloc(sizeof(*w));

	*w = (struct workers){
		.work = work,
		.owner = owner,
		.in_turn = kind == WORKERS_IN_TURN,
		.wanted = min(most[kind], other_processors()),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_work = PTHREAD_COND_INITIALIZER,
		.has_result = PTHREAD_COND_INITIALIZER,
	};
	w->nr_slots = w->wanted ? WORKERS_SLOTS : 1;
	return w;
}

void workers_free(struct workers *w)
{
	pthread_mutex_lock(&w->lock);
	w->ending = true;
	pthread_mutex_unlock(&w->lock);
	pthread_cond_broadcast(&w->has_work);
	while (w->nr_threads)
		pthread_join(w->threads[--w->nr_threads], NULL);
	free(w);
}

/* Do a job, or if none can begin wait for @change. The lock is held. */
static void work_or_wait(struct workers *w, pthread_cond_t *change)
{
	u32 slot = w->begun % w->nr_slots;

	if (w->begun == w->added || (w->in_turn && w->running)) {
		pthread_cond_wait(change, &w->lock);
		return;
	}
	w->begun++;
	w->running++;
	pthread_mutex_unlock(&w->lock);
	w->work(w->owner, slot);
	pthread_mutex_lock(&w->lock);
	w->running--;
	w->done[slot] = true;
	pthread_cond_signal(&w->has_result);
}

static void *serve(void *workers)
{
	struct workers *w = workers;

	pthread_mutex_lock(&w->lock);
	while (!w->ending)
		work_or_wait(w, &w->has_work);
	pthread_mutex_unlock(&w->lock);
	return NULL;
}

bool workers_full(const struct workers *w)
{
	return w->added - w->taken == w->nr_slots;
}

static void wake_threads(struct workers *w)
{
	for (; w->wanted; w->wanted--)
		w->nr_threads +=
			thread_start(&w->threads[w->nr_threads], serve, w);
	pthread_cond_broadcast(&w->has_work);
}

u32 workers_add(struct workers *w)
{
	u64 waiting;

	pthread_mutex_lock(&w->lock);
	w->done[w->added++ % w->nr_slots] = false;
	waiting = w->added - w->begun;
	pthread_mutex_unlock(&w->lock);
	/* To wake a thread costs a tenth of a job. */
	if (waiting >= WORKERS_SLOTS / 2)
		wake_threads(w);
	return w->added % w->nr_slots;
}

int workers_take(struct workers *w, bool wait)
{
	u32 slot = w->taken % w->nr_slots;
	bool done;

	if (w->taken == w->added)
		return -1;
	pthread_mutex_lock(&w->lock);
	while (wait && !w->done[slot])
		work_or_wait(w, &w->has_result);
	done = w->done[slot];
	pthread_mutex_unlock(&w->lock);
	w->taken += done;
	return done ? (int)slot : -1;
}
