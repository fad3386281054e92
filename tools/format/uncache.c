// SPDX-License-Identifier: GPL-2.0
/*
 * Only clean pages can be dropped, and waiting for the disk would lose packets
 * in a burst that the cache could have taken. So a thread does the waiting.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/threads.h"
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

struct uncacher {
	int queue[2];
	atomic_int nr_jobs;
	bool tried;
	bool running;
};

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

static void *work(void *uncacher)
{
	struct uncacher *u = uncacher;
	struct job job;

	while (read(u->queue[0], &job, sizeof(job)) == sizeof(job)) {
		drop(&job);
		close(job.fd);
		u->nr_jobs--;
	}
	close(u->queue[0]);
	free(u);
	return NULL;
}

static bool start_thread(struct uncacher *u)
{
	pthread_t thread;

	return !pipe2(u->queue, O_CLOEXEC) && thread_start(&thread, work, u) &&
	       !pthread_detach(thread);
}

struct uncacher *uncacher_create(void)
{
	return xzalloc(sizeof(struct uncacher));
}

void uncacher_release(struct uncacher *u)
{
	if (u->running)
		close(u->queue[1]);
	else
		free(u);
}

bool uncache(struct uncacher *u, int fd, u64 start, u64 end)
{
	struct job job;

	if (!u->tried)
		u->running = start_thread(u);
	u->tried = true;
	if (!u->running || u->nr_jobs >= MAX_JOBS)
		return false;

	memset(&job, 0, sizeof(job));
	job.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	job.start = start;
	job.end = end;
	if (job.fd < 0)
		return false;
	u->nr_jobs++;
	return write(u->queue[1], &job, sizeof(job)) == sizeof(job);
}
