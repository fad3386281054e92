// SPDX-License-Identifier: GPL-2.0
#include "track/sequence.h"

#define MAX_RUN 65536U /* no sender goes further back */
#define MAX_LATE 1024

void sequence_use(struct sequence *seq, u32 count)
{
	seq->next += count;
	seq->run = min(seq->run + count, MAX_RUN);
}

enum psn_order sequence_place(struct sequence *seq,
			      const struct packet_info *pi, u32 least, u32 most,
			      u64 idle)
{
	u32 behind = (seq->next - pi->psn) & PSN_MASK;
	u32 ahead = -behind & PSN_MASK;

	if (pi->time - seq->last > idle || seq->epoch != pi->epoch)
		seq->run = 0;
	seq->last = pi->time;
	seq->epoch = pi->epoch;
	if (seq->run && behind && behind <= seq->run + MAX_LATE)
		return behind <= seq->run ? PSN_AGAIN : PSN_LATE;

	/* A gap proves nothing: any of many things may have hidden packets. */
	if (!seq->run || ahead > seq->spare) {
		seq->run = 0;
		seq->next = pi->psn;
		ahead = 0;
	}
	sequence_use(seq, ahead + least);
	seq->spare = most - least;
	return PSN_NEW;
}

void sequence_extend(struct sequence *seq, u32 next)
{
	u32 more = (next - seq->next) & PSN_MASK;

	if (more > seq->spare)
		return;
	sequence_use(seq, more);
	seq->spare -= more;
}
