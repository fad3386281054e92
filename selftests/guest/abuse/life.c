// SPDX-License-Identifier: GPL-2.0
/* Captures, readers, CPUs and the module, coming and going. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>

#include "reader.h"

#define AT_ONCE 8
#define PATIENCE_MS 60000

static sem_t go;

/* Each burst fills a block, which is over a quarter of the least ring. */
static void *send_bursts(void *data)
{
	struct reader *reader = data;

	for (u32 i = 0; !sem_wait(&go) && !reader->ended; i++)
		for (int j = 0; j < 17; j++)
			send_datagram("x", 1900);
	usleep(50000);
	require(!ioctl(reader->fd, OPASNC_IOC_STOP));
	return NULL;
}

static void on_alarm(int number)
{
}

void case_wakeups(u32 count)
{
	struct pollfd waiter = { .events = POLLIN };
	struct pollfd dozer = { .events = POLLMSG };
	struct reader reader;
	pthread_t sender;

	reader_start(&reader, our_datagrams());
	waiter.fd = reader.fd;
	dozer.fd = reader.fd;
	signal(SIGALRM, on_alarm);
	ualarm(20000, 20000);
	refused(poll(&waiter, 1, PATIENCE_MS), EINTR);
	ualarm(0, 0);

	/* On one CPU, so that a burst goes to one block. */
	run_on_cpu(0);
	require(!pthread_create(&sender, NULL, send_bursts, &reader));
	run_on_cpu(1);
	for (u32 i = 1; i <= count; i++) {
		sem_post(&go);
		usleep(random_below(&seed, 8000));
		require(poll(&dozer, 1, PATIENCE_MS) == 1);
		require(dozer.revents == POLLMSG);
		require(poll(&waiter, 1, PATIENCE_MS) == 1);
		require(waiter.revents == POLLIN);
		reader_await(&reader, 17 * i);
		reader_exchange(&reader);
		require(reader.records == 17 * i);
		reader_exchange(&reader);
		require(!poll(&dozer, 1, 0));
	}
	reader.ended = true;
	sem_post(&go);
	require(poll(&waiter, 1, PATIENCE_MS) == 1 &&
		waiter.revents == POLLHUP);
	pthread_join(sender, NULL);
	reader_finish(&reader);
}

/* A reader that does not read loses the newest packets, and recovers. */
void case_stall(u32 count)
{
	struct opasnc_counts counts;
	struct reader reader;

	reader_start(&reader, our_datagrams());
	for (u32 i = 0; i < count; i++)
		send_datagram("x", 1900);
	reader_await(&reader, count);
	counts = reader_counts(&reader);
	require(counts.captured && counts.captured <= OPASNC_MIN_RING / 1900);
	require(counts.lost[0] == count - counts.captured);

	reader_exchange(&reader);
	reader_exchange(&reader);
	send_datagram("x", 1900);
	reader_await(&reader, count + 1);
	reader_finish(&reader);
	require(reader.records == counts.captured + 1);
}

static void set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 cpu);
	require(write_file(path, online ? "1" : "0"));
}

/* The CPU comes after the capture began, and goes with a block part filled. */
void case_hotplug(u32 count)
{
	int cpu = sysconf(_SC_NPROCESSORS_CONF) - 1;
	struct reader reader;
	u32 stranded = 0;

	set_online(cpu, false);
	reader_start(&reader, our_datagrams());
	for (u32 sent = 1; stranded < count; sent++) {
		require(sent < 20 * count);
		set_online(cpu, true);
		run_on_cpu(cpu);
		send_datagram("x", 100);
		reader_await(&reader, sent);
		run_on_cpu(0);
		set_online(cpu, false);
		reader_exchange(&reader);
		require(reader.records == sent);
		stranded += reader.taken->cpu == cpu;
	}
	set_online(cpu, true);
	reader_finish(&reader);
}

static struct opasnc_start any_capture(void)
{
	static const u32 flags[] = {
		0,
		OPASNC_F_HEADERS,
		OPASNC_F_USER,
		OPASNC_F_USER | OPASNC_F_HEADERS,
		OPASNC_F_USER | OPASNC_F_BACKLOG,
		OPASNC_F_USER | OPASNC_F_POLL_CPU,
	};
	struct opasnc_start args = random_below(&seed, 4) ? all_packets() :
							    our_datagrams();

	args.ring_bytes <<= random_below(&seed, 4);
	args.flags = flags[random_below(&seed, ARRAY_SIZE(flags))];
	if (!random_below(&seed, 3))
		args.snaplen = random_below(&seed, 300);
	return args;
}

static void read_a_while(struct reader *reader)
{
	for (u32 rounds = random_below(&seed, 4); rounds; rounds--) {
		usleep(random_below(&seed, 30000));
		reader_exchange(reader);
	}
}

static void read_forever(void *data)
{
	struct reader reader;

	reader_start(&reader, any_capture());
	for (;;)
		read_a_while(&reader);
}

/* Whatever it is doing: starting, reading or waiting. */
static void stop_and_kill(void)
{
	pid_t pid = start_child(read_forever, NULL);

	usleep(random_below(&seed, 200000));
	kill(pid, SIGSTOP);
	usleep(random_below(&seed, 20000));
	kill(pid, SIGKILL);
	require(wait_child(pid) == 128 + SIGKILL);
}

static void finish_inherited(void *reader)
{
	reader_finish(reader);
}

static u64 capture_once(void)
{
	struct reader reader;

	reader_start(&reader, any_capture());
	read_a_while(&reader);
	switch (random_below(&seed, 4)) {
	case 0:
		madvise(reader.ring, reader_size(&reader), MADV_DOFORK);
		require(!wait_child(start_child(finish_inherited, &reader)));
		fallthrough;
	case 1:
		reader_close(&reader);
		break;
	default:
		reader_finish(&reader);
	}
	return reader.records;
}

static void churn(void *count)
{
	u64 records = 0;

	for (u32 i = 0; i < *(u32 *)count; i++) {
		records += capture_once();
		if (i % 4 == 1)
			stop_and_kill();
	}
	printf("%u captures, %llu records\n", *(u32 *)count, records);
}

void case_churn(u32 count)
{
	pid_t pids[AT_ONCE];

	count = (count + AT_ONCE - 1) / AT_ONCE;
	for (int i = 0; i < AT_ONCE; i++)
		pids[i] = start_child(churn, &count);
	for (int i = 0; i < AT_ONCE; i++)
		require(!wait_child(pids[i]));
}

static void capture_and_close(void *data)
{
	struct reader reader;

	reader_start(&reader, any_capture());
	read_a_while(&reader);
	reader_close(&reader);
}

/* There the module ends the capture in a worker, after the close has returned. */
static void in_container(void *data)
{
	require(!unshare(CLONE_NEWPID));
	require(!wait_child(start_child(capture_and_close, NULL)));
}

/* The module goes straight after its last capture, with no grace period. */
void case_reload(u32 count)
{
	while (count--) {
		if (count % 2)
			capture_and_close(NULL);
		else
			require(!wait_child(start_child(in_container, NULL)));
		require(!unload_module());
		require(!load_module());
		find_module();
	}
}
