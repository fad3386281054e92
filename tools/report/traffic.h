/* SPDX-License-Identifier: GPL-2.0 */
/* How much went by: over time, by protocol and lane, and between whom. */
#ifndef REPORT_TRAFFIC_H
#define REPORT_TRAFFIC_H

#include "report/findings.h"

#define TRAFFIC_BINS 60
#define TRAFFIC_LANES 32
#define TRAFFIC_BUSIEST 20

struct volume {
	u64 packets;
	u64 bytes;
};

static inline void volume_add(struct volume *sum, struct volume more)
{
	sum->packets += more.packets;
	sum->bytes += more.bytes;
}

/**
 * struct view - a conversation as one end of the link saw it
 * @volume: all of it
 * @job_bytes: the bytes of which it knew the job
 * @purpose: that of its latest packet
 * @command: that of its process when that purpose began, or empty
 * @before: how much of it had come before that purpose began
 */
struct view {
	struct volume volume;
	u64 job_bytes;
	struct purpose purpose;
	char command[16];
	struct volume before;
};

/* @last is the time of its latest packet. */
struct conversation {
	struct table_entry entry;
	struct lids lids;
	u32 qp; /* 0 for PSM2, OPX and TID RDMA, which use many */
	enum transport transport;
	u64 last;
	struct view ends[2];
};

/* All that went from one host to another for one purpose. */
struct usage {
	struct table_entry entry;
	struct lids lids;
	struct purpose purpose;
	u64 last;
	struct volume volume;
};

/* What one end has seen of a conversation, for one purpose. */
struct traffic_part {
	const struct conversation *conversation;
	bool inbound;
	struct purpose purpose;
	const char *command;
	struct volume volume;
};

/* One that is yet to be added to its conversation, whose @key it has. */
struct waiting_packet {
	struct table_key key;
	struct purpose purpose;
	struct volume volume;
	u64 time;
	char command[16];
	bool inbound;
};

struct ranking {
	const void *at[TRAFFIC_BUSIEST];
	u64 bytes[TRAFFIC_BUSIEST];
	unsigned int count;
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
 * @no_lanes: nobody will read those, and they are dear to count
 * @conversations: the small ones are forgotten when there are too many
 * @waiting: the latest packets, which are not in those yet
 * @nr_waiting: how many
 * @shares: what a conversation has carried for purposes before its latest
 * @approximate: some of either have been
 * @usages: once finished, the sums of those
 * @busiest: the conversations with the most bytes, once finished
 * @greatest: the same of @usages
 */
struct traffic {
	struct period period;
	u64 paused;
	unsigned int bin_shift;
	u64 bins[2][TRAFFIC_BINS];
	struct volume total[2];
	struct volume protocols[NR_TRANSPORTS];
	struct volume lanes[TRAFFIC_LANES];
	bool no_lanes;
	struct table conversations;
	struct waiting_packet waiting[32];
	u32 nr_waiting;
	struct table shares;
	bool approximate;
	struct table usages;
	struct ranking busiest;
	struct ranking greatest;
};

static inline bool conversation_has_qp(const struct conversation *c)
{
	return c->qp || c->transport == TRANSPORT_MAD;
}

/* With both ends in a capture, the one that saw more speaks for both. */
static inline const struct volume *
conversation_volume(const struct conversation *c)
{
	return &c->ends[c->ends[1].volume.bytes > c->ends[0].volume.bytes]
			.volume;
}

void traffic_init(struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* For a running report, which is soon forgotten and has no use for lanes. */
void traffic_keep_small(struct traffic *traffic);

/* Empty the conversations and the totals. */
void traffic_forget(struct traffic *traffic);

/* The capture was running at @time. */
void traffic_time(struct traffic *traffic, u64 time);

/* @count packets like @pi have come. Only the last is put in its bin. */
void traffic_packets(struct traffic *traffic, struct packet_info *pi,
		     u64 count);
void traffic_bin(struct traffic *traffic, const struct packet_info *pi,
		 u64 time);
void traffic_finish(struct traffic *traffic);

/* Bring the conversations up to date. */
void traffic_catch_up(struct traffic *traffic);

/* Then call @fn for each part of every one. */
typedef void traffic_part_fn(void *arg, const struct traffic_part *part);
void traffic_parts(const struct traffic *traffic, traffic_part_fn *fn,
		   void *arg);

unsigned int traffic_nr_bins(const struct traffic *traffic);

/* In bits a second: the mean, and that of the fullest bin. */
double traffic_rate(const struct traffic *traffic, bool inbound);
double traffic_peak(const struct traffic *traffic, bool inbound);

#endif /* REPORT_TRAFFIC_H */
