/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a packet that is sent again from a new one, by its PSN. */
#ifndef REPORT_SEQUENCE_H
#define REPORT_SEQUENCE_H

#include "report/sighting.h"

/* PSNs wrap at 24 bits or at 31, and the low 24 serve for both. */
#define PSN_MASK 0xffffffU

/**
 * struct sequence - the packets one way on a connection; all zeros at first
 * @last: the time of the latest
 * @next: the first PSN that is not known to be used
 * @spare: how many more an RDMA read may have used
 * @run: how many before @next have been seen without a gap
 * @epoch: the vantage's, at the latest packet
 */
struct sequence {
	u64 last;
	u32 next;
	u32 spare;
	u32 run;
	u32 epoch;
};

enum step {
	STEP_NEW,
	STEP_AGAIN, /* it has been seen before */
	STEP_LATE, /* it has not, but later ones have */
};

/*
 * The packet uses from @least to @most PSNs. After @idle without a packet, old
 * PSNs are taken for those of a new connection on the same QP.
 */
enum step sequence_step(struct sequence *seq, const struct sighting *s,
			u32 least, u32 most, u64 idle);

/* The latest new packet turns out to have used PSNs up to @next. */
void sequence_extend(struct sequence *seq, u32 next);

#endif /* REPORT_SEQUENCE_H */
