// SPDX-License-Identifier: GPL-2.0
/* The report's conversations and operations, as rows. */
#include "watch/group.h"

struct row *rows_add(struct rows *rows)
{
	if (rows->count == rows->room) {
		rows->room = rows->room ? 2 * rows->room : 16;
		rows->at =
			xreallocarray(rows->at, rows->room, sizeof(*rows->at));
	}
	rows->at[rows->count] =
		(struct row){ .service = "", .trouble = NO_TROUBLE };
	return &rows->at[rows->count++];
}

static struct row *add_row(struct interval *interval,
			   const struct purpose *purpose, u32 lid)
{
	struct row *row = rows_add(&interval->rows);
	struct text t = {};

	if (lid)
		text_host(&t, findings_names(&interval->results->findings), lid,
			  interval->overview.period.to);
	row->service = purpose->service;
	row->ip_port = purpose->port;
	row->job = purpose->job;
	row->lid = lid;
	copy_text(row->peer, text_cstr(&t));
	text_free(&t);
	return row;
}

/* A directed route has the permissive LID, which is nobody's. */
static u32 real_lid(u32 lid)
{
	return lid == 0xffff || lid == 0xffffff ? 0 : lid;
}

static void add_traffic(void *arg, const struct traffic_part *part)
{
	const struct conversation *c = part->conversation;
	struct interval *interval = arg;
	struct row *row = add_row(interval, &part->purpose,
				  real_lid(part->inbound ? c->lids.source :
							   c->lids.dest));

	copy_text(row->command, part->command);
	row->qp = c->qp;
	row->ways[part->inbound] = part->volume;
	row->trouble = recent_trouble(&interval->overview, row);
}

/* Damaged packets are in no conversation, nor are those that found no room. */
static void add_remainder(struct interval *interval)
{
	struct rows *rows = &interval->rows;
	struct row rest = rows_rest(rows, 0);

	for (int way = 0; way < 2; way++) {
		const struct volume *all = &interval->overview.seen[way];

		rest.ways[way].packets = all->packets - rest.ways[way].packets;
		rest.ways[way].bytes = all->bytes - rest.ways[way].bytes;
	}
	rest.trouble = NO_TROUBLE;
	if (rest.ways[0].packets || rest.ways[1].packets)
		*rows_add(rows) = rest;
}

static void add_operations(struct interval *interval,
			   const struct operation_row *timed)
{
	struct row *row =
		add_row(interval, &timed->purpose,
			row_is_served(timed) ? timed->client : timed->server);

	row->operations = row_totals(timed)->times.count;
	row->errors = row_totals(timed)->errors;
	row->timed = timed;
	row->trouble = recent_trouble(&interval->overview, row);
}

void rows_read(struct interval *interval)
{
	const struct table *operations = &interval->results->operations.servers;

	interval->rows.count = 0;
	traffic_parts(&interval->results->traffic, add_traffic, interval);
	add_remainder(interval);
	for (u32 i = 0; i < operations->count; i++)
		add_operations(interval, table_at(operations, i));
}
