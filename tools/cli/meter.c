// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/meter.h"

#define PERIOD 0.45 /* seconds: every other tick */
#define ERASE "\r\033[K"

static double now(void)
{
	return (double)clock_ns(CLOCK_MONOTONIC_COARSE) / NSEC_PER_SEC;
}

static void erase(struct meter *m)
{
	if (m->shown)
		dprintf(STDERR_FILENO, ERASE);
	m->shown = false;
}

static ssize_t write_message(void *cookie, const char *data, size_t len)
{
	erase(cookie);
	return write(STDERR_FILENO, data, len);
}

bool meter_open(struct meter *m, const struct options *o)
{
	const cookie_io_functions_t io = { .write = write_message };

	/* Printed packets may reach the terminal through a pager too. */
	if (o->quiet || !isatty(STDERR_FILENO) || options_print(o) ||
	    o->watch.top)
		return false;
	m->real_stderr = stderr;
	stderr = fopencookie(m, "w", io) ?: stderr;
	setbuf(stderr, NULL);
	m->last_time = now();
	return true;
}

void meter_close(struct meter *m)
{
	erase(m);
	if (!m->real_stderr || stderr == m->real_stderr)
		return;
	fclose(stderr);
	stderr = m->real_stderr;
}

static void add_size(struct text *t, u64 bytes)
{
	const char *prefix = "kMGTPE";
	double size = bytes / 1e3;

	for (; size >= 1e3; prefix++)
		size /= 1e3;
	text_printf(t, "%.1f %cB", size, *prefix);
}

static void add_progress(struct text *t, struct progress progress)
{
	u64 size = progress.total, done = progress.done;

	add_size(t, done);
	text_str(t, " read");
	if (size)
		text_printf(t, " (%.0f%%)", 100.0 * min(done, size) / size);
}

static void draw(struct meter *m, struct text *t)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	struct winsize window = {};

	if (foreground > 0 && foreground != getpgrp())
		return;
	/* A line that wraps cannot be erased. */
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	dprintf(STDERR_FILENO, ERASE "%.*s", (window.ws_col ?: 80) - 1,
		text_cstr(t));
	m->shown = true;
}

void meter_update(struct meter *m, const struct options *o,
		  const struct source *source, const struct ledger *ledger,
		  const struct tally *tally)
{
	double elapsed = now() - m->last_time;
	struct text t = {};
	struct progress progress;
	struct counts sum;

	if (elapsed < PERIOD)
		return;
	text_printf(&t, "%llu packets, %.0f/s, ", tally->delivered,
		    (tally->delivered - m->last_packets) / elapsed);
	if (o->files.pattern) {
		add_size(&t, tally->bytes);
		text_str(&t, " written, ");
	}
	progress = source->progress(source);
	if (options_live(o)) {
		sum = ledger_sum(ledger);
		text_printf(&t, "buffer %llu%% full, %llu lost",
			    100 * progress.done / progress.total,
			    counts_lost(&sum));
	} else {
		add_progress(&t, progress);
	}
	draw(m, &t);
	text_free(&t);
	m->last_time += elapsed;
	m->last_packets = tally->delivered;
}
