// SPDX-License-Identifier: GPL-2.0
/* Where each rank was last heard. Ranks that are alike make one row. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/json.h"
#include "report/parties.h"
#include "report/ranks.h"

#define MAX_RANK_STATES BIT(17)
#define SHOWN_JOBS 3U
#define SHOWN_ROWS 8U
#define ROW_INDENT 9

/* The oddest first. */
enum { ENDED, SILENT, OFFERING, HEARD, UNHEARD };

/**
 * struct rank_state - where one rank is
 * @entry: by job, LID and rank
 * @is: the rank
 * @state: how it is
 * @last: the channel that has its last message, or NULL
 * @depths: of each meeting, the most messages that it has sent to any one rank
 * @estimated: those count messages from before the capture
 * @uncounted: or ought to, and cannot
 * @parted: it has said goodbye
 * @lag: how many collectives it is behind most others; negative if it is ahead
 */
struct rank_state {
	struct table_entry entry;
	struct party is;
	int state;
	const struct job_channel *last;
	u32 depths[NR_MEETINGS];
	bool estimated;
	bool uncounted;
	bool parted;
	s32 lag;
};

struct rank_row {
	struct rank_state **ranks;
	u32 count;
};

struct rank_table {
	struct table table;
	struct rank_state **sorted;
	struct rank_row *rows;
	u32 nr_rows;
};

static struct rank_state *state_of(struct rank_table *all,
				   const struct party *is)
{
	struct rank_state *rank = table_get(
		&all->table,
		(struct table_key){ is->job, pair(is->lid, is->rank) });

	if (rank && !rank->is.has_rank)
		rank->state = UNHEARD;
	if (rank && !rank->is.pid)
		rank->is = *is;
	return rank;
}

/* Backlogs do not tell which of two queues had the later packet. */
static bool is_later(const struct job_channel *a, const struct job_channel *b)
{
	if (a->offering != b->offering)
		return a->offering;
	if (a->heard.backlog != b->heard.backlog)
		return b->heard.backlog;
	if (!a->heard.backlog)
		return a->heard.time > b->heard.time;
	if (a->messages + a->first_number != b->messages + b->first_number)
		return a->messages + a->first_number >
		       b->messages + b->first_number;
	return a->envelope.tag < b->envelope.tag;
}

/* Messages from before the capture count if all that were seen are of one kind. */
static void take_depths(struct rank_state *rank,
			const struct job_channel *channel)
{
	for (u32 i = 0; i < NR_MEETINGS; i++) {
		u32 depth = channel->meetings[i];

		if (depth && !channel->from_start) {
			rank->estimated = true;
			rank->uncounted |= depth != channel->messages ||
					   depth == 1;
			depth += channel->first_number;
		}
		rank->depths[i] = max(rank->depths[i], depth);
	}
}

static void take_channel(struct rank_table *all,
			 const struct job_channel *channel)
{
	const struct party sender = channel_sender(channel);
	struct rank_state *rank;

	if (!channel->messages || !sender.has_rank)
		return;
	rank = state_of(all, &sender);
	if (!rank)
		return;
	if (!rank->last || is_later(channel, rank->last))
		rank->last = channel;
	rank->state = min(rank->state, channel->offering ? OFFERING : HEARD);
	rank->parted |= channel->to->parted;
	take_depths(rank, channel);
}

static void take_process(struct rank_table *all, const struct process *process)
{
	struct rank_state *rank =
		process->is.has_rank ? state_of(all, &process->is) : NULL;

	if (!rank)
		return;
	rank->parted |= process->parted;
	if (process->gone || process->silent)
		rank->state = process->gone ? ENDED : SILENT;
}

/*
 * No rank leaves these collectives before all have entered, so a wider gap than one
 * comes from an algorithm in which ranks differ, or from an estimate that counts
 * other messages too.
 */
static bool is_plausible(const struct rank_state *rank, s32 lag,
			 bool most_agree)
{
	if (rank->estimated)
		return most_agree && lag == 1;
	return abs(lag) == 1 || (most_agree && lag > 0);
}

/* Measure from the depth that half of the ranks have reached. */
static void measure(struct rank_state **ranks, u32 count, u32 meeting)
{
	u32 *depths = xreallocarray(NULL, count, sizeof(*depths));
	u32 known = 0, agreed = 0, usual;

	for (u32 i = 0; i < count; i++)
		if (ranks[i]->depths[meeting] && !ranks[i]->uncounted)
			depths[known++] = ranks[i]->depths[meeting];
	qsort(depths, known, sizeof(*depths), rising);
	usual = known ? depths[known / 2] : 0;
	for (u32 i = 0; i < known; i++)
		agreed += depths[i] == usual;
	for (u32 i = 0; i < count; i++) {
		struct rank_state *rank = ranks[i];
		s32 lag = (s32)(usual - rank->depths[meeting]);

		if (rank->depths[meeting] && !rank->uncounted &&
		    is_plausible(rank, lag, 4 * agreed >= 3 * known))
			rank->lag += lag;
	}
	free(depths);
}

