// SPDX-License-Identifier: GPL-2.0
/* An interval as one JSON object; Documentation/watch.rst lists its members. */
#include "base/json.h"
#include "watch/layout.h"

static void ways_members(struct text *out, const struct overview *overview,
			 const struct volume *ways)
{
	for (int way = 2; way--;) {
		json_begin_object(out, way ? "in" : "out");
		json_volume(out, ways[way]);
		json_real(out, "bits_per_second",
			  bit_rate(overview, ways[way].bytes), 0);
		json_end_object(out);
	}
}

static void text_member(struct text *out, const char *key, const char *text)
{
	if (*text)
		json_string(out, key, text);
}

static void number_member(struct text *out, const char *key, u64 number)
{
	if (number)
		json_number(out, key, number);
}

static void row_object(struct text *out, const struct overview *overview,
		       const struct row *row)
{
	json_begin_object(out, NULL);
	json_string(out, "service", row->service);
	number_member(out, "port", row->ip_port);
	number_member(out, "job", row->job);
	text_member(out, "command", row->command);
	text_member(out, "peer", row->peer);
	number_member(out, "lid", row->lid);
	ways_members(out, overview, row->ways);
	json_number(out, "operations", row->operations);
	json_number(out, "errors", row->errors);
	if (row->p99)
		json_seconds(out, "p99", row->p99);
	if (row->trouble != NO_TROUBLE)
		json_string(out, "trouble", finding_kind_name(row->trouble));
	json_end_object(out);
}

static void overview_members(struct text *out, const struct overview *o)
{
	const struct volume total[] = { overview_total(o, 0),
					overview_total(o, 1) };

	json_seconds(out, "time", erf_time_to_ns(o->period.to));
	json_seconds(out, "seconds",
		     erf_time_to_ns(o->period.to - o->period.from));
	text_member(out, "host", o->host);
	text_member(out, "adapter", o->adapter);
	if (o->state)
		json_string(out, "state", name_of(&port_state_names, o->state));
	ways_members(out, o, total);
	json_number(out, "lost", o->lost);
	json_bool(out, "filtered", o->filtered);
	if (!o->has_unseen) {
		json_string(out, "unseen", NULL);
		return;
	}
	json_begin_object(out, "unseen");
	ways_members(out, o, o->unseen);
	json_end_object(out);
}

void layout_json(struct text *out, const struct interval *interval,
		 const struct rows *rows)
{
	json_begin_line(out);
	overview_members(out, &interval->overview);
	json_begin_array(out, "rows");
	for (u32 i = 0; i < rows->count; i++)
		row_object(out, &interval->overview, &rows->at[i]);
	json_end_array(out);
	results_json_findings(out, interval->results);
	json_end_line(out);
}
