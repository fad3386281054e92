// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/json.h"
#include "report/operations.h"

#define SHOWN_OPERATIONS 8U
#define SHOWN_JOBS 4U
#define NAME_WIDTH 29

static void show_row(struct screen *screen, const struct operation_row *row)
{
	const struct operation_totals *totals = row_totals(row);
	const struct histogram *times = &totals->times;
	struct text *words = &screen->words;
	struct text protocol = {};

	if (*row->job)
		text_escaped(words, row->job, LUSTRE_JOB_LEN);
	else
		row->protocol->name(&protocol, words, row->operation);
	text_printf(screen->out, "    %-*.*s %7llu %6llu %7s %7s %7s %7s\n",
		    NAME_WIDTH, NAME_WIDTH, text_cstr(words), times->count,
		    totals->errors,
		    totals->bytes ? figure(totals->bytes, "B").text : "",
		    ns_figure(histogram_percentile(times, 50)).text,
		    ns_figure(histogram_percentile(times, 99)).text,
		    ns_figure(times->worst).text);
	text_free(&protocol);
	words->len = 0;
}

static void show_heading(struct screen *screen, const struct operation_row *row)
{
	const struct names *names = &screen->results->findings.knowledge->names;

	text_str(&screen->words, service_name(row->protocol->storage));
	if (*row->job)
		text_str(&screen->words, " jobs");
	else
		text_printf(&screen->words, " on %s",
			    host_label(names, row->server, row->time).text);
	text_str(screen->out, "  ");
	text_wrapped(screen->out, 2, &screen->words);
}

/* The first @room rows, with those of one server together. */
static void show_rows(struct screen *screen, const struct table *table,
		      u32 room)
{
	const struct operation_row **rows = operations_sorted(table);
	u32 count = min(table->count, room);

	for (u32 i = 0; i < count; i++) {
		const struct operation_row *first = rows[i];

		if (!first)
			continue;
		show_heading(screen, first);
		for (u32 j = i; j < count; j++) {
			if (!rows[j] || rows[j]->server != first->server ||
			    rows[j]->protocol != first->protocol)
				continue;
			show_row(screen, rows[j]);
			rows[j] = NULL;
		}
	}
	show_more(screen, table->count - count);
	free(rows);
}

void show_operations(struct screen *screen)
{
	const struct operations *all = &screen->results->operations;

	if (!all->servers.count)
		return;
	text_printf(screen->out, "\n%-*s %7s %6s %7s %7s %7s %7s\n",
		    NAME_WIDTH + 4, "Storage operations", "count", "errors",
		    "data", "median", "99%", "worst");
	show_rows(screen, &all->servers, SHOWN_OPERATIONS);
	show_rows(screen, &all->jobs, SHOWN_JOBS);
}

static void operation_members(struct text *out, const struct names *names,
			      const struct operation_row *row)
{
	struct text protocol = {}, operation = {};

	row->protocol->name(&protocol, &operation, row->operation);
	json_string(out, "protocol", text_cstr(&protocol));
	json_string(out, "operation", text_cstr(&operation));
	json_string(out, "server",
		    host_name(names, row->server, row->time) ?:
			    host_label(names, row->server, row->time).text);
	json_number(out, "server_lid", row->server);
	text_free(&protocol);
	text_free(&operation);
}

static void row_object(struct text *out, const struct names *names,
		       const struct operation_row *row)
{
	const struct operation_totals *totals = row_totals(row);
	const struct histogram *times = &totals->times;

	json_begin_object(out, NULL);
	if (*row->job)
		json_string(out, "job", row->job);
	else
		operation_members(out, names, row);
	json_bool(out, "served", row_is_served(row));
	json_number(out, "count", times->count);
	json_number(out, "errors", totals->errors);
	json_number(out, "bytes", totals->bytes);
	json_seconds(out, "median", histogram_percentile(times, 50));
	json_seconds(out, "p99", histogram_percentile(times, 99));
	json_seconds(out, "worst", times->worst);
	json_end_object(out);
}

static void rows_array(struct text *out, const struct results *results,
		       const char *key, const struct table *table)
{
	const struct operation_row **rows = operations_sorted(table);

	json_begin_array(out, key);
	for (u32 i = 0; i < table->count; i++)
		row_object(out, &results->findings.knowledge->names, rows[i]);
	json_end_array(out);
	free(rows);
}

void operations_json(struct text *out, const struct results *results)
{
	const struct operations *all = &results->operations;

	rows_array(out, results, "operations", &all->servers);
	json_number(out, "operations_left_out", all->left_out);
	rows_array(out, results, "lustre_jobs", &all->jobs);
	json_number(out, "lustre_jobs_left_out", all->jobs_left_out);
}
