/* SPDX-License-Identifier: GPL-2.0 */
/* The files that packets end in: one, a rotation, or a flight recorder's. */
#ifndef WRITE_WRITE_H
#define WRITE_WRITE_H

#include <signal.h>

#include "filter/filter.h"
#include "stream/stream.h"
#include "stream/tally.h"

struct format;

/**
 * struct files_config - what to write
 * @pattern: the name, as the user gave it; "-" is standard output
 * @format: its format
 * @size: the most bytes in one file, or 0
 * @period: the ERF time that one file covers, or 0
 * @keep: the most files to keep, earlier runs' included, or 0
 * @command: run on each finished file, or NULL
 * @start: when the stream begins
 * @duration: how long it lasts, or 0 if that is not known
 * @flush: write each packet at once
 * @live: the packets come from this node's adapters
 * @unbounded: nothing keeps the capture from feeding on its own output
 * @registry: has the files that are being read, which must stay
 */
struct files_config {
	const char *pattern;
	const struct format *format;
	u64 size;
	u64 period;
	u64 keep;
	const char *command;
	u64 start;
	u64 duration;
	bool flush;
	bool live;
	bool unbounded;
	struct registry *registry;
};

/* False, with a message, if a name would come round again and be lost. */
bool files_check(const struct files_config *config);
struct sink *files_open(const struct files_config *config, struct tally *tally);

/* A stretch of the stream: @packets if @by_count, else @time. */
struct extent {
	bool by_count;
	u64 packets;
	u64 time;
};

/**
 * struct recorder_config - what a flight recorder keeps, and when
 * @memory: bytes of history
 * @before: how much of it to write; a time of UINT64_MAX is all
 * @after: how much of what follows
 * @after_bytes: but no more than this, or 0
 * @triggers: stop after this many files, or 0
 * @commands: shell commands to run when it fires, up to a NULL; or NULL
 * @filter: fire on a packet that matches, or NULL
 * @port: fire when a port goes down or counts a fault
 * @signalled: fire when this is set, and clear it
 * @live: a live source, or NULL
 * @read_counts: gets its counts as of now
 * @single: write one file, with no number, and at the end if nothing fired
 */
struct recorder_config {
	u64 memory;
	struct extent before;
	struct extent after;
	u64 after_bytes;
	u64 triggers;
	const char *const *commands;
	const struct filter *filter;
	bool port;
	volatile sig_atomic_t *signalled;
	struct source *live;
	int (*read_counts)(struct source *live, const struct port *port,
			   struct counts *counts);
	bool single;
};

struct sink *recorder_open(const struct recorder_config *config,
			   const struct files_config *files,
			   struct tally *tally);

/* A stage that fires @recorder, which lies somewhere behind @next. */
struct sink *trigger_open(const struct recorder_config *config,
			  struct sink *recorder, struct sink *next);

#endif /* WRITE_WRITE_H */
