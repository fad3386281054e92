/* SPDX-License-Identifier: GPL-2.0 */
/* RC requests, paired with their acknowledgments. */
#ifndef TRACK_FLOWS_H
#define TRACK_FLOWS_H

#include <sys/queue.h>

#include "base/table.h"
#include "track/sequence.h"

/* An RC request that asks for an acknowledgment has it by then. */
#define ACK_TIME ERF_SECOND

#define FLOW_WAIT_BUCKETS BIT(17)
#define FLOW_RECENT_ACKS BIT(12)

enum flow_state { FLOW_SETTLED, FLOW_UNASKED, FLOW_WAITING };

/**
 * struct flow - the requests to one QP, as one port saw them
 * @entry: by port and direction, QP, and LIDs
 * @sequence: their PSNs
 * @waiting: among those that wait for the same PSN, if @state says so
 * @time: of the newest request
 * @frame_ref: left for the report; 0 if that request did not reach it
 * @psn: its PSN
 * @read_len: its length, if it is a read
 * @state: what has become of it
 */
struct flow {
	struct table_entry entry;
	struct sequence sequence;
	u64 time;
	u64 frame_ref;
	u32 psn;
	u32 read_len;
	enum flow_state state;

	LIST_ENTRY(flow) waiting;
};

LIST_HEAD(flow_list, flow);

/**
 * struct flows - the latest ones
 * @table: of struct flow
 * @forgotten: a copy of the last waiting one that had to make room
 * @waiting: by the PSN that they wait for
 * @acks: the latest acknowledgments, which can come before their request
 */
struct flows {
	struct table table;
	struct flow forgotten;
	struct flow_list waiting[FLOW_WAIT_BUCKETS];
	struct {
		u64 hash;
		u64 time;
	} acks[FLOW_RECENT_ACKS];
};

/* @all is zero. */
void flows_init(struct flows *all);
void flows_free(struct flows *all);

/* Take an RC or TID RDMA packet. */
void flows_take(struct flows *all, struct packet_info *pi);

/* The first that still waits if @after is NULL, else the next; then NULL. */
const struct flow *flows_next_waiting(const struct flows *all,
				      const struct flow *after);

static inline u32 flow_port_index(const struct flow *flow)
{
	return flow->entry.key.a >> 33;
}

static inline bool flow_is_inbound(const struct flow *flow)
{
	return flow->entry.key.a >> 32 & 1;
}

static inline u32 flow_qp(const struct flow *flow)
{
	return flow->entry.key.a;
}

static inline struct lids flow_lids(const struct flow *flow)
{
	return (struct lids){ flow->entry.key.b >> 32, flow->entry.key.b };
}

#endif /* TRACK_FLOWS_H */