static int compare(s64 x, s64 y)
{
	return (x > y) - (x < y);
}

static s64 where(const struct rank_state *rank)
{
	const struct job_channel *last = rank->last;

	return last ? (s64)pair(last->envelope.comm, last->envelope.tag) :
		      INT64_MAX;
}

static int by_row(const struct rank_state *x, const struct rank_state *y)
{
	return compare(x->is.job, y->is.job)	   ?:
		       compare(x->state, y->state) ?:
		       compare(y->lag, x->lag)	   ?:
						     compare(where(x), where(y));
}

static int by_rank(const void *a, const void *b)
{
	const struct rank_state *x = *(struct rank_state *const *)a;
	const struct rank_state *y = *(struct rank_state *const *)b;

	return by_row(x, y)			       ?:
		       compare(x->is.rank, y->is.rank) ?:
		       compare(x->is.lid, y->is.lid);
}

static int oddest_first(const void *a, const void *b)
{
	const struct rank_row *r = a, *s = b;
	const struct rank_state *x = *r->ranks, *y = *s->ranks;

	return compare(x->is.job, y->is.job)				   ?:
		       compare(min(x->state, HEARD), min(y->state, HEARD)) ?:
		       compare(max(y->lag, 0), max(x->lag, 0))		   ?:
		       compare(r->count, s->count)			   ?:
		       by_rank(r->ranks, s->ranks);
}

static void make_rows(struct rank_table *all)
{
	u32 count = all->table.count;

	qsort(all->sorted, count, sizeof(struct rank_state *), by_rank);
	for (u32 i = 0, end = 0; i < count; i = end) {
		while (end < count &&
		       all->sorted[end]->is.job == all->sorted[i]->is.job)
			end++;
		for (u32 meeting = 0; meeting < NR_MEETINGS; meeting++)
			measure(all->sorted + i, end - i, meeting);
	}
	qsort(all->sorted, count, sizeof(struct rank_state *), by_rank);
	for (u32 i = 0; i < count; i++) {
		if (!i || by_row(all->sorted[i], all->sorted[i - 1]))
			all->rows[all->nr_rows++] =
				(struct rank_row){ all->sorted + i };
		all->rows[all->nr_rows - 1].count++;
	}
	qsort(all->rows, all->nr_rows, sizeof(*all->rows), oddest_first);
}

static void rank_table_make(struct rank_table *all, const struct jobs *jobs)
{
	*all = (struct rank_table){ { sizeof(struct rank_state),
				      MAX_RANK_STATES } };
	for (u32 i = 0; i < jobs->channels.count; i++)
		take_channel(all, table_at(&jobs->channels, i));
	for (u32 i = 0; i < jobs->processes.count; i++)
		take_process(all, table_at(&jobs->processes, i));
	all->sorted = xreallocarray(NULL, all->table.count + 1,
				    sizeof(struct rank_state *));
	all->rows =
		xreallocarray(NULL, all->table.count + 1, sizeof(*all->rows));
	for (u32 i = 0; i < all->table.count; i++)
		all->sorted[i] = table_at(&all->table, i);
	make_rows(all);
}

static void rank_table_free(struct rank_table *all)
{
	free(all->sorted);
	free(all->rows);
	table_free(&all->table);
}

/* The last message of any rank in the row; its time is 0 if there is none. */
static struct moment last_heard(const struct rank_row *row)
{
	struct moment latest = {};

	for (u32 i = 0; i < row->count && row->ranks[i]->last; i++) {
		struct moment heard = row->ranks[i]->last->heard;

		if (!latest.time ||
		    (!heard.backlog && heard.time > latest.time))
			latest = heard;
	}
	return latest;
}

/* The row's ranks, or else their LIDs; each once. */
static u32 *numbers_of(const struct rank_row *row, bool lids, u32 *count)
{
	u32 *numbers = xreallocarray(NULL, row->count, sizeof(*numbers));

	for (u32 i = 0; i < row->count; i++)
		numbers[i] = lids ? row->ranks[i]->is.lid :
				    row->ranks[i]->is.rank;
	*count = ranks_sort(numbers, row->count);
	return numbers;
}

static void put_who(struct text *t, const struct jobs *jobs,
		    const struct rank_row *row)
{
	const struct party *first = &row->ranks[0]->is;
	u32 count, *numbers;

	if (row->count == 1) {
		text_str(t, party_name(jobs, first, UINT64_MAX).text);
		return;
	}
	numbers = numbers_of(row, false, &count);
	text_ranks(t, numbers, count);
	free(numbers);
	free(numbers_of(row, true, &count));
	if (count > 1)
		text_printf(t, " on %u hosts", count);
	else
		text_printf(t, " on %s",
			    party_name(jobs,
				       &(struct party){ .lid = first->lid },
				       UINT64_MAX)
				    .text);
}

