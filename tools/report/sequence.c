// SPDX-License-Identifier: GPL-2.0
#include "report/sequence.h"

#define MAX_RUN 65536U /* no sender goes further back */
#define MAX_LATE 1024

static void use(struct sequence *seq, u32 count)
{
	seq->next += count;
	seq->run = min(seq->run + count, MAX_RUN);
}

enum step sequence_step(struct sequence *seq, const struct sighting *s,
			u32 least, u32 most, u64 idle)
{
	u32 behind = (seq->next - s->psn) & PSN_MASK;
	u32 ahead = -behind & PSN_MASK;

	if (s->time - seq->last > idle || seq->epoch != s->vantage->epoch)
		seq->run = 0;
	seq->last = s->time;
	seq->epoch = s->vantage->epoch;
	if (seq->run && behind && behind <= seq->run + MAX_LATE)
		return behind <= seq->run ? STEP_AGAIN : STEP_LATE;

	/* A gap proves nothing: any of many things may have hidden packets. */
	if (!seq->run || ahead > seq->spare) {
		seq->run = 0;
		seq->next = s->psn;
		ahead = 0;
	}
	use(seq, ahead + least);
	seq->spare = most - least;
	return STEP_NEW;
}

void sequence_extend(struct sequence *seq, u32 next)
{
	u32 more = (next - seq->next) & PSN_MASK;

	if (more > seq->spare)
		return;
	use(seq, more);
	seq->spare -= more;
}
