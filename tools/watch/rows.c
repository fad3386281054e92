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

	row->service = purpose->service;
	row->ip_port = purpose->port;
	row->job = purpose->job;
	row->lid = lid;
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

void rows_describe(struct interval *interval)
{
	const struct names *names =
		findings_names(&interval->results->findings);
	u64 now = interval->overview.period.to;
	struct text peer = {};

	for (u32 i = 0; i < interval->rows.count; i++) {
		struct row *row = &interval->rows.at[i];

		peer.len = 0;
		if (row->lid)
			text_host(&peer, names, row->lid, now);
		copy_text(row->peer, text_cstr(&peer));
		row->trouble = trouble_of_row(&interval->troubles, row, now);
	}
	text_free(&peer);
}