static void show_row(struct screen *screen, const struct rank_row *row)
{
	static const char *const states[] = {
		[ENDED] = "; has ended",
		[SILENT] = "; does not acknowledge",
		[OFFERING] = "; its send is not taken",
		[HEARD... UNHEARD] = "",
	};
	const struct rank_state *rank = row->ranks[0];
	struct moment heard = last_heard(row);
	struct text *t = &screen->words;

	text_printf(screen->out, "%8u ", row->count);
	put_who(t, &screen->results->jobs, row);
	text_str(t, rank->last ? ": " : ": not heard by another node");
	if (rank->last)
		text_envelope(t, &rank->last->envelope);
	if (heard.time && !heard.backlog) {
		text_str(t, " at ");
		text_time(t, heard.time);
	}
	if (rank->lag)
		text_printf(t, ", %d %s the others", abs(rank->lag),
			    rank->lag > 0 ? "behind" : "ahead of");
	text_str(t, states[rank->state]);
	text_wrapped(screen->out, ROW_INDENT, t);
}

/* The job has not finished, and has been quiet for a while or has a silent rank. */
static bool seems_stuck(const struct rank_row *rows, u32 count)
{
	bool heard = false, quiet = true;

	for (const struct rank_row *row = rows; row < rows + count; row++) {
		const struct rank_state *rank = row->ranks[0];
		struct moment last = last_heard(row);

		if (rank->state < HEARD)
			return true;
		if (!rank->last)
			continue;
		heard = true;
		quiet &= !rank->parted &&
			 (last.backlog ||
			  time_before(rank->last->to->coverage->last,
				      last.time) >= SILENCE);
	}
	return heard && quiet;
}

static void show_job(struct screen *screen, const struct rank_row *rows,
		     u32 count)
{
	u32 job = rows->ranks[0]->is.job, shown = min(count, SHOWN_ROWS);

	text_str(screen->out, "\nWhere each rank");
	if (job)
		text_printf(screen->out, " of job %u", job);
	text_str(screen->out, " was last heard, the odd ones first\n");
	for (u32 i = 0; i + 1 < shown; i++)
		show_row(screen, &rows[i]);
	show_more(screen, count - shown);
	show_row(screen, &rows[count - 1]);
}

void show_ranks(struct screen *screen)
{
	struct rank_table all;
	u32 stuck = 0;

	rank_table_make(&all, &screen->results->jobs);
	for (u32 i = 0, end = 0; i < all.nr_rows; i = end) {
		while (end < all.nr_rows &&
		       all.rows[end].ranks[0]->is.job ==
			       all.rows[i].ranks[0]->is.job)
			end++;
		if (seems_stuck(all.rows + i, end - i) && stuck++ < SHOWN_JOBS)
			show_job(screen, all.rows + i, end - i);
	}
	show_more(screen, stuck - min(stuck, SHOWN_JOBS));
	rank_table_free(&all);
}

static void numbers_array(struct text *out, const struct rank_row *row,
			  bool lids)
{
	u32 count, *numbers = numbers_of(row, lids, &count);

	json_begin_array(out, lids ? "lids" : "ranks");
	for (u32 i = 0; i < count; i++)
		json_number(out, NULL, numbers[i]);
	json_end_array(out);
	free(numbers);
}

static void row_object(struct text *out, const struct rank_row *row)
{
	static const char *const states[] = { "ended", "silent", "offering",
					      "heard", "unheard" };
	const struct rank_state *rank = row->ranks[0];
	struct moment heard = last_heard(row);

	json_begin_object(out, NULL);
	if (rank->is.job)
		json_number(out, "job", rank->is.job);
	numbers_array(out, row, false);
	numbers_array(out, row, true);
	json_string(out, "state", states[rank->state]);
	if (rank->last) {
		const struct envelope *envelope = &rank->last->envelope;

		if (collective_name(envelope->tag))
			json_string(out, "collective",
				    collective_name(envelope->tag));
		else
			json_real(out, "tag", envelope->tag, 0);
		json_number(out, "comm", envelope->comm);
	}
	if (rank->lag)
		json_real(out, "behind", rank->lag, 0);
	if (heard.time && !heard.backlog)
		json_seconds(out, "last", erf_time_to_ns(heard.time));
	json_end_object(out);
}

void ranks_json(struct text *out, const struct results *results)
{
	struct rank_table all;

	rank_table_make(&all, &results->jobs);
	json_begin_array(out, "ranks");
	for (u32 i = 0; i < all.nr_rows; i++)
		row_object(out, &all.rows[i]);
	json_end_array(out);
	rank_table_free(&all);
}
