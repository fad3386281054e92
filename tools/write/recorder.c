// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder. Everything goes into its history; while a window is
 * open, into a file as well. So the windows of two triggers may overlap.
 */
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "format/format.h"
#include "stream/batch.h"
#include "write/command.h"
#include "write/file_names.h"
#include "write/pretrigger.h"

/* By default a run keeps this many of its first files, and of its latest. */
#define KEEP_AT_EACH_END 10

/**
 * struct recorder - the sink
 * @sink: its operations
 * @config: what to keep
 * @files: where
 * @shared: what its writers share
 * @history: the latest items
 * @latest: live: each port's struct counts, however early they came
 * @time: of the latest item
 * @writer: the open window's file, or NULL
 * @name: the last file's name
 * @fired: the time of its trigger
 * @firing: that trigger's ITEM_TRIGGER_END is yet to come
 * @limit: what the window still takes
 * @series: the files, unless there is a single one
 * @nr_files: how many there have been
 * @since: how many packets have come since the last one ended
 * @repeated: how many have been written more than once
 * @status: what put() returns
 */
struct recorder {
	struct sink sink;
	struct recorder_config config;
	struct files_config files;
	struct writer_config shared;
	struct history history;
	struct per_port latest;
	u64 time;
	struct writer *writer;
	const char *name;
	u64 fired;
	bool firing;
	struct batch_limit limit;
	struct series series;
	u64 nr_files;
	u64 since;
	u64 repeated;
	int status;
};

static struct recorder *recorder_of(struct sink *sink)
{
	return container_of(sink, struct recorder, sink);
}

static void set_status(struct recorder *r, int status)
{
	r->status = status_worse(r->status, status);
}

/* What filters left out over the whole capture says nothing of a window. */
static void keep_loss_only(struct counts *counts)
{
	counts->tap.filtered = 0;
	counts->discarded = 0;
}

/* The stream may not have told yet of loss that lies in the window. */
static void put_latest_counts(struct recorder *r, u64 end)
{
	const struct ledger_entry *entry = NULL;
	struct item item = { .kind = ITEM_COUNTS };

	while ((entry = ledger_next(&r->history.before, entry))) {
		item.port = entry->port;
		item.counts = *per_port(&r->latest, item.port, struct counts);
		if (item.counts.tap.first_loss > end)
			continue;
		keep_loss_only(&item.counts);
		item.counts.final = true;
		writer_put(r->writer, &item);
	}
}

static void close_window(struct recorder *r, u64 end, bool whole)
{
	int status;

	if (r->files.live)
		put_latest_counts(r, end);
	status = writer_close(r->writer, whole);
	r->writer = NULL;
	set_status(r, status);
	if (r->files.command && status >= 0)
		command_on_file(&r->shared.commands, r->files.command, r->name);
	if (r->nr_files != r->config.triggers)
		return;
	if (!r->config.single && !r->status)
		log_msg("stopping after %llu file%s, as --triggers asks",
			r->nr_files, plural(r->nr_files));
	set_status(r, 1);
}

static void close_if_over(struct recorder *r, u64 time)
{
	if (r->writer && time > r->limit.until)
		close_window(r, r->limit.until, true);
}

static void put_note(struct recorder *r, u64 time, char *text)
{
	const struct item item = { .kind = ITEM_NOTE,
				   .time = time,
				   .note = text };

	if (!text)
		return;
	log_msg("%s: %s", r->name, text);
	writer_put(r->writer, &item);
	free(text);
}

/* Open a window, and write the history into it. */
static void fire(struct recorder *r, u64 time, const char *cause,
		 bool run_commands)
{
	const struct extent *before = &r->config.before;
	const char *const *command = run_commands ? r->config.commands : NULL;
	struct pretrigger pre;

	if (!r->config.single)
		r->name = series_next(&r->series, time);
	for (; command && *command; command++)
		command_in_shell(&r->shared.commands, *command, r->name);
	r->nr_files++;
	r->fired = time;
	r->limit = BATCH_ALL;

	pretrigger_find(&pre, &r->history, before, time, &r->shared.facts);
	r->writer = writer_open(&r->shared, r->name, &pre.ledger, pre.time);
	ledger_free(&pre.ledger);
	if (!r->writer) {
		r->shared.tally->unwritten += pre.packets;
		set_status(r, -1);
		return;
	}
	put_note(r, pre.time,
		 pretrigger_shortfall(&pre, &r->history, before, r->files.start,
				      time));
	set_status(r, pretrigger_write(&pre, &r->history, r->writer));
	if (cause)
		put_note(r, time, xasprintf("triggered by %s", cause));
	r->repeated += pre.packets - min(pre.packets, r->since);
	r->since = 0;
}

/* The trigger itself is in the file, so --after begins to count. */
static void follow_trigger(struct recorder *r)
{
	const struct extent *after = &r->config.after;

	r->limit.bytes = r->config.after_bytes ?: UINT64_MAX;
	r->limit.overhead = r->files.format->overhead;
	if (after->by_count)
		r->limit.count = after->packets;
	else
		r->limit.until = time_after(r->fired, after->time);
	if (r->writer && !r->limit.count)
		close_window(r, r->fired, true);
}

