// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <stdlib.h>

#include "base/stop.h"
#include "watch/layout.h"
#include "watch/display.h"
#include "watch/terminal.h"

#define LONGEST_STAY ERF_SECOND /* of a file's interval */
#define WAIT_MS 50
#define RED 1

/**
 * struct display - what is on the screen
 * @overview: a copy, which a pause keeps
 * @groups: its rows in each grouping, so that a key can act at once
 * @grouping: the one that is shown
 * @order: of its rows
 * @y: the next line to be drawn
 * @live: it is not of a file
 * @filled: an interval has come
 * @paused: the next is not wanted
 * @skipped: it is wanted now
 * @ended: there is none
 * @quit: the user has had enough
 */
struct display {
	struct overview overview;
	struct rows groups[NR_GROUPINGS];
	enum grouping grouping;
	enum order order;
	int y;
	bool live;
	bool filled;
	bool paused;
	bool skipped;
	bool ended;
	bool quit;
};

static const char *const grouping_names[NR_GROUPINGS] = {
	[BY_ALL] = "all",
	[BY_JOB] = "job",
	[BY_PEER] = "peer",
	[BY_SERVICE] = "service",
	[BY_CONNECTION] = "connection",
};

static const char *const order_names[NR_ORDERS] = {
	[ORDER_TRAFFIC] = "traffic", [ORDER_IN] = "in",
	[ORDER_OUT] = "out",	     [ORDER_OPERATIONS] = "ops",
	[ORDER_LATENCY] = "latency", [ORDER_NAME] = "name",
};

static void draw_line(void *arg, enum line_style style, const char *line)
{
	static const attr_t attributes[] = {
		[LINE_TITLE] = A_BOLD,
		[LINE_HEADING] = A_REVERSE,
		[LINE_TROUBLE] = A_BOLD,
	};
	struct display *display = arg;

	mvaddnstr(display->y, 0, line, COLS);
	mvchgat(display->y++, 0, -1, attributes[style],
		style == LINE_TROUBLE && has_colors() ? RED : 0, NULL);
}

static void draw_keys(struct display *display)
{
	struct text t = {};

	text_printf(&t, "q quit  p %s  %ss sort: %s  g group: %s%s",
		    display->paused ? "go on" : "pause",
		    display->live ? "" : "n next  ",
		    order_names[display->order],
		    grouping_names[display->grouping],
		    display->ended  ? "  END OF FILE" :
		    display->paused ? "  PAUSED" :
				      "");
	display->y = LINES - 1;
	draw_line(display, LINE_HEADING, text_cstr(&t));
	text_free(&t);
}

static void draw(struct display *display)
{
	const struct canvas canvas = { COLS, max(LINES - 1, 1), draw_line,
				       display };
	struct rows *rows = &display->groups[display->grouping];

	erase();
	display->y = 0;
	rows_sort(rows, display->order);
	if (display->filled)
		layout_table(&canvas, &display->overview, rows,
			     display->grouping);
	else
		draw_line(display, LINE_PLAIN,
			  "Waiting for the first interval");
	draw_keys(display);
	refresh();
}

static void quit(struct display *display)
{
	display->quit = true;
	if (!display->ended)
		raise(SIGTERM);
}

static void take_key(struct display *display, int key)
{
	switch (key) {
	case 'q':
	case 'Q':
		quit(display);
		break;
	case 'p':
	case ' ':
		display->paused = !display->paused;
		break;
	case 'n':
		display->skipped = true;
		break;
	case 's':
		display->order = (display->order + 1) % NR_ORDERS;
		break;
	case 'g':
		display->grouping = (display->grouping + 1) % NR_GROUPINGS;
		break;
	case 'L' & 0x1f:
		clearok(curscr, true);
		break;
	default:
		break;
	}
}

/* A new size of the window comes as a key too. */
void display_keys(struct display *display)
{
	int key;

	while (!display->quit && (display->live || !display->skipped) &&
	       (key = getch()) != ERR) {
		take_key(display, key);
		display->skipped &= !display->ended;
		draw(display);
	}
}

static void stay(struct display *display, u64 span)
{
	s64 until = clock_ns(CLOCK_MONOTONIC) +
		    (s64)erf_time_to_ns(min(span, LONGEST_STAY));

	display->skipped = false;
	while (!display->quit && !display->skipped && !stop_level) {
		s64 ms = (until - clock_ns(CLOCK_MONOTONIC)) / 1000000;

		if (display->paused || display->ended)
			ms = WAIT_MS;
		if (ms <= 0 || !terminal_wait(ms < WAIT_MS ? (int)ms : WAIT_MS))
			break;
		display_keys(display);
	}
}

void display_show(struct display *display, const struct interval *interval,
		  bool last)
{
	const struct period period = interval->overview.period;

	if (display->quit || stop_level || (display->paused && display->live))
		return;
	display->overview = interval->overview;
	for (enum grouping by = 0; by < NR_GROUPINGS; by++)
		rows_group(&display->groups[by], interval, by);
	display->filled = true;
	display->ended = last && !display->live;
	draw(display);
	if (!display->live)
		stay(display, period.to - period.from);
}

struct display *display_open(bool live)
{
	struct display *display;

	if (!terminal_take())
		return NULL;
	if (has_colors() && start_color() == OK) {
		use_default_colors();
		init_pair(RED, COLOR_RED, -1);
	}
	display = xzalloc(sizeof(*display));
	display->live = live;
	draw(display);
	return display;
}

void display_close(struct display *display)
{
	terminal_give_back();
	for (enum grouping by = 0; by < NR_GROUPINGS; by++)
		free(display->groups[by].at);
	free(display);
}
