// SPDX-License-Identifier: GPL-2.0
/*
 * Each interval is a small report of its own. Its figures and findings are read
 * and then forgotten, so memory does not grow however long this runs.
 */
#include <stdlib.h>

#include "base/log.h"
#include "report/report.h"
#include "stream/batch.h"
#include "stream/ledger.h"
#include "watch/layout.h"
#include "watch/metrics.h"
#include "watch/replace.h"
#include "watch/display.h"
#include "watch/terminal.h"
#include "watch/watch.h"

/* A longer silence in a file becomes one interval. */
#define MAX_EMPTY 60
/* A file's intervals can come by the million, so what is dear is done less often. */
#define WRITE_NS NSEC_PER_SEC
#define FIRST_CREDIT BIT(22)
#define CREDIT_PER_PACKET 16
#define LEAST_COST 256

/**
 * struct watch - the sink
 * @sink: its operations
 * @config: what to make
 * @report: what counts
 * @ledger: has the ports' states
 * @interval: the latest that has ended
 * @period: the one that has not, so far
 * @due: when it ends, in a file
 * @credit: how many more of its entries the report may look at, in a file
 * @pending: packets have come in @period
 * @on_screen: --top is to have a @display
 * @display: the screen, from the first item on
 * @groups: the rows for a pipe
 * @metrics: the sums, or NULL
 * @written: when they were, by the monotonic clock
 * @unwritten: that failed
 * @status: what put() returns
 * @out: text on its way out
 */
struct watch {
	struct sink sink;
	struct watch_config config;
	struct sink *report;
	struct ledger ledger;
	struct interval interval;
	struct period period;
	u64 due;
	s64 credit;
	bool pending;
	bool on_screen;
	struct display *display;
	struct rows groups;
	struct metrics *metrics;
	s64 written;
	bool unwritten;
	int status;
	struct text out;
};

static void add_line(void *out, enum line_style style, const char *line)
{
	text_printf(out, "%s\n", line);
}

static int print_interval(struct watch *w)
{
	const struct canvas canvas = { .put = add_line, .arg = &w->out };

	rows_group(&w->groups, &w->interval, BY_ALL);
	if (w->config.json) {
		layout_json(&w->out, &w->interval, &w->groups);
	} else {
		layout_table(&canvas, &w->interval.overview, &w->groups,
			     BY_ALL);
		text_char(&w->out, '\n');
	}
	return text_print(&w->out);
}

/* A full disk does not end the watch, and is told of once. */
static void write_metrics(struct watch *w)
{
	bool written;

	metrics_text(&w->out, w->metrics, &w->interval.overview);
	written = replace_file(w->config.metrics, &w->out);
	if (!written && !w->unwritten)
		log_errno("cannot write %s", w->config.metrics);
	else if (written && w->unwritten)
		log_msg("%s has been written again", w->config.metrics);
	w->unwritten = !written;
	w->written = clock_ns(CLOCK_MONOTONIC);
	w->out.len = 0;
}

static u8 least_state(const struct ledger *ledger)
{
	const struct ledger_entry *entry = NULL;
	u8 least = 0;

	while ((entry = ledger_next(ledger, entry)))
		if (entry->state.port && entry->state.state.logical)
			least = min(entry->state.state.logical,
				    (u8)(least ?: UINT8_MAX));
	return least;
}

/* Nobody waits for a file's metrics, so those are judged once, as the report is. */
static void look(struct watch *w)
{
	if (w->config.live) {
		report_look(w->report);
	} else if (w->config.top) {
		w->credit += CREDIT_PER_PACKET;
		if (w->credit > 0)
			w->credit -= LEAST_COST + report_look(w->report);
	}
}

/* A file's first and last records may lie outside the time that was captured. */
static void narrow(struct period *period, struct period captured)
{
	period->from = min(max(captured.from, period->from), period->to);
	period->to = max(min(captured.to, period->to), period->from);
}

static void end_interval(struct watch *w, const struct crossed *crossed,
			 bool last)
{
	bool shown = !last || w->pending || !w->config.live;
	const struct results *results;

	if (w->config.live)
		report_watched_until(w->report, w->period.to);
	if (last)
		report_conclude(w->report);
	else
		look(w);
	results = report_so_far(w->report);
	if (last && !w->config.live)
		narrow(&w->period, results->traffic.period);
	interval_read(&w->interval, results, w->period, crossed);
	w->interval.overview.state = least_state(&w->ledger);
	if (w->metrics) {
		metrics_add(w->metrics, &w->interval);
		if (last || w->config.live ||
		    clock_ns(CLOCK_MONOTONIC) - w->written >= WRITE_NS)
			write_metrics(w);
	}
	if (w->config.top)
		interval_describe(&w->interval);
	if (w->display)
		display_show(w->display, &w->interval, last);
	else if (w->config.top && shown && !w->status)
		w->status = print_interval(w);
	if (!last)
		report_forget(w->report);
	w->period.from = w->period.to;
	w->pending = false;
}

