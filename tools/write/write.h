/* SPDX-License-Identifier: GPL-2.0 */
/* The files that packets end in: one, a rotation, or a flight recorder's. */
#ifndef WRITE_WRITE_H
#define WRITE_WRITE_H

#include "stream/stream.h"
#include "stream/tally.h"

struct file_format;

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
 * @copy: no packet is left out, so facts are written as they come
 * @unbounded: nothing keeps the capture from feeding on its own output
 * @registry: has the files that are being read, which must stay
 */
struct files_config {
	const char *pattern;
	const struct file_format *format;
	u64 size;
	u64 period;
	u64 keep;
	const char *command;
	u64 start;
	u64 duration;
	bool flush;
	bool live;
	bool copy;
	bool unbounded;
	struct registry *registry;
};

static inline bool files_rotate(const struct files_config *config)
{
	return config->size || config->period;
}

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
 * @single: write one file, with no number, and at the end if nothing fired
 */
struct recorder_config {
	u64 memory;
	struct extent before;
	struct extent after;
	u64 after_bytes;
	u64 triggers;
	const char *const *commands;
	bool single;
};

/* It fires on an ITEM_TRIGGER, unless it is still writing what followed the last. */
struct sink *recorder_open(const struct recorder_config *config,
			   const struct files_config *files,
			   struct tally *tally);

#endif /* WRITE_WRITE_H */