/* The packet at @time is too late for the window, or too much. */
static void close_before(struct recorder *r, u64 time)
{
	if (time <= r->limit.until)
		put_note(
			r, time,
			xasprintf(
				"ends %.3f s after the trigger, at %llu MiB; --after sets no such limit",
				time_seconds(time - r->fired),
				r->config.after_bytes >> 20));
	close_window(r, min(time, r->limit.until), true);
}

static void put_packets(struct recorder *r, const struct item *item)
{
	struct item rest, head;

	memcpy(&rest, item, offsetof(struct item, packets));
	rest.packets = item->packets;

	if (r->writer && batch_take(&rest, &r->limit, &head)) {
		set_status(r, writer_put(r->writer, &head));
		r->limit.count -= head.packets.count;
		r->limit.bytes -= head.packets.size +
				  head.packets.count * r->limit.overhead;
		if (!r->limit.count)
			close_window(r, head.packets.last_time, true);
	}
	if (r->writer && rest.packets.count)
		close_before(r, rest.time);
	r->since += rest.packets.count;
}

static noinline void put_event(struct recorder *r, const struct item *event)
{
	struct item item = *event;

	/* Counts tell of what went before, so they go in even if it is over. */
	if (item.kind == ITEM_COUNTS) {
		keep_loss_only(&item.counts);
		*per_port(&r->latest, item.port, struct counts) = item.counts;
	} else {
		close_if_over(r, item.time);
	}
	if (r->writer)
		set_status(r, writer_put(r->writer, &item));
	if (item.kind == ITEM_TICK)
		command_reap(&r->shared.commands);
	history_add(&r->history, &item);
	r->time = item.time;
}

static void put_trigger(struct recorder *r, const struct item *item)
{
	close_if_over(r, item->time);
	r->firing = !r->writer && !r->status;
	if (r->firing)
		fire(r, item->time, item->trigger.cause,
		     item->trigger.run_commands);
}

static int recorder_put(struct sink *sink, const struct item *item)
{
	struct recorder *r = recorder_of(sink);

	switch (item->kind) {
	case ITEM_PACKETS:
		put_packets(r, item);
		history_add(&r->history, item);
		r->time = item->packets.last_time;
		break;
	case ITEM_TRIGGER:
		put_trigger(r, item);
		break;
	case ITEM_TRIGGER_END:
		if (r->firing)
			follow_trigger(r);
		r->firing = false;
		break;
	case ITEM_EARLY_COUNTS:
		*per_port(&r->latest, item->port, struct counts) = item->counts;
		break;
	default:
		put_event(r, item);
	}
	return r->status;
}

static int recorder_close(struct sink *sink)
{
	struct recorder *r = recorder_of(sink);
	struct tally *tally = r->shared.tally;
	bool good;

	if (r->config.single && !r->nr_files)
		fire(r, r->time, NULL, false);
	if (r->writer)
		close_window(r, r->time, false);
	if (!r->nr_files)
		log_msg("the trigger never fired, so no file was written");
	tally->saved -= min(tally->saved, r->repeated);
	good = writers_finish(&r->shared) && r->status >= 0;

	free(r->latest.slots);
	history_destroy(&r->history);
	series_close(&r->series);
	free(r);
	return good ? 0 : -1;
}

/*
 * A storm must erase neither its own beginning, nor what led to a reboot just
 * before it. Earlier runs' files are touched only under -W.
 */
static void open_series(struct recorder *r)
{
	struct series *s = &r->series;
	u64 keep = r->files.keep;

	*s = (struct series){
		.files = &r->files,
		.commands = &r->shared.commands,
		.timed = true,
		.numbered = true,
		.number = 1,
		.wrap = max(keep, FILE_NAMES_NR_NUMBERS),
		.verbose = true,
	};
	if (keep) {
		s->keep = keep;
		s->keep_earlier = keep / 3;
		s->keep_first = keep / 3 + (keep % 3 == 2);
	} else if (!r->config.triggers) {
		s->keep = 2ULL * KEEP_AT_EACH_END;
		s->keep_first = KEEP_AT_EACH_END;
	}
	r->shared.series = s;
	r->shared.shrink = true;
	series_open(s);
}

struct sink *recorder_open(const struct recorder_config *config,
			   const struct files_config *files,
			   struct tally *tally)
{
	char *name = file_names_expand(files->pattern, !config->single,
				       files->start);
	struct recorder *r = xzalloc(sizeof(*r));

	r->name = intern(&files->registry->strings, name);
	free(name);
	if (!space_writable(r->name, config->single) ||
	    history_init(&r->history, config->memory, files->registry)) {
		free(r);
		return NULL;
	}
	r->sink = (struct sink){ recorder_put, recorder_close };
	r->config = *config;
	r->files = *files;
	r->shared = (struct writer_config){
		.files = &r->files,
		.tally = tally,
		.slices = true,
	};
	if (!config->single)
		open_series(r);
	return &r->sink;
}
