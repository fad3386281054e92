// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder. Everything goes into its history; while a window is
 * open, into a file as well. So the windows of two triggers may overlap.
 */
#include <err.h>
#include <stdlib.h>

#include "batch.h"
#include "command.h"
#include "live/live.h"
#include "names.h"
#include "past.h"
#include "recorder.h"

/**
 * struct recorder - the sink
 * @sink: its face
 * @config: what to keep
 * @files: where
 * @shared: what its writers share
 * @history: the past
 * @time: of the latest item
 * @writer: the open window's file, or NULL
 * @name: the last file's name
 * @fired: the time of its trigger
 * @limit: what the window still takes
 * @number: of the last file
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
	u64 time;
	struct writer *writer;
	char *name;
	u64 fired;
	struct batch_limit limit;
	u64 number;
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
	const struct standing *standing = NULL;
	struct item item = { .kind = ITEM_COUNTS };

	while ((standing = ledger_next(&r->history.before, standing))) {
		item.port = standing->port;
		if (live_counts(r->config.live, item.port, &item.counts) ||
		    item.counts.tap.first_loss > end)
			continue;
		keep_loss_only(&item.counts);
		item.counts.final = true;
		writer_put(r->writer, &item);
	}
}

static void close_window(struct recorder *r, u64 end, bool whole)
{
	int status;

	if (r->config.live)
		put_latest_counts(r, end);
	status = writer_close(r->writer, whole);
	r->writer = NULL;
	set_status(r, status);
	if (r->files.command && status >= 0)
		command_on_file(r->files.command, r->name);
	if (r->nr_files == r->config.triggers)
		set_status(r, 1);
}

bool recorder_armed(struct sink *sink, u64 time)
{
	struct recorder *r = recorder_of(sink);

	if (r->writer && time > r->limit.until)
		close_window(r, r->limit.until, true);
	return !r->writer && !r->status;
}

/* Not even a later run overwrites what a trigger has caught. */
static void choose_name(struct recorder *r, u64 time)
{
	char *plain = names_expand(r->files.pattern, !r->config.single, time);

	free(r->name);
	r->name = plain;
	if (r->config.single)
		return;
	while (names_taken(r->name = names_number(plain, ++r->number)))
		free(r->name);
	free(plain);
}

static void put_note(struct recorder *r, u64 time, char *text)
{
	const struct item item = { .kind = ITEM_NOTE,
				   .time = time,
				   .note = text };

	if (!text)
		return;
	warnx("%s: %s", r->name, text);
	writer_put(r->writer, &item);
	free(text);
}

void recorder_fire(struct sink *sink, u64 time, const char *cause)
{
	struct recorder *r = recorder_of(sink);
	const struct extent *before = &r->config.before;
	struct past past;

	choose_name(r, time);
	if (r->config.command)
		command_in_shell(r->config.command, r->name);
	r->nr_files++;
	r->fired = time;
	r->limit = BATCH_ALL;

	past_find(&past, &r->history, before, time);
	r->writer = writer_open(&r->shared, r->name, &past.ledger, past.time);
	ledger_free(&past.ledger);
	if (!r->writer) {
		r->shared.tally->unwritten += past.packets;
		set_status(r, -1);
		return;
	}
	put_note(r, past.time,
		 past_shortfall(&past, &r->history, before, r->files.start,
				time));
	set_status(r, past_write(&past, &r->history, r->writer));
	if (cause)
		put_note(r, time, xasprintf("triggered by %s", cause));
	r->repeated += past.packets - min(past.packets, r->since);
	r->since = 0;
}

int recorder_follow(struct sink *sink)
{
	struct recorder *r = recorder_of(sink);
	const struct extent *after = &r->config.after;

	if (after->by_count)
		r->limit.count = after->packets;
	else
		r->limit.until = time_after(r->fired, after->time);
	if (r->writer && !r->limit.count)
		close_window(r, r->fired, true);
	return r->status;
}

static void put_packets(struct recorder *r, struct item rest)
{
	struct item head;

	if (r->writer && batch_take(&rest, &r->limit, &head)) {
		set_status(r, writer_put(r->writer, &head));
		r->limit.count -= head.packets.count;
		if (!r->limit.count)
			close_window(r, head.packets.last_time, true);
	}
	if (r->writer && rest.packets.count)
		close_window(r, r->limit.until, true);
	r->since += rest.packets.count;
}

static void put_event(struct recorder *r, struct item *item)
{
	/* Counts tell of what went before, so they go in even if it is over. */
	if (item->kind == ITEM_COUNTS)
		keep_loss_only(&item->counts);
	else
		recorder_armed(&r->sink, item->time);
	if (r->writer)
		set_status(r, writer_put(r->writer, item));
	if (item->kind == ITEM_TICK)
		command_reap();
}

static int recorder_put(struct sink *sink, const struct item *item)
{
	struct recorder *r = recorder_of(sink);
	struct item copy = *item;

	if (item->kind == ITEM_PACKETS)
		put_packets(r, copy);
	else
		put_event(r, &copy);
	history_add(&r->history, &copy);
	r->time = item->kind == ITEM_PACKETS ? item->packets.last_time :
					       item->time;
	return r->status;
}

static int recorder_close(struct sink *sink)
{
	struct recorder *r = recorder_of(sink);
	struct tally *tally = r->shared.tally;
	bool good;

	if (r->config.single && !r->nr_files)
		recorder_fire(sink, r->time, NULL);
	if (r->writer)
		close_window(r, r->time, false);
	if (!r->nr_files)
		warnx("the trigger never fired, so no file was written");
	tally->saved -= min(tally->saved, r->repeated);
	good = command_wait(NULL) && r->status >= 0;

	history_destroy(&r->history);
	free(r->name);
	free(r);
	return good ? 0 : -1;
}

struct sink *recorder_open(const struct recorder_config *config,
			   const struct files_config *files,
			   struct tally *tally)
{
	char *name =
		names_expand(files->pattern, !config->single, files->start);
	struct recorder *r = xzalloc(sizeof(*r));
	bool good = space_writable(name) &&
		    !history_init(&r->history, config->memory);

	free(name);
	if (!good) {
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
	return &r->sink;
}
