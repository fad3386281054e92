// SPDX-License-Identifier: GPL-2.0
/*
 * Only clean pages can be dropped, and waiting for the disk would lose packets
 * in a burst that the cache could have taken. So a thread does the waiting.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "format/uncache.h"

#define MAX_JOBS 64 /* each holds a descriptor */
#define WRITE_AND_WAIT                                         \
	(SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | \
	 SYNC_FILE_RANGE_WAIT_AFTER)

struct job {
	int fd;
	u64 start;
	u64 end;
};

static int queue[2];
static atomic_int nr_jobs;

static void drop(const struct job *job)
{
	/* A folio that lies across two jobs is dropped by the second. */
	u64 from = job->start - min(job->start, UNCACHE_STEP);

	/* In steps, since the program cannot exit in the middle of one. */
	for (u64 at = job->start; at < job->end; at += UNCACHE_STEP) {
		u64 len = min(UNCACHE_STEP, job->end - at);

		sync_file_range(job->fd, at, len, WRITE_AND_WAIT);
		posix_fadvise(job->fd, from, at + len - from,
			      POSIX_FADV_DONTNEED);
		from = at;
	}
}

static void *work(void *unused)
{
	struct job job;

	while (read(queue[0], &job, sizeof(job)) == sizeof(job)) {
		drop(&job);
		close(job.fd);
		nr_jobs--;
	}
	return NULL;
}

static bool start_thread(void)
{
	pthread_t thread;
	sigset_t all, old;
	int error;

	if (pipe2(queue, O_CLOEXEC))
		return false;
	/* Signals are meant to wake the thread that reads the ring. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&thread, NULL, work, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return !error && !pthread_detach(thread);
}

bool uncache(int fd, u64 start, u64 end)
{
	static bool tried, running;
	struct job job;

	if (!tried)
		running = start_thread();
	tried = true;
	if (!running || nr_jobs >= MAX_JOBS)
		return false;

	memset(&job, 0, sizeof(job));
	job.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	job.start = start;
	job.end = end;
	if (job.fd < 0)
		return false;
	nr_jobs++;
	return write(queue[1], &job, sizeof(job)) == sizeof(job);
}
