// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "track/operations.h"

#define MAX_SERVER_ROWS BIT(13)
#define MAX_JOB_ROWS BIT(11)

static void row_free(struct operation_row *row)
{
	histogram_free(&row->by_end[0].times);
	histogram_free(&row->by_end[1].times);
}

static bool forget_job(void *owner, void *entry)
{
	struct operations *all = owner;

	row_free(entry);
	all->jobs_left_out++;
	return true;
}

void operations_init(struct operations *all)
{
	*all = (struct operations){
		{ sizeof(struct operation_row), MAX_SERVER_ROWS },
		{ sizeof(struct operation_row), MAX_JOB_ROWS, forget_job, all },
	};
}

static void rows_free(struct table *table)
{
	for (u32 i = 0; i < table->count; i++)
		row_free(table_at(table, i));
	table_free(table);
}

void operations_free(struct operations *all)
{
	rows_free(&all->servers);
	rows_free(&all->jobs);
}

static void row_add(struct operation_row *row, const struct exchange *exchange,
		    bool failed)
{
	struct operation_totals *totals = &row->by_end[exchange->inbound];
	u64 ns = exchange_ns(exchange);

	histogram_add(&totals->times, ns);
	totals->ns += ns;
	totals->errors += failed;
	totals->bytes += exchange->io.bytes;
}

static void add_to_job(struct operations *all, const struct storage *storage,
		       const struct exchange *exchange, bool failed)
{
	const struct job_id *job = storage_job(storage, &exchange->request);
	struct operation_row *row;

	if (!job)
		return;
	row = table_get(&all->jobs, job->entry.key);
	if (!row->protocol) {
		row->protocol = exchange->protocol;
		memcpy(row->job, job->text, sizeof(row->job));
	}
	row_add(row, exchange, failed);
}

void operations_add(struct operations *all, const struct storage *storage,
		    const struct exchange *exchange, bool failed)
{
	const struct request *request = &exchange->request;
	const struct table_key key = {
		(uintptr_t)exchange->protocol,
		pair(request->lids.dest, request->operation),
	};
	struct operation_row *row;

	if (exchange->waits || exchange->repeats)
		return;
	add_to_job(all, storage, exchange, failed);
	row = table_get(&all->servers, key);
	if (!row) {
		all->left_out++;
		return;
	}
	if (!row->protocol) {
		row->protocol = exchange->protocol;
		row->operation = request->operation;
		row->server = request->lids.dest;
		row->time = exchange->asked.from;
	}
	row_add(row, exchange, failed);
}

static int longest_first(const void *a, const void *b)
{
	const struct operation_row *x = *(struct operation_row *const *)a;
	const struct operation_row *y = *(struct operation_row *const *)b;

	if (row_totals(x)->ns != row_totals(y)->ns)
		return row_totals(x)->ns < row_totals(y)->ns ? 1 : -1;
	return (x > y) - (x < y);
}

const struct operation_row **operations_sorted(const struct table *table)
{
	const struct operation_row **rows = xreallocarray(
		NULL, table->count + 1, sizeof(struct operation_row *));

	for (u32 i = 0; i < table->count; i++)
		rows[i] = table_at(table, i);
	qsort(rows, table->count, sizeof(struct operation_row *),
	      longest_first);
	return rows;
}
