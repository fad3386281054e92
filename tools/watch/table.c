// SPDX-License-Identifier: GPL-2.0
#include "report/columns.h"
#include "watch/layout.h"

#define PIPE_ROWS 40
#define PIPE_WIDTH 80
#define WHAT_WIDTH 22
#define PEER_WIDTH 8
#define FIGURES " %7s %7s %6s %7s  %s"
#define FIGURES_WIDTH 33 /* without the trouble */
#define CLOCK_WIDTH 8
#define MIN_FINDING_LINES 3

/**
 * struct sheet - a table that is being laid out
 * @canvas: where it goes
 * @overview: what it is of
 * @grouping: how its rows were made
 * @what: the width of the first column
 * @peer: and of the second
 * @room: lines that are left
 * @line: the one in hand
 */
struct sheet {
	const struct canvas *canvas;
	const struct overview *overview;
	enum grouping grouping;
	size_t what;
	size_t peer;
	unsigned int room;
	struct text line;
};

/* Cut what has been added since @start to @width, and mark the cut. */
static void cut(struct text *t, size_t start, size_t width)
{
	if (t->len <= start + width)
		return;
	t->len = start + width;
	t->data[t->len - 1] = '~';
}

static void end_cell(struct text *t, size_t start, size_t width)
{
	cut(t, start, width);
	text_printf(t, "%*s", (int)(start + width - t->len), "");
}

static void end_line(struct sheet *s, enum line_style style)
{
	struct text *t = &s->line;

	while (t->len && t->data[t->len - 1] == ' ')
		t->len--;
	if (s->canvas->width)
		cut(t, 0, s->canvas->width);
	if (s->room)
		s->canvas->put(s->canvas->arg, style, text_cstr(t));
	s->room -= !!s->room;
	t->len = 0;
}

static void add_clock(struct text *t, u64 time)
{
	size_t start = t->len;

	text_clock(t, erf_time_to_ns(time));
	t->len = start + CLOCK_WIDTH;
}

static void add_ports(struct text *t, const struct overview *o)
{
	text_escaped(t, o->host, sizeof(o->host));
	if (t->len)
		text_char(t, ' ');
	if (o->nr_ports > 1)
		text_printf(t, "%u ports", o->nr_ports);
	else
		text_escaped(t, o->adapter, sizeof(o->adapter));
	text_char(t, ' ');
	if (o->state)
		text_printf(t, " %s",
			    name_of(&port_state_names, o->state) ?: "unknown");
	if (o->speed)
		text_printf(t, " %s", figure((double)o->speed, "b/s").text);
}

static void put_title(struct sheet *s)
{
	const struct overview *o = s->overview;
	size_t width = s->canvas->width ?: PIPE_WIDTH;
	struct text right = {};

	text_printf(&right, "  in %s  out %s  lost %llu  ",
		    figure(bit_rate(o, overview_total(o, 1).bytes), "b/s").text,
		    figure(bit_rate(o, overview_total(o, 0).bytes), "b/s").text,
		    o->all_lost);
	add_clock(&right, o->period.to);
	add_ports(&s->line, o);
	width = max(width, right.len + 1) - right.len;
	end_cell(&s->line, 0,
		 s->canvas->width ? width : max(width, s->line.len));
	text_bytes(&s->line, right.data, right.len);
	text_free(&right);
	end_line(s, LINE_TITLE);
}

static void put_notice(struct sheet *s)
{
	const struct overview *o = s->overview;

	if (o->lost)
		text_printf(&s->line, "Not keeping up: %llu packet%s lost. %s",
			    o->lost, plural(o->lost),
			    o->has_unseen ? "The totals are the port's own." :
					    "The figures lack them.");
	else if (o->filtered)
		text_str(&s->line,
			 "Filtered: what goes unanswered cannot be told.");
	end_line(s, o->lost ? LINE_TROUBLE : LINE_PLAIN);
}

static void add_what(struct text *t, const struct row *row,
		     enum grouping grouping)
{
	text_str(t, row->service);
	if (row->ip_port)
		text_printf(t, " %u", row->ip_port);
	if (row->job)
		text_printf(t, "%sjob %u", *row->service ? ", " : "", row->job);
	else if (!*row->service)
		text_str(t, grouping == BY_JOB ? "no job" : "all");
	if (*row->command) {
		text_str(t, " (");
		text_escaped(t, row->command, sizeof(row->command));
		text_char(t, ')');
	}
}

static void add_peer(struct text *t, const struct row *row)
{
	text_escaped(t, row->peer, sizeof(row->peer));
	if (row->qp)
		text_printf(t, " qp %#x", row->qp);
}

static const char *trouble_of(const struct row *row)
{
	return row->trouble == NO_TROUBLE ? "" :
					    finding_kind_name(row->trouble);
}

/* The first two columns take what they need, and give way in a narrow window. */
static void fit_columns(struct sheet *s, const struct rows *rows, u32 count)
{
	size_t others = 1 + FIGURES_WIDTH + strlen("TROUBLE");
	struct text t = {};

	for (u32 i = 0; i < count; i++) {
		const struct row *row = &rows->at[i];

		t.len = 0;
		add_what(&t, row, s->grouping);
		s->what = max(s->what, t.len);
		t.len = 0;
		add_peer(&t, row);
		s->peer = max(s->peer, t.len);
		others = max(others,
			     1 + FIGURES_WIDTH + strlen(trouble_of(row)));
	}
	text_free(&t);
	while (s->canvas->width &&
	       s->what + s->peer + others > s->canvas->width &&
	       s->peer > PEER_WIDTH / 2) {
		if (s->what > s->peer + PEER_WIDTH / 2)
			s->what--;
		else
			s->peer--;
	}
}

