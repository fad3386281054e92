// SPDX-License-Identifier: GPL-2.0
/*
 * usage: ring MODE SIZE COUNT [FILE]
 *
 * Time the module's tap and ring and the tool's merge and writer, natively, on
 * COUNT packets of SIZE bytes. Print nanoseconds for each packet. The MODEs:
 *
 *	drain		one producer, and a reader on another core
 *	interleave	the same, but the packets are two CPUs' in turn
 *	memcpy		no tap: copy the packets round as much memory as drain uses
 *	one, two	a producer's own time, alone and beside a second
 *	apart		the same for two producers that each have a ring
 *	merge-N		the reader's time, when N CPUs take turns at random
 *	poll-N		the poller's time, when N jobs' queues are all busy
 *
 * With FILE the reader writes there, and the time runs until it is on disk.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "../host/ring/shim/job.h"
#include "kmod/record.h"
#include "live/blocks.h"
#include "format/format.h"
#include "write/write.h"

#define RING_BYTES (64 << 20)
#define SOURCE_BYTES (1 << 20)
#define HEADER_LEN 28
#define BURST 16

struct capture {
	struct opasnc_ring ring;
	struct opasnc_adapter adapter;
	struct opasnc_tap tap;
	struct blocks blocks;
	struct sink *sink;
	u64 read;
	u64 last_time;
};

struct producer {
	struct capture *capture;
	int cpu;
	bool interleaved;
	u64 ns;
};

static u8 source[2 * SOURCE_BYTES];
static u64 size, count;

/* Move to the nth of the cores that the program was started on. */
static void pin(int nth)
{
	static cpu_set_t all;
	cpu_set_t one = {};

	if (!CPU_COUNT(&all))
		sched_getaffinity(0, sizeof(all), &all);
	for (int core = 0; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &all) && !nth--)
			CPU_SET(core, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		errx(1, "two cores are needed");
}

static const u8 *packet_at(u64 n)
{
	return source + n * size % SOURCE_BYTES;
}

static void deliver(struct capture *c, u64 n)
{
	const struct opasnc_span span[] = {
		{ source, HEADER_LEN },
		{ packet_at(n), size - HEADER_LEN - OPA_ICRC_LEN },
	};
	const struct opasnc_packet pkt = { 0, span, 2, SNC_INBOUND, size, size };

	opasnc_deliver(&c->adapter, &pkt);
}

static void capture_open(struct capture *c)
{
	const struct opasnc_start args = {};

	if (opasnc_ring_init(&c->ring, RING_BYTES) ||
	    opasnc_tap_init(&c->tap, &c->ring, NULL, &args, 0))
		errx(1, "out of memory");
	c->adapter.paths = alloc_percpu_gfp(struct opasnc_path_counts, 0);
	c->tap.adapter = &c->adapter;
	opasnc_tap_join(&c->tap);
	blocks_init(&c->blocks, c->ring.data, c->ring.block_size,
		    c->ring.nr_blocks);
}

static void give_back(struct capture *c)
{
	while (c->blocks.nr_done)
		opasnc_ring_give(&c->ring, c->blocks.done[--c->blocks.nr_done]);
}

static void read_round(struct capture *c)
{
	u64 fence;
	u32 taken = opasnc_ring_take(&c->ring, &fence);
	struct item item;

	for (u32 i = 0; i < taken; i++)
		blocks_add(&c->blocks, &c->ring.taken[i]);
	while (blocks_next(&c->blocks, fence, &item)) {
		if (item.time < c->last_time)
			errx(1, "packets are out of order");
		c->last_time = item.packets.last_time;
		c->read += item.packets.count;
		if (c->sink && c->sink->put(c->sink, &item))
			exit(1);
		if (c->blocks.nr_done > c->ring.nr_blocks / 16)
			give_back(c);
	}
	give_back(c);
}

static void read_all(struct capture *c, u64 packets)
{
	struct opasnc_counts counts;
	struct timespec until;

	while (c->read < packets) {
		clock_gettime(CLOCK_REALTIME, &until);
		until.tv_sec++;
		if (!opasnc_ring_ready(&c->ring))
			sem_timedwait(&c->ring.wait, &until);
		read_round(c);
		opasnc_tap_counts(&c->tap, &counts);
		if (counts.seen[SNC_INBOUND] != counts.captured)
			errx(1, "packets were lost");
	}
}

/* It waits where a link would lose packets, and the clock runs on. */
static void *produce(void *arg)
{
	struct producer *p = arg;
	struct capture *c = p->capture;

	pin(p->cpu);
	p->ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	for (u64 n = 0; n < count;) {
		while (READ_ONCE(c->ring.nr_free) < 8)
			usleep(50);
		shim_enter(p->cpu);
		do {
			if (p->interleaved) {
				shim_leave();
				shim_enter(n % 2);
			}
			deliver(c, n);
		} while (++n % BURST);
		shim_interrupts();
		shim_leave();
	}
	p->ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - p->ns;
	sem_post(&c->ring.wait);
	return NULL;
}

