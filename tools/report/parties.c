// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "report/parties.h"

#define SHOWN_RANGES 4

static struct phrase phrase_of(struct text *t)
{
	struct phrase phrase;

	snprintf(phrase.text, sizeof(phrase.text), "%s", text_cstr(t));
	text_free(t);
	return phrase;
}

struct phrase job_prefix(u32 job)
{
	struct text t = {};

	if (job)
		text_printf(&t, "job %u: ", job);
	return phrase_of(&t);
}

struct phrase party_name(const struct jobs *jobs, const struct party *party,
			 u64 time)
{
	const struct names *names = &jobs->findings->knowledge->names;
	struct label host = host_label(names, party->lid, time);
	struct text t = {};

	if (party->has_rank)
		text_printf(&t, "rank %u", party->rank);
	else
		text_str(&t, host.text);
	if (!party->has_rank && party->context)
		text_printf(&t, " context %u", (u8)party->context);
	if (!party->has_rank && (u8)(party->context >> 8))
		text_printf(&t, ".%u", (u8)(party->context >> 8));
	if (party->pid)
		text_printf(&t, " (pid %u)", party->pid);
	if (party->has_rank)
		text_printf(&t, " on %s", host.text);
	return phrase_of(&t);
}

struct phrase moment_name(struct moment moment)
{
	struct text t = {};

	text_str(&t, moment.backlog ? "before the capture began" : "by ");
	if (!moment.backlog)
		text_time(&t, moment.time);
	return phrase_of(&t);
}

struct claim party_claim(enum finding_kind kind, const struct party *party,
			 const struct coverage *coverage, struct moment moment)
{
	return (struct claim){
		.kind = kind,
		.what = stir2(pair(party->context, party->pid), party->rank),
		.port = coverage->port,
		.inbound = true,
		.frame_ref = moment.frame_ref,
		.time = moment.time,
		.whose = { party->job, party->rank, party->has_rank },
	};
}

int rising(const void *a, const void *b)
{
	const u32 *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

u32 ranks_sort(u32 *ranks, u32 count)
{
	u32 kept = 0;

	if (count)
		qsort(ranks, count, sizeof(*ranks), rising);
	for (u32 i = 0; i < count; i++)
		if (!kept || ranks[i] != ranks[kept - 1])
			ranks[kept++] = ranks[i];
	return kept;
}

void text_ranks(struct text *t, const u32 *ranks, u32 count)
{
	text_printf(t, "rank%s ", plural(count));
	if (count == 2) {
		text_printf(t, "%u and %u", ranks[0], ranks[1]);
		return;
	}
	for (u32 i = 0, shown = 0, last; i < count; i = last + 1) {
		if (shown++ == SHOWN_RANGES) {
			text_printf(t, " and %u more", count - i);
			return;
		}
		last = i;
		while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
			last++;
		text_printf(t, "%s%u", i ? ", " : "", ranks[i]);
		if (last > i)
			text_printf(t, "-%u", ranks[last]);
	}
}

/* The ranks of @job that are known to be at @lid, or with 0 anywhere. */
static u32 *ranks_at(const struct jobs *jobs, u32 job, u32 lid, u32 *count)
{
	u32 *ranks = xreallocarray(NULL, 2 * jobs->channels.count, sizeof(u32));

	*count = 0;
	for (u32 i = 0; i < jobs->channels.count; i++) {
		const struct job_channel *channel =
			table_at(&jobs->channels, i);
		const struct party ends[] = { channel_sender(channel),
					      channel->to->is };

		for (size_t end = 0; end < ARRAY_SIZE(ends); end++)
			if (ends[end].has_rank && ends[end].job == job &&
			    (!lid || ends[end].lid == lid))
				ranks[(*count)++] = ends[end].rank;
	}
	*count = ranks_sort(ranks, *count);
	return ranks;
}

/* Any other rank on the node could have held this one up, unseen. */
static bool is_alone(const struct jobs *jobs, struct party *party)
{
	u32 count, contexts = 0, *ranks = ranks_at(jobs, party->job, 0, &count);
	bool none_missing = ranks[count - 1] == count - 1;

	free(ranks);
	for (u32 i = 0; i < SUBCONTEXTS << 8; i++) {
		const struct process *process =
			process_at(jobs, party->lid, context_qp(i, i >> 8));
		const struct owner *owner =
			context_owner(&jobs->findings->knowledge->owners,
				      party->lid, i, i >> 8);

		if (process && process->is.job == party->job)
			party->pid = process->is.pid;
		else if (!owner || owner->job != party->job)
			continue;
		contexts++;
	}
	return none_missing && contexts == 1;
}

void text_culprit(struct text *t, const struct jobs *jobs, struct party *party,
		  u64 time)
{
	u32 count, *ranks = ranks_at(jobs, party->job, party->lid, &count);

	party->has_rank = count == 1 && is_alone(jobs, party);
	party->rank = party->has_rank ? ranks[0] : 0;
	party->pid = party->has_rank ? party->pid : 0;
	text_str(t, party_name(jobs, party, time).text);
	if (count && !party->has_rank) {
		text_str(t, ", with ");
		text_ranks(t, ranks, count);
		text_char(t, ',');
	}
	free(ranks);
}
