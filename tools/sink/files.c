// SPDX-License-Identifier: GPL-2.0
/* The sink behind -w: one file, or one after another by size and time. */
#include <err.h>
#include <search.h>
#include <stdlib.h>

#include "batch.h"
#include "command.h"
#include "format.h"
#include "names.h"
#include "writer.h"

/**
 * struct files - the sink
 * @sink: its face
 * @config: what the user asked for
 * @shared: what its writers share
 * @ledger: the ports, for the beginning of the next file
 * @writer: the open file, or NULL after a failure
 * @empty: it has nothing yet but provenance
 * @name: its name
 * @numbered: names need a number to differ
 * @nr_files: how many have been opened
 * @used: a tree of the names in use
 * @kept: with a bound on the files, those names as a ring
 * @begin: the time at which the present period began
 * @until: the last time that belongs to it
 * @status: what put() returns
 */
struct files {
	struct sink sink;
	struct files_config config;
	struct writer_config shared;
	struct ledger ledger;
	struct writer *writer;
	bool empty;
	char *name;
	bool numbered;
	u64 nr_files;
	void *used;
	char **kept;
	u64 begin;
	u64 until;
	int status;
};

static void remove_oldest(struct files *f)
{
	char *name = f->kept[f->nr_files % f->config.keep];

	command_wait(name);
	names_remove(name);
	if (f->config.command)
		names_remove_compressed(name);
	tdelete(name, &f->used, compare_strings);
	free(name);
}

static char *next_name(struct files *f)
{
	const struct files_config *config = &f->config;
	char *plain = names_expand(config->pattern, config->period, f->begin);
	char *name = plain;

	/* Even a good pattern repeats when summer time ends. */
	if (f->numbered || tfind(plain, &f->used, compare_strings)) {
		name = names_number(plain, config->keep ?
						   f->nr_files % config->keep :
						   f->nr_files);
		free(plain);
	}
	return name;
}

static void open_file(struct files *f, u64 time)
{
	u64 keep = f->config.keep;

	if (keep && f->nr_files >= keep)
		remove_oldest(f);
	else if (keep)
		f->kept = xreallocarray(f->kept, f->nr_files + 1,
					sizeof(*f->kept));
	f->name = xtsearch(next_name(f), &f->used, compare_strings);
	if (keep)
		f->kept[f->nr_files % keep] = f->name;
	f->nr_files++;

	f->empty = true;
	f->writer = writer_open(&f->shared, f->name, &f->ledger, time);
	if (!f->writer)
		f->status = -1;
	else if (keep && f->config.command)
		names_remove_compressed(f->name); /* an earlier run's */
}

static void close_file(struct files *f, bool whole)
{
	int status;

	if (!f->writer)
		return;
	status = writer_close(f->writer, whole);
	f->writer = NULL;
	f->status = f->status ?: status;
	if (f->config.command && status >= 0)
		command_on_file(f->config.command, f->name);
}

/* Periods in which nothing happened, not even a tick, get no file. */
static void find_period(struct files *f, u64 time)
{
	u64 period = f->config.period;

	if (period && time > f->begin)
		f->begin += (time - f->begin) / period * period;
	f->until = period ? time_after(f->begin, period - 1) : UINT64_MAX;
}

static void rotate(struct files *f, u64 time)
{
	close_file(f, true);
	find_period(f, time);
	if (!f->status)
		open_file(f, time);
}

static u64 room(const struct files *f)
{
	u64 size = f->config.size ?: UINT64_MAX;

	return size - min(size, writer_size(f->writer));
}

static void put_packets(struct files *f, struct item rest)
{
	struct batch_limit limit = BATCH_ALL;
	struct item head;

	limit.overhead = f->config.format->overhead;
	while (rest.packets.count && !f->status) {
		limit.until = f->until;
		limit.bytes = room(f);
		/* A packet that is larger than a file gets one to itself. */
		if (f->empty)
			limit.bytes = max(
				limit.bytes,
				(u64)record_size(batch_first(&rest.packets)) +
					limit.overhead);
		if (batch_take(&rest, &limit, &head)) {
			f->status = writer_put(f->writer, &head);
			f->empty = false;
		} else {
			rotate(f, rest.time);
		}
	}
	f->shared.tally->unwritten += rest.packets.count;
}

/* Counts tell of what went before, so they stay in the file that has it. */
static bool needs_new_file(const struct files *f, const struct item *item)
{
	if (item->kind == ITEM_COUNTS)
		return false;
	return item->time > f->until || (item->kind != ITEM_TICK && !f->empty &&
					 room(f) < WRITER_EVENT_SIZE);
}

static int files_put(struct sink *sink, const struct item *item)
{
	struct files *f = container_of(sink, struct files, sink);

	if (item->kind == ITEM_PACKETS && f->shared.slices) {
		put_packets(f, *item);
		return f->status;
	}
	if (f->shared.slices && !f->status && needs_new_file(f, item))
		rotate(f, item->time);
	if (f->writer)
		f->status = writer_put(f->writer, item);
	if (likely(item->kind == ITEM_PACKETS))
		return f->status;

	if (item->kind == ITEM_TICK)
		command_reap();
	if (item->kind == ITEM_COUNTER || item->kind == ITEM_NOTE)
		f->empty = false;
	ledger_note(&f->ledger, item);
	return f->status;
}

static int files_close(struct sink *sink)
{
	struct files *f = container_of(sink, struct files, sink);
	bool good;

	close_file(f, false);
	good = command_wait(NULL) && f->status >= 0;
	tdestroy(f->used, free);
	ledger_free(&f->ledger);
	free(f->kept);
	free(f);
	return good ? 0 : -1;
}

bool files_check(const struct files_config *config)
{
	if (config->size || config->keep || !names_repeat(config))
		return true;
	warnx("with -G, %s would overwrite its own earlier file",
	      config->pattern);
	warnx("put %%Y%%m%%d-%%H%%M%%S in the name, or ask for a ring with -W");
	return false;
}

struct sink *files_open(const struct files_config *config, struct tally *tally)
{
	struct files *f = xzalloc(sizeof(*f));

	f->sink = (struct sink){ files_put, files_close };
	f->config = *config;
	f->shared = (struct writer_config){
		.files = &f->config,
		.tally = tally,
		.slices = config->size || config->period,
	};
	f->numbered = config->size || names_repeat(config);
	f->begin = config->start;
	find_period(f, config->start);
	open_file(f, config->start);
	if (f->writer)
		return &f->sink;
	files_close(&f->sink);
	return NULL;
}