/* End those of a file's intervals that lie before @time. */
static void catch_up(struct watch *w, u64 time)
{
	const u64 interval = w->config.interval;

	while (time >= w->due && w->due != UINT64_MAX) {
		u64 empty = (time - w->due) / interval;

		if (!w->pending && empty >= (w->display ? 1 : MAX_EMPTY))
			w->due += empty * interval;
		w->period.to = w->due;
		end_interval(w, NULL, false);
		w->due = time_after(w->due, interval);
	}
}

static noinline void put_event(struct watch *w, const struct item *item)
{
	catch_up(w, item->time);
	w->period.to = max(w->period.to, item->time);
	w->report->put(w->report, item);
	ledger_note(&w->ledger, item);
	if (item->kind != ITEM_TICK)
		return;
	if (w->config.live && item->ends_interval)
		end_interval(w, item->crossed, false);
	if (w->display)
		display_keys(w->display);
}

/* Not before the first item, so that what is said at the start stays readable. */
static noinline void open_display(struct watch *w)
{
	w->on_screen = false;
	w->display = display_open(w->config.live);
	w->status = w->display ? 0 : -1;
}

static inline void put_packets(struct watch *w, const struct item *item)
{
	w->period.to = max(w->period.to, item->packets.last_time);
	w->pending = true;
	w->credit += CREDIT_PER_PACKET * (s64)item->packets.count;
	w->report->put(w->report, item);
}

/* An interval may end in the midst of a run. */
static noinline void put_late_packets(struct watch *w, const struct item *item)
{
	struct batch_limit limit = BATCH_ALL;
	struct item rest = *item, head;

	while (rest.packets.count) {
		catch_up(w, rest.time);
		limit.until = w->due - (w->due != UINT64_MAX);
		if (batch_take(&rest, &limit, &head))
			put_packets(w, &head);
	}
}

static int watch_put(struct sink *sink, const struct item *item)
{
	struct watch *w = container_of(sink, struct watch, sink);

	if (unlikely(w->on_screen))
		open_display(w);
	if (unlikely(item->kind != ITEM_PACKETS))
		put_event(w, item);
	else if (unlikely(item->packets.last_time >= w->due))
		put_late_packets(w, item);
	else
		put_packets(w, item);
	return w->status;
}

static void watch_free(struct watch *w)
{
	if (w->display)
		display_close(w->display);
	w->report->close(w->report);
	metrics_free(w->metrics);
	ledger_free(&w->ledger);
	interval_free(&w->interval);
	free(w->groups.at);
	text_free(&w->out);
	free(w);
}

static int watch_close(struct sink *sink)
{
	struct watch *w = container_of(sink, struct watch, sink);
	int status;

	end_interval(w, NULL, true);
	status = w->unwritten ? -1 : min(w->status, 0);
	watch_free(w);
	return status;
}

bool watch_has_keys(const struct watch_config *config)
{
	return config->top && !config->json && terminal_is_fit();
}

/* Two names can only be compared once the file is there. */
static bool is_written(const char *path, const char *written)
{
	bool same = written && is_same_file(written, path);

	if (same)
		log_msg("-w and --metrics name the same file");
	return same;
}

bool watch_prepare(const struct watch_config *config,
		   const struct registry *registry, const char *written)
{
	const char *path = config->metrics;

	if (!may_replace(path, registry) || is_written(path, written))
		return false;
	if (replace_file(path, &(struct text){}))
		return !is_written(path, written);
	log_errno("cannot write %s", path);
	return false;
}

struct sink *watch_open(const struct watch_config *config,
			const struct knowledge *knowledge, u64 start)
{
	struct watch *w = xzalloc(sizeof(*w));

	w->sink = (struct sink){ watch_put, watch_close };
	w->config = *config;
	w->report = report_open_running(knowledge, config->top);
	w->period = (struct period){ start, start };
	w->due = config->live ? UINT64_MAX :
				time_after(start, config->interval);
	w->credit = FIRST_CREDIT;
	w->on_screen = watch_has_keys(config);
	if (config->metrics)
		w->metrics = metrics_create();
	return &w->sink;
}
