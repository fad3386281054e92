// SPDX-License-Identifier: GPL-2.0
#include "track/operations.h"

#define MAX_SERVER_ROWS BIT(13)
#define MAX_DETAILED_ROWS BIT(11)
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

static void rows_clear(struct table *table)
{
	for (u32 i = 0; i < table->count; i++)
		row_free(table_at(table, i));
	table_clear(table);
}

void operations_forget(struct operations *all)
{
	rows_clear(&all->servers);
	rows_clear(&all->jobs);
}

void operations_free(struct operations *all)
{
	operations_forget(all);
	table_free(&all->servers);
	table_free(&all->jobs);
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

static struct table_key key_of(const struct exchange *exchange, u64 detail)
{
	const struct request *request = &exchange->request;

	return (struct table_key){
		(uintptr_t)exchange->protocol ^ detail,
		pair(request->lids.dest, request->operation),
	};
}

static struct operation_row *add_to_server(struct operations *all,
					   struct table_key key,
					   const struct exchange *exchange,
					   bool failed)
{
	struct operation_row *row = table_get(&all->servers, key);

	if (!row) {
		all->left_out++;
		return NULL;
	}
	if (!row->protocol) {
		row->protocol = exchange->protocol;
		row->operation = exchange->request.operation;
		row->server = exchange->request.lids.dest;
		row->time = exchange->asked.from;
	}
	row_add(row, exchange, failed);
	return row;
}

static bool is_counted(const struct exchange *exchange)
{
	return !exchange->waits &&
	       !(exchange->repeats && exchange->protocol->storage);
}

void operations_add(struct operations *all, const struct storage *storage,
		    const struct exchange *exchange, bool failed)
{
	if (!is_counted(exchange))
		return;
	add_to_job(all, storage, exchange, failed);
	add_to_server(all, key_of(exchange, 0), exchange, failed);
}

void operations_add_for(struct operations *all, struct purpose purpose,
			const struct exchange *exchange, bool failed)
{
	u32 client = exchange->request.lids.source;
	struct table_key key = key_of(
		exchange, stir2(pair(client, purpose.job),
				(uintptr_t)purpose.service + purpose.port));
	struct operation_row *row;

	if (!is_counted(exchange))
		return;
	if (all->servers.count >= MAX_DETAILED_ROWS &&
	    !table_find(&all->servers, key)) {
		key = key_of(exchange, 0);
		purpose = (struct purpose){ purpose.service };
		client = 0;
	}
	row = add_to_server(all, key, exchange, failed);
	if (!row)
		return;
	row->client = client;
	row->purpose = purpose;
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
	return table_sorted(table, longest_first);
}
