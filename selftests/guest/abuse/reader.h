/* SPDX-License-Identifier: GPL-2.0 */
/* A reader of the user API that checks all it is given, and the cases. */
#ifndef READER_H
#define READER_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../lib/random.h"
#include "live/module.h"

#define DEVICE "/dev/" OPASNC_DEVICE
#define PAGE 4096

#define require(condition) require_at(condition, __FILE__, __LINE__, #condition)
#define refused(call, error) require((long)(call) == -1 && errno == (error))

static inline void require_at(bool holds, const char *file, int line,
			      const char *text)
{
	if (!holds)
		errx(1, "%s:%d: %s (errno %d)", file, line, text, errno);
}

/**
 * struct reader - one capture
 * @fd: the device
 * @args: as the module answered them
 * @ring: the mapping
 * @taken: the blocks of the last exchange
 * @held: their numbers, which the next exchange gives back
 * @nr_held: how many
 * @fence: of the last exchange
 * @records: how many have been read
 * @ended: the last have been
 */
struct reader {
	int fd;
	struct opasnc_start args;
	u8 *ring;
	struct opasnc_block *taken;
	u32 *held;
	u32 nr_held;
	u64 fence;
	u64 records;
	bool ended;
};

/* reader.c */
size_t reader_size(const struct reader *reader);
void reader_start(struct reader *reader, struct opasnc_start args);
void reader_exchange(struct reader *reader);
struct opasnc_counts reader_counts(const struct reader *reader);
void reader_await(const struct reader *reader, u64 packets);
void reader_close(struct reader *reader);
/* Stop it, read the rest, require that all is accounted for, and close it. */
void reader_finish(struct reader *reader);

/* machine.c */
extern struct module module;
extern u32 layout[OPASNC_NR_OFFSETS];
extern u64 seed;

/* Connect to the module that is loaded now, and tell it the layout. */
void find_module(void);
int load_module(void);
int unload_module(void);
int open_device(void);
/* The errno of a start on a new descriptor, or 0. */
int try_start(struct opasnc_start args);

/* The least ring, for all packets of both adapters, user queues included. */
struct opasnc_start all_packets(void);
/* The same for what send_datagram() sends, as it leaves hfi1_0. */
struct opasnc_start our_datagrams(void);
/* Over IPoIB: @len bytes, @text again and again. */
void send_datagram(const char *text, size_t len);

bool write_file(const char *path, const char *text);
void run_on_cpu(int cpu);
/* Start @fn in a child; wait_child() gives its status as a shell would. */
pid_t start_child(void (*fn)(void *data), void *data);
int wait_child(pid_t pid);

/* A case returns if it passes. main.c lists them. */
typedef void case_fn(u32 count);

case_fn case_arguments, case_filters, case_blocks, case_captures;
case_fn case_protection, case_mappings, case_pinned;
case_fn case_wakeups, case_stall, case_hotplug, case_churn, case_reload;
case_fn case_careless, case_layouts, case_stale;
case_fn case_stranger, case_passed, case_capabilities, case_lockdown;
case_fn case_cgroup, case_no_memory;

#endif /* READER_H */