static void open_file(struct capture *c, const char *path)
{
	const struct files_config config = {
		.pattern = path,
		.format = format_named("erf"),
		.live = true,
		.registry = registry_create(),
	};
	const struct item port = { .kind = ITEM_PORT,
				   .time = opasnc_ring_now(&c->ring),
				   .port = port_get(config.registry, 0, 1, 0) };
	static struct tally tally;

	c->sink = files_open(&config, &tally);
	if (!c->sink || c->sink->put(c->sink, &port))
		exit(1);
}

static u64 drain(struct capture *c, bool interleaved, const char *path)
{
	struct producer p = { c, 0, interleaved };
	u64 began = clock_ns(CLOCK_MONOTONIC);
	pthread_t thread;

	if (path)
		open_file(c, path);
	pthread_create(&thread, NULL, produce, &p);
	read_all(c, count);
	pthread_join(thread, NULL);
	if (path && (c->sink->close(c->sink) || fsync(open(path, O_RDONLY))))
		err(1, "%s", path);
	return clock_ns(CLOCK_MONOTONIC) - began;
}

/* The reader is woken when a quarter of the ring is full, and gives that back. */
static u64 copy(u8 *buffer)
{
	u64 began = clock_ns(CLOCK_MONOTONIC);

	for (u64 n = 0; n < count; n++)
		memcpy(buffer + n * size % (RING_BYTES / 4), packet_at(n),
		       size);
	return clock_ns(CLOCK_MONOTONIC) - began;
}

static void *read_own(void *capture)
{
	read_all(capture, count);
	return NULL;
}

/* The first producer's time. The second is left out if it has no capture. */
static u64 side_by_side(struct capture *first, struct capture *second)
{
	struct producer p[] = { { first, 0 }, { second, 1 } };
	pthread_t threads[3];
	int n = 0;

	pthread_create(&threads[n++], NULL, produce, &p[0]);
	if (second)
		pthread_create(&threads[n++], NULL, produce, &p[1]);
	if (second && second != first)
		pthread_create(&threads[n++], NULL, read_own, second);
	read_all(first, second == first ? 2 * count : count);
	while (n--)
		pthread_join(threads[n], NULL);
	return p[0].ns;
}

static u64 merge(struct capture *c, int cpus)
{
	u64 ns = 0;

	for (u64 n = 0; n < count;) {
		for (; n < count && !opasnc_ring_ready(&c->ring); n++) {
			shim_enter(random() % cpus);
			deliver(c, n);
			shim_leave();
		}
		ns -= clock_ns(CLOCK_THREAD_CPUTIME_ID);
		read_round(c);
		ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
	}
	if (c->read != count)
		errx(1, "packets were lost");
	return ns;
}

/* The poller's time, without the reader's. */
static u64 poll_until_empty(struct capture *c, struct job *jobs, int nr_jobs)
{
	u64 ns = 0;
	u32 done;

	do {
		ns -= clock_ns(CLOCK_THREAD_CPUTIME_ID);
		do {
			done = 0;
			for (int i = 0; i < nr_jobs; i++)
				done += job_poll(&jobs[i]);
		} while (done && !opasnc_ring_ready(&c->ring));
		ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
		read_round(c);
	} while (done);
	return ns;
}

/* Between the passes that are timed, each queue gets half a lap of packets. */
static u64 poll_jobs(struct capture *c, int nr_jobs)
{
	struct job *jobs = calloc(nr_jobs, sizeof(*jobs));
	u64 ns = 0, sent = 0;

	for (int i = 0; i < nr_jobs; i++)
		job_open(&jobs[i], &c->tap);
	while (sent < count) {
		for (int i = 0; i < nr_jobs; i++)
			for (int n = 0; n < JOB_ENTRIES / 2 && sent < count;
			     n++, sent++)
				job_receive(&jobs[i], size);
		ns += poll_until_empty(c, jobs, nr_jobs);
	}
	if (c->read != count)
		errx(1, "packets were lost");
	return ns;
}

static u64 measure(const char *mode, const char *path)
{
	static struct capture c[2];
	int n;

	capture_open(&c[0]);
	capture_open(&c[1]);
	if (!strcmp(mode, "drain") || !strcmp(mode, "interleave")) {
		/* The thread that writes a file back would be pinned with it. */
		if (!path)
			pin(1);
		return drain(c, *mode == 'i', path);
	}
	if (!strcmp(mode, "memcpy"))
		return copy(c->ring.data);
	if (!strcmp(mode, "one"))
		return side_by_side(c, NULL);
	if (!strcmp(mode, "two"))
		return side_by_side(c, c);
	if (!strcmp(mode, "apart"))
		return side_by_side(c, c + 1);
	if (sscanf(mode, "poll-%d", &n) == 1)
		return poll_jobs(c, n);
	if (sscanf(mode, "merge-%d", &n) != 1)
		errx(2, "no mode %s", mode);
	return merge(c, n);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: ring MODE SIZE COUNT [FILE]");
	size = atol(argv[2]);
	count = round_up(atol(argv[3]), BURST);
	nr_cpu_ids = 64;
	memset(source, 0x5a, sizeof(source));
	printf("%f\n", (double)measure(argv[1], argv[4]) / count);
	return 0;
}
