// SPDX-License-Identifier: GPL-2.0
/* PSM2's and OPX's traffic, summed by job and by pair of ranks. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/json.h"
#include "report/parties.h"
#include "report/ranks.h"

#define MAX_JOBS BIT(12)
#define BUSIEST_PAIRS 20U
#define SHOWN_JOBS 3U
#define SHOWN_PAIRS 3U
#define PAIR_INDENT 13

struct job_sum {
	struct table_entry entry;
	struct volume volume;
	const struct job_channel *busiest[BUSIEST_PAIRS];
	u32 nr_pairs;
};

/* Granted data shows whole only at its sender, and the rest only at its receiver. */
static struct volume volume_of(const struct job_channel *channel)
{
	struct volume sum = {};

	for (size_t i = 0; i < ARRAY_SIZE(channel->volumes); i++) {
		const struct volume *ends = channel->volumes[i];

		sum.packets += max(ends[0].packets, ends[1].packets);
		sum.bytes += max(ends[0].bytes, ends[1].bytes);
	}
	return sum;
}

static void add_channel(struct job_sum *sum, const struct job_channel *channel)
{
	struct volume volume = volume_of(channel);
	u32 at = min(sum->nr_pairs, BUSIEST_PAIRS);

	sum->nr_pairs++;
	sum->volume.packets += volume.packets;
	sum->volume.bytes += volume.bytes;
	for (; at && volume_of(sum->busiest[at - 1]).bytes < volume.bytes; at--)
		if (at < BUSIEST_PAIRS)
			sum->busiest[at] = sum->busiest[at - 1];
	if (at < BUSIEST_PAIRS)
		sum->busiest[at] = channel;
}

static int busiest_first(const void *a, const void *b)
{
	const struct job_sum *x = a, *y = b;

	if (x->volume.bytes != y->volume.bytes)
		return x->volume.bytes < y->volume.bytes ? 1 : -1;
	return x->entry.key.a > y->entry.key.a ? 1 : -1;
}

/* Sorted, after which the table is only a list. */
static void sum_jobs(struct table *sums, const struct jobs *jobs)
{
	*sums = (struct table){ sizeof(struct job_sum), MAX_JOBS };
	for (u32 i = 0; i < jobs->channels.count; i++) {
		const struct job_channel *channel =
			table_at(&jobs->channels, i);
		const struct table_key key = { channel_sender(channel).job };
		struct job_sum *sum = volume_of(channel).packets ?
					      table_get(sums, key) :
					      NULL;

		if (sum)
			add_channel(sum, channel);
	}
	if (sums->count)
		qsort(sums->entries, sums->count, sums->size, busiest_first);
}

static void show_pair(struct screen *screen, const struct job_channel *channel)
{
	const struct jobs *jobs = &screen->results->jobs;
	struct party from = channel_sender(channel), to = channel->to->is;

	from.pid = 0;
	to.pid = 0;
	text_printf(screen->out, "%12s ",
		    figure((double)volume_of(channel).bytes, "B").text);
	text_printf(&screen->words, "%s > %s",
		    party_name(jobs, &from, UINT64_MAX).text,
		    party_name(jobs, &to, UINT64_MAX).text);
	text_wrapped(screen->out, PAIR_INDENT, &screen->words);
}

static void show_job(struct screen *screen, const struct job_sum *sum)
{
	if (sum->entry.key.a)
		text_printf(screen->out, "  job %llu", sum->entry.key.a);
	else
		text_str(screen->out, "  no known job");
	text_printf(screen->out, ", %s: %s in %llu packet%s, over %u pair%s\n",
		    library_name(sum->busiest[0]->to->opx),
		    figure((double)sum->volume.bytes, "B").text,
		    sum->volume.packets, plural(sum->volume.packets),
		    sum->nr_pairs, plural(sum->nr_pairs));
	for (u32 i = 0; i < min(sum->nr_pairs, SHOWN_PAIRS); i++)
		show_pair(screen, sum->busiest[i]);
}

void show_job_traffic(struct screen *screen)
{
	struct table sums;

	sum_jobs(&sums, &screen->results->jobs);
	if (sums.count)
		text_str(screen->out,
			 "\nJobs, and their busiest pairs of ranks\n");
	for (u32 i = 0; i < min(sums.count, SHOWN_JOBS); i++)
		show_job(screen, table_at(&sums, i));
	show_more(screen, sums.count - min(sums.count, SHOWN_JOBS));
	table_free(&sums);
}

static void pair_object(struct text *out, const struct job_channel *channel)
{
	const struct party from = channel_sender(channel), to = channel->to->is;

	json_begin_object(out, NULL);
	json_number(out, "slid", from.lid);
	json_number(out, "dlid", to.lid);
	json_number(out, "qp", to.context);
	if (from.has_rank)
		json_number(out, "from_rank", from.rank);
	if (to.has_rank)
		json_number(out, "to_rank", to.rank);
	json_volume(out, volume_of(channel));
	json_end_object(out);
}

void job_traffic_json(struct text *out, const struct results *results)
{
	struct table sums;

	sum_jobs(&sums, &results->jobs);
	json_begin_array(out, "jobs");
	for (u32 i = 0; i < sums.count; i++) {
		const struct job_sum *sum = table_at(&sums, i);

		json_begin_object(out, NULL);
		if (sum->entry.key.a)
			json_number(out, "job", sum->entry.key.a);
		json_volume(out, sum->volume);
		json_begin_array(out, "pairs");
		for (u32 n = 0; n < min(sum->nr_pairs, BUSIEST_PAIRS); n++)
			pair_object(out, sum->busiest[n]);
		json_end_array(out);
		json_end_object(out);
	}
	json_end_array(out);
	table_free(&sums);
}