/* A count has no unit, and no fraction but in decimals. */
static struct figure rate_cell(double value)
{
	struct figure cell = {};

	if (value >= 999.5)
		return figure(value, "");
	snprintf(cell.text, sizeof(cell.text),
		 value && value < 0.9995 ? "%.2f" : "%.3g", value);
	return cell;
}

static void put_row(struct sheet *s, const struct row *row, const char *what)
{
	const struct overview *o = s->overview;
	double operations = per_second(o, (double)row->operations);
	struct text *t = &s->line;

	if (what) {
		text_str(t, what);
	} else {
		add_what(t, row, s->grouping);
		end_cell(t, 0, s->what);
		text_char(t, ' ');
		add_peer(t, row);
	}
	end_cell(t, 0, s->what + 1 + s->peer);
	text_printf(t, FIGURES, rate_cell(bit_rate(o, row->ways[1].bytes)).text,
		    rate_cell(bit_rate(o, row->ways[0].bytes)).text,
		    row->operations ? rate_cell(operations).text : "",
		    row->p99 ? ns_figure(row->p99).text : "", trouble_of(row));
	end_line(s, row->trouble == NO_TROUBLE ? LINE_PLAIN : LINE_TROUBLE);
}

static void put_unseen(struct sheet *s)
{
	const struct overview *o = s->overview;
	const struct row row = { .ways = { o->unseen[0], o->unseen[1] },
				 .trouble = NO_TROUBLE };

	if (o->has_unseen) {
		put_row(s, &row,
			o->filtered		  ? "filtered out or unseen" :
			o->lost || o->lost_before ? "lost or unseen" :
						    "unseen (port counters)");
		return;
	}
	text_printf(&s->line, "%-*s" FIGURES, (int)(s->what + 1 + s->peer),
		    "unseen (not recorded)", "?", "?", "", "", "");
	end_line(s, LINE_PLAIN);
}

static void put_rows(struct sheet *s, const struct rows *rows, u32 most)
{
	u32 count = rows->count > most ? most - 1 : rows->count;

	fit_columns(s, rows, count);
	text_printf(&s->line, "%-*s %-*s" FIGURES, (int)s->what, "WHAT",
		    (int)s->peer, "PEER", "IN b/s", "OUT b/s", "OPS/s", "99%",
		    "TROUBLE");
	end_line(s, LINE_HEADING);
	for (u32 i = 0; i < count; i++)
		put_row(s, &rows->at[i], NULL);
	if (count < rows->count) {
		const struct row rest = rows_rest(rows, count);
		char what[32];

		snprintf(what, sizeof(what), "%u more", rows->count - count);
		put_row(s, &rest, what);
	}
	put_unseen(s);
}

static void put_finding(struct sheet *s, const struct recent *recent)
{
	struct text *t = &s->line;
	struct text words = {};
	const char *rest;

	add_clock(t, recent->time);
	text_printf(t, " %s", finding_kind_name(recent->kind));
	if (recent->count > 1)
		text_printf(t, " x%llu", recent->count);
	text_str(t, "  ");
	text_escaped(&words, recent->text, sizeof(recent->text));
	rest = text_cstr(&words);
	while (s->room > 1 && t->len < s->canvas->width &&
	       t->len + strlen(rest) > s->canvas->width) {
		const char *end =
			memrchr(rest, ' ', s->canvas->width - t->len + 1);

		if (!end)
			break;
		text_bytes(t, rest, end - rest);
		end_line(s, LINE_PLAIN);
		text_printf(t, "%*s", CLOCK_WIDTH + 1, "");
		rest = end + 1;
	}
	text_str(t, rest);
	end_line(s, LINE_PLAIN);
	text_free(&words);
}

/* A pipe gets each finding once. A window has the latest for as long as they fit. */
static void put_findings(struct sheet *s)
{
	const struct overview *o = s->overview;

	for (unsigned int i = 0; i < o->nr_recent; i++) {
		if (!s->canvas->height && o->recent[i].noticed != o->period.to)
			break;
		if (!i)
			end_line(s, LINE_PLAIN);
		put_finding(s, &o->recent[i]);
	}
	if (o->nr_unlisted) {
		text_printf(&s->line, "and %u more, which --json lists",
			    o->nr_unlisted);
		end_line(s, LINE_PLAIN);
	}
}

static u32 room_for_rows(const struct sheet *s)
{
	u32 others = 2; /* the heading, and what is unseen */

	if (!s->canvas->height)
		return PIPE_ROWS;
	if (s->overview->nr_recent)
		others += max(s->room / 3, (u32)MIN_FINDING_LINES);
	return max(s->room, others + 1) - others;
}

void layout_table(const struct canvas *canvas, const struct overview *overview,
		  const struct rows *rows, enum grouping grouping)
{
	struct sheet s = {
		canvas,	    overview,	grouping,
		WHAT_WIDTH, PEER_WIDTH, canvas->height ?: UINT32_MAX
	};

	put_title(&s);
	put_notice(&s);
	put_rows(&s, rows, room_for_rows(&s));
	put_findings(&s);
	text_free(&s.line);
}
