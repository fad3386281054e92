// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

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
