/* SPDX-License-Identifier: GPL-2.0 */
/* Pairing requests with their replies, for every protocol alike. */
#ifndef TRACK_EXCHANGES_H
#define TRACK_EXCHANGES_H

#include "base/table.h"
#include "track/protocol.h"

#define SLOW_REPLY ERF_SECOND
#define SCOPE_MASK (BIT_ULL(40) - 1)

enum exchange_state {
	EXCHANGE_DONE,
	EXCHANGE_OPEN,
	EXCHANGE_ANSWERING, /* a part of the answer has come */
	EXCHANGE_ANSWERED, /* it is owed no answer, and may yet get one */
};

/**
 * struct io_progress - how a storage request's latest try has fared
 * @channel: the serial of the one that it went on
 * @next_unacked: the next request on that, if @unacked
 * @psn: of its first packet
 * @more_bits: how many match bits Lustre has given it, beyond its xid
 * @delivered_us: within how long it was @delivered
 * @fabric_us: how long it has waited for the fabric
 * @bytes: of data moved
 * @status: of a reply that RDMA has brought ahead of its send
 * @connects: how often Lustre's client had connected
 * @long_send: it has several packets
 * @unpaired: the QP that would get its reply was not known
 * @unacked: it is in its channel's list
 * @delivered: it has reached the server
 * @refused: the server had no receive buffer for it
 * @resent: the transport has sent some packet of its again
 * @stuck: its latest packet was such, or asked for data that has not come
 * @early: the server has asked for more time
 */
struct io_progress {
	u32 channel;
	u32 next_unacked;
	u32 psn : 24;
	u32 more_bits : 8;
	u32 delivered_us;
	u32 fabric_us;
	u32 bytes;
	u32 status;
	u16 connects;
	bool long_send : 1;
	bool unpaired : 1;
	bool unacked : 1;
	bool delivered : 1;
	bool refused : 1;
	bool resent : 1;
	bool stuck : 1;
	bool early : 1;
};

/**
 * struct exchange - one request, as one port saw it
 * @entry: by its id, then the port, the protocol and the id's scope
 * @protocol: its protocol
 * @request: what was asked
 * @port: where
 * @asked: from the first try to the latest packet of either side
 * @tried: the time of the latest try
 * @stray: when an answer came that no open request was waiting for
 * @frame_ref: left for the report, which has seen the request and not its end; or 0
 * @io: for storage alone
 * @older: its neighbour in its queue, as an exchange_ref()
 * @newer: the other
 * @epoch: the port's, at the latest try
 * @state: how far it has got
 * @inbound: it arrived here
 * @waits: it is meant to
 * @repeats: an earlier try has had an answer
 * @overtaken: its answer was stamped before it
 * @noticed: exchanges_take_overdue() has yielded it
 */
struct exchange {
	struct table_entry entry;
	const struct protocol *protocol;
	struct request request;
	const struct port *port;
	struct period asked;
	u64 tried;
	u64 stray;
	u64 frame_ref;
	struct io_progress io;
	u32 older;
	u32 newer;
	u32 epoch;
	enum exchange_state state : 8;
	bool inbound : 1;
	bool waits : 1;
	bool repeats : 1;
	bool overtaken : 1;
	bool noticed : 1;
};

/**
 * struct exchange_queue - exchanges, each as an exchange_ref()
 * @oldest: the first to have joined
 * @newest: the last
 * @unnoticed: the oldest that exchanges_take_overdue() has not yielded
 * @count: how many
 */
struct exchange_queue {
	u32 oldest;
	u32 newest;
	u32 unnoticed;
	u32 count;
};

/**
 * struct exchanges - the latest ones
 * @table: of struct exchange
 * @abandoned: a copy of the last open or overtaken one that had to make room
 * @open: for each protocol, those that are owed an answer
 * @closed: and the last few of the rest, by which a late retry is known
 */
struct exchanges {
	struct table table;
	struct exchange abandoned;
	struct exchange_queue open[MAX_PROTOCOLS];
	struct exchange_queue closed[MAX_PROTOCOLS];
};

void exchanges_init(struct exchanges *all);
void exchanges_free(struct exchanges *all);

/* Pair the packet's message, which the protocol of this @number has read. */
void exchanges_take(struct exchanges *all, struct packet_info *pi, u8 number);

struct exchange *exchanges_find(const struct exchanges *all,
				const struct port *port,
				const struct protocol *protocol, u64 id,
				u64 scope);

/* The same request as the port of this @index saw it, or NULL. */
const struct exchange *exchange_at_port(const struct exchanges *all,
					const struct exchange *exchange,
					u32 index);

/* Yields each open one that began before @time once, the oldest first. */
const struct exchange *exchanges_take_overdue(struct exchanges *all, u8 number,
					      u64 time);

/* The first if @after is NULL, else the next; then NULL. Some are blank. */
const struct exchange *exchanges_next(const struct exchanges *all,
				      const struct exchange *after);

/* A short name for it, and never 0. It may later name another. */
static inline u32 exchange_ref(const struct exchanges *all,
			       const struct exchange *exchange)
{
	return exchange - (const struct exchange *)all->table.entries + 1;
}

static inline struct exchange *exchange_by_ref(const struct exchanges *all,
					       u32 ref)
{
	return ref ? (struct exchange *)all->table.entries + (ref - 1) : NULL;
}

static inline bool exchange_is_open(const struct exchange *exchange)
{
	return exchange->state == EXCHANGE_OPEN ||
	       exchange->state == EXCHANGE_ANSWERING;
}

/* From the first try to the end of the answer. */
static inline u64 exchange_ns(const struct exchange *exchange)
{
	return erf_time_to_ns(exchange->asked.to - exchange->asked.from);
}

/* A prompt answer to the latest try is not slow: the others may have been lost. */
static inline bool exchange_was_slow(const struct exchange *exchange)
{
	return exchange->asked.to >= time_after(exchange->tried, SLOW_REPLY) &&
	       !exchange->waits;
}

#endif /* TRACK_EXCHANGES_H */
