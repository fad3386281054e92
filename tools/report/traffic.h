/* SPDX-License-Identifier: GPL-2.0 */
/* How much went by: over time, by protocol and lane, and between whom. */
#ifndef REPORT_TRAFFIC_H
#define REPORT_TRAFFIC_H

#include "report/identity.h"

#define TRAFFIC_BINS 60
#define TRAFFIC_LANES 32
#define TRAFFIC_BUSIEST 20

struct volume {
	u64 packets;
	u64 bytes;
};

struct conversation {
	struct table_entry entry;
	struct lids lids;
	u32 qp; /* 0 for PSM2, OPX and TID RDMA, which use many */
	enum transport transport;
	struct volume ends[2]; /* once finished, the first saw more */
};

/**
 * struct traffic - arrays of two are outbound, then inbound
 * @period: all that was captured
 * @paused: the part of that which lies between captures
 * @bin_shift: a bin is two to this power of ERF time
 * @bins: bytes, but for the backlog, whose time is unknown
 * @total: with it
 * @protocols: by enum transport
 * @lanes: by service channel
 * @conversations: the small ones are forgotten when there are too many
 * @approximate: some have been
 * @busiest: by bytes, once finished
 * @nr_busiest: how many
 */
struct traffic {
	struct period period;
	u64 paused;
	unsigned int bin_shift;
	u64 bins[2][TRAFFIC_BINS];
	struct volume total[2];
	struct volume protocols[NR_TRANSPORTS];
	struct volume lanes[TRAFFIC_LANES];
	struct table conversations;
	bool approximate;
	const struct conversation *busiest[TRAFFIC_BUSIEST];
	unsigned int nr_busiest;
};

static inline bool conversation_has_qp(const struct conversation *c)
{
	return c->qp || c->transport == TRANSPORT_MAD;
}

void traffic_init(struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* The capture was running at @time. Returns its bin. */
unsigned int traffic_time(struct traffic *traffic, u64 time);
void traffic_packet(struct traffic *traffic, struct packet_info *pi);
void traffic_finish(struct traffic *traffic);

unsigned int traffic_nr_bins(const struct traffic *traffic);

/* In bits a second: the mean, and that of the fullest bin. */
double traffic_rate(const struct traffic *traffic, bool inbound);
double traffic_peak(const struct traffic *traffic, bool inbound);

#endif /* REPORT_TRAFFIC_H */
