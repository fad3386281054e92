// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "watch/group.h"

#define MAX_GROUPS 1000 /* the quietest of more become one */

enum { SERVICE = 1, JOB = 2, PEER = 4, QP = 8 };

static const u8 members_of[NR_GROUPINGS] = {
	[BY_ALL] = SERVICE | JOB | PEER,
	[BY_JOB] = JOB,
	[BY_PEER] = PEER,
	[BY_SERVICE] = SERVICE,
	[BY_CONNECTION] = SERVICE | JOB | PEER | QP,
};

static int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int compare_members(const struct row *a, const struct row *b, u8 members)
{
	int order = 0;

	if (members & SERVICE)
		order = strcmp(a->service, b->service) ?:
				compare(a->ip_port, b->ip_port);
	if (!order && members & JOB)
		order = compare(a->job, b->job);
	if (!order && members & PEER)
		order = strverscmp(a->peer, b->peer) ?: compare(a->lid, b->lid);
	return !order && members & QP ? compare(a->qp, b->qp) : order;
}

static int by_members(const void *a, const void *b, void *members)
{
	return compare_members(*(const struct row *const *)a,
			       *(const struct row *const *)b, *(u8 *)members);
}

static u64 weight(const struct row *row, enum order order)
{
	switch (order) {
	case ORDER_TRAFFIC:
		return row->ways[0].bytes + row->ways[1].bytes;
	case ORDER_IN:
	case ORDER_OUT:
		return row->ways[order == ORDER_IN].bytes;
	case ORDER_OPERATIONS:
		return row->operations;
	case ORDER_LATENCY:
		return row->p99;
	default:
		return 0;
	}
}

static int by_weight(const void *a, const void *b, void *arg)
{
	const enum order *order = arg;

	return compare(weight(b, *order), weight(a, *order)) ?:
		       compare_members(a, b, members_of[BY_CONNECTION]);
}

void rows_sort(struct rows *rows, enum order order)
{
	if (rows->count)
		qsort_r(rows->at, rows->count, sizeof(*rows->at), by_weight,
			&order);
}

static void add_figures(struct row *sum, const struct row *row)
{
	volume_add(&sum->ways[0], row->ways[0]);
	volume_add(&sum->ways[1], row->ways[1]);
	sum->operations += row->operations;
	sum->errors += row->errors;
	sum->trouble = min(sum->trouble, row->trouble);
}

struct row rows_rest(const struct rows *rows, u32 first)
{
	struct row rest = { .service = OTHER, .trouble = NO_TROUBLE };

	for (u32 i = first; i < rows->count; i++)
		add_figures(&rest, &rows->at[i]);
	return rest;
}

static void name_group(struct row *group, const struct row *row, u8 members)
{
	if (members & SERVICE) {
		group->service = row->service;
		group->ip_port = row->ip_port;
	}
	if (members & PEER) {
		copy_text(group->peer, row->peer);
		group->lid = row->lid;
	}
	group->job = members & JOB ? row->job : 0;
	group->qp = members & QP ? row->qp : 0;
}

/* It is named only if those that know their command agree. */
static const char *command_of(const struct row *const *rows, u32 count)
{
	const char *command = "";

	for (u32 i = 0; i < count; i++) {
		if (!*command)
			command = rows[i]->command;
		else if (*rows[i]->command && strcmp(command, rows[i]->command))
			return "";
	}
	return command;
}

static u64 p99_of(const struct row *const *rows, u32 count)
{
	struct histogram all = {};
	u64 p99;

	for (u32 i = 0; i < count; i++)
		if (rows[i]->timed)
			histogram_merge(&all,
					&row_totals(rows[i]->timed)->times);
	p99 = histogram_percentile(&all, 99);
	histogram_free(&all);
	return p99;
}

static void add_group(struct rows *groups, const struct row *const *rows,
		      u32 count, u8 members)
{
	struct row *group = rows_add(groups);

	name_group(group, *rows, members);
	for (u32 i = 0; i < count; i++)
		add_figures(group, rows[i]);
	if (members & JOB && (group->job || members & SERVICE))
		copy_text(group->command, command_of(rows, count));
	if (group->operations)
		group->p99 = p99_of(rows, count);
}

static void trim(struct rows *groups)
{
	rows_sort(groups, ORDER_TRAFFIC);
	if (groups->count <= MAX_GROUPS)
		return;
	groups->at[MAX_GROUPS - 1] = rows_rest(groups, MAX_GROUPS - 1);
	groups->count = MAX_GROUPS;
	groups->room = MAX_GROUPS;
	groups->at = xreallocarray(groups->at, MAX_GROUPS, sizeof(*groups->at));
}

void rows_group(struct rows *groups, const struct interval *interval,
		enum grouping grouping)
{
	const u32 count = interval->rows.count;
	const struct row **rows =
		xreallocarray(NULL, count + 1, sizeof(struct row *));
	u8 members = members_of[grouping];

	for (u32 i = 0; i < count; i++)
		rows[i] = &interval->rows.at[i];
	qsort_r(rows, count, sizeof(struct row *), by_members, &members);
	groups->count = 0;
	for (u32 first = 0, end = 0; first < count; first = end) {
		while (end < count &&
		       !compare_members(rows[first], rows[end], members))
			end++;
		add_group(groups, rows + first, end - first, members);
	}
	free(rows);
	trim(groups);
}
