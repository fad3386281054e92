/* SPDX-License-Identifier: GPL-2.0 */
/* RC requests, paired with their acknowledgments. */
#ifndef TRACK_FLOWS_H
#define TRACK_FLOWS_H

#include <sys/queue.h>

#include "base/table.h"
#include "track/sequence.h"

/* An RC request that asks for an acknowledgment has it by then. */
#define ACK_TIME ERF_SECOND

/* The first try, and the most retries that a QP can be given. */
#define MOST_TRIES 8

#define FLOW_PAIRED 2
#define FLOW_RECENT_ACKS BIT(12)

enum flow_state { FLOW_IDLE, FLOW_UNASKED, FLOW_WAITING };

/**
 * struct oldest_packet - the one that a flow's acknowledgments have not reached
 * @time: of its first try that was seen; 0 if it is not known which that is
 * @frame_ref: left for the report
 * @psn: its PSN
 * @len: its payload
 * @tries: since the receiver last asked for a pause
 * @paused: it has asked for one, with an RNR NAK
 */
struct oldest_packet {
	u64 time;
	u64 frame_ref;
	u32 psn;
	u16 len;
	u8 tries;
	bool paused;
};

/**
 * struct flow - the requests to one QP, as one port saw them
 * @entry: by port and direction, QP, and LIDs
 * @sequence: their PSNs
 * @waiting: among those that wait for the same PSN, if @state says so
 * @oldest: the request that holds up the others
 * @time: of the newest request
 * @frame_ref: left for the report; 0 if that request did not reach it
 * @psn: its PSN
 * @read_len: its length, if it is a read
 * @state: what has become of it
 * @previous: the PSN of the latest packet, new or not
 * @acked: the highest that was acknowledged
 * @serial: of its connection, or 0
 * @job: that it serves, or 0
 * @sender_qp: to which its acknowledgments go, or 0
 * @pairings: how many have borne that out, up to FLOW_PAIRED
 * @pkey: its P_Key
 * @largest: the largest payload that is not acknowledged
 * @passed: the largest that was
 * @repeats: resent packets that may yet draw a second answer
 * @answered: something has been acknowledged
 * @resending: the latest packet was sent before
 * @asked_again: a NAK has asked for that
 */
struct flow {
	struct table_entry entry;
	struct sequence sequence;
	struct oldest_packet oldest;
	u64 time;
	u64 frame_ref;
	u32 psn;
	u32 read_len;
	u32 previous;
	u32 acked;
	u32 serial;
	u32 job;
	u32 sender_qp : 24;
	u32 pairings : 2;
	enum flow_state state : 2;
	bool answered : 1;
	bool resending : 1;
	bool asked_again : 1;
	u16 pkey;
	u16 largest;
	u16 passed;
	u16 repeats;

	LIST_ENTRY(flow) waiting;
};

LIST_HEAD(flow_list, flow);

/**
 * struct flows - the latest ones
 * @table: of struct flow
 * @by_sender: leads to them from their acknowledgments
 * @forgotten: a copy of the last waiting one that had to make room, or whose QP
 *	was put to new use
 * @waiting: by the PSN that they wait for
 * @nr_lists: in @waiting; they grow with @table
 * @acks: the latest acknowledgments, which can come before their request
 * @last_ack: none of those is later
 */
struct flows {
	struct table table;
	struct table by_sender;
	struct flow forgotten;
	struct flow_list *waiting;
	u32 nr_lists;
	struct {
		u64 hash;
		u64 time;
	} acks[FLOW_RECENT_ACKS];
	u64 last_ack;
};

/* @all is zero. */
void flows_init(struct flows *all);
void flows_free(struct flows *all);

void flows_prefetch(const struct flows *all, const struct glimpse *g, u32 step);

/* Take an RC or TID RDMA packet. */
void flows_take(struct flows *all, struct packet_info *pi);

/*
 * Pass over @count requests from @g on, which ask for nothing; the next comes at
 * @time. False unless they only carry on where their flow was.
 */
bool flows_skip(struct flows *all, const struct glimpse *g, u32 count,
		u64 time);

/* The first that still waits if @after is NULL, else the next; then NULL. */
const struct flow *flows_next_waiting(const struct flows *all,
				      const struct flow *after);

/* The same requests as @flow's, where they arrived at @port; or NULL. */
const struct flow *flow_arrived(const struct flows *all,
				const struct flow *flow,
				const struct port *port);

/* Has the flow used this PSN lately? */
static inline bool flow_has_used(const struct flow *flow, u32 psn)
{
	const struct sequence *seq = &flow->sequence;

	return ((seq->next + seq->spare - 1 - psn) & PSN_MASK) <
	       seq->run + seq->spare;
}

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
