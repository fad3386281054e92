// SPDX-License-Identifier: GPL-2.0
/*
 * scribble DEVICE JOBS MILLISECONDS: run JOBS jobs, one after the other. Each
 * opens a user context and writes nonsense to its own header queue until it is
 * killed, within MILLISECONDS.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue.h"

static uint64_t noise(void)
{
	return (uint64_t)mrand48() << 32 | (uint32_t)mrand48();
}

/* Mostly as the chip would, so that the reader follows it into the nonsense. */
static void scribble(uint64_t *queue, unsigned int entries, unsigned int words)
{
	for (uint64_t n = 0;; n++) {
		uint64_t *entry = queue + n % entries * words, rhf = noise();

		for (unsigned int i = 0; i < words - 1; i++)
			entry[i] = noise();
		if (lrand48() % 4)
			rhf &= ~(~0ULL << 48 | 0x7e0ULL << 16);
		rhf = (rhf & ~(0xfULL << 28)) | (n % 13 + 1) << 28;
		__atomic_store_n(&entry[words - 1], rhf, __ATOMIC_RELEASE);

		if (lrand48() % 512 == 0)
			queue[lrand48() % entries * words + words - 1] =
				noise();
		if (lrand48() % 4096 == 0)
			n += lrand48();
		if (n % 64 == 0)
			usleep(200);
	}
}

static void job(const char *device, int ready)
{
	struct queue queue = queue_open(device);

	if (write(ready, "", 1) != 1)
		err(1, "write");
	scribble(queue.words, queue.entries, queue.entry_words);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: scribble DEVICE JOBS MILLISECONDS");
	for (int seed = atoi(argv[2]); seed; seed--) {
		int ready[2];
		char byte;
		pid_t pid;

		srand48(seed);
		pid = pipe(ready) ? -1 : fork();
		if (!pid)
			job(argv[1], ready[1]);
		close(ready[1]);
		if (pid < 0 || read(ready[0], &byte, 1) != 1)
			errx(1, "a job did not start");
		close(ready[0]);
		usleep(lrand48() % (atoi(argv[3]) * 1000));
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	return 0;
}
