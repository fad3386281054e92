/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a packet that is sent again from a new one, by its PSN. */
#ifndef TRACK_SEQUENCE_H
#define TRACK_SEQUENCE_H

#include "track/packet_info.h"

/* PSNs wrap at 24 bits or at 31, and the low 24 serve for both. */
#define PSN_MASK 0xffffffU

/**
 * struct sequence - the packets one way on a connection; all zeros at first
 * @last: the time of the latest
 * @next: the first PSN that is not known to be used
 * @spare: how many more an RDMA read may have used
 * @run: how many before @next have been seen without a gap
 * @epoch: the port's, at the latest packet
 */
struct sequence {
	u64 last;
	u32 next;
	u32 spare;
	u32 run;
	u32 epoch;
};

enum psn_order {
	PSN_NEW,
	PSN_AGAIN, /* it has been seen before */
	PSN_LATE, /* it has not, but later ones have */
};

/*
 * The packet uses from @least to @most PSNs. After @idle without a packet, old
 * PSNs are taken for those of a new connection on the same QP.
 */
enum psn_order sequence_place(struct sequence *seq,
			      const struct packet_info *pi, u32 least, u32 most,
			      u64 idle);

/* The next @count PSNs have been used. */
void sequence_use(struct sequence *seq, u32 count);

/* The latest new packet turns out to have used PSNs up to @next. */
void sequence_extend(struct sequence *seq, u32 next);

#endif /* TRACK_SEQUENCE_H */
