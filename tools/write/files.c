// SPDX-License-Identifier: GPL-2.0
/* The sink behind -w: one file, or one after another by size and time. */
#include <stdlib.h>

#include "base/log.h"
#include "format/format.h"
#include "stream/batch.h"
#include "write/command.h"
#include "write/file_names.h"
#include "write/writer.h"

/**
 * struct files - the sink
 * @sink: its operations
 * @config: what the user asked for
 * @shared: what its writers share
 * @ledger: the ports, for the beginning of the next file
 * @writer: the open file, or NULL after a failure
 * @empty: it has nothing yet but provenance
 * @name: its name
 * @series: the files, if there is more than one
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
	const char *name;
	struct series series;
	u64 begin;
	u64 until;
	int status;
};

static bool feeds_itself(const struct files_config *files, const char *path)
{
	bool named = strcmp(path, "-");
	const char *name;

	if (!files->unbounded)
		return false;
	name = space_network(named ? path : "/dev/fd/1");
	if (!name)
		return false;
	log_msg("%s is on %s, so the capture could feed on its own output",
		path, name);
	log_msg("write to a local disk, or give --headers, -s, a filter, -c, or -C with -W");
	return true;
}

/* No file is removed for the sake of one that will be refused. */
static void open_file(struct files *f, u64 time)
{
	const struct files_config *config = &f->config;
	char *plain =
		file_names_expand(config->pattern, config->period, f->begin);

	if (!feeds_itself(config, plain)) {
		f->name = f->shared.series ?
				  series_next(&f->series, f->begin) :
				  intern(&config->registry->strings, plain);
		f->writer = writer_open(&f->shared, f->name, &f->ledger, time);
	}
	f->empty = true;
	if (!f->writer)
		f->status = -1;
	free(plain);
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
		command_on_file(&f->shared.commands, f->config.command,
				f->name);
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

	limit.overhead = f->config.format->overhead;
	while (rest.packets.count && !f->status) {
		limit.until = f->until;
		limit.bytes = room(f);
		/* A packet that is larger than a file gets one to itself. */
		if (writer_put_some(f->writer, &rest, limit, f->empty,
				    &f->status))
			f->empty = false;
		else
			rotate(f, rest.time);
	}
	f->shared.tally->unwritten += rest.packets.count;
}

/* Counts tell of what went before, so they stay in the file that has it. */
static bool needs_new_file(const struct files *f, const struct item *item)
{
	if (item->kind == ITEM_COUNTS)
		return false;
	if (item_is_fact(item))
		return item->kind == ITEM_OWNER && !f->empty &&
		       room(f) < WRITER_EVENT_SIZE;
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
		command_reap(&f->shared.commands);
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
	good = writers_finish(&f->shared) && f->status >= 0;
	series_close(&f->series);
	ledger_free(&f->ledger);
	free(f);
	return good ? 0 : -1;
}

bool files_check(const struct files_config *config)
{
	if (config->size || config->keep || !file_names_repeat(config))
		return true;
	log_msg("with -G, %s would overwrite its own earlier file",
		config->pattern);
	log_msg("put %%Y%%m%%d-%%H%%M%%S in the name, or ask for a ring with -W");
	return false;
}

static void open_series(struct files *f)
{
	const struct files_config *config = &f->config;

	f->series = (struct series){
		.files = config,
		.commands = &f->shared.commands,
		.timed = config->period,
		.numbered = config->size || file_names_repeat(config),
		.wrap = config->keep,
		.keep = config->keep,
	};
	f->shared.series = &f->series;
	series_open(&f->series);
}

struct sink *files_open(const struct files_config *config, struct tally *tally)
{
	struct files *f = xzalloc(sizeof(*f));

	f->sink = (struct sink){ files_put, files_close };
	f->config = *config;
	f->shared = (struct writer_config){
		.files = &f->config,
		.tally = tally,
		.slices = files_rotate(config),
	};
	if (f->shared.slices)
		open_series(f);
	f->begin = config->start;
	find_period(f, config->start);
	open_file(f, config->start);
	if (f->writer)
		return &f->sink;
	files_close(&f->sink);
	return NULL;
}
