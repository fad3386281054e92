/* SPDX-License-Identifier: GPL-2.0 */
/* Pairing requests with their replies, for every protocol alike. */
#ifndef TRACK_EXCHANGES_H
#define TRACK_EXCHANGES_H

#include "base/table.h"
#include "track/protocol.h"

#define SLOW_REPLY ERF_SECOND

enum exchange_state {
	EXCHANGE_DONE,
	EXCHANGE_OPEN,
	EXCHANGE_ANSWERING, /* a part of the answer has come */
	EXCHANGE_ANSWERED, /* before this try; it may yet get a second answer */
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
 * @epoch: the port's, at the latest try
 * @state: how far it has got
 * @inbound: it arrived here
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
	u32 epoch;
	enum exchange_state state : 8;
	bool inbound;
};

/**
 * struct exchanges - the latest ones
 * @table: of struct exchange
 * @abandoned: a copy of the last open one that had to make room
 */
struct exchanges {
	struct table table;
	struct exchange abandoned;
};

void exchanges_init(struct exchanges *all);
void exchanges_free(struct exchanges *all);

/* Pair the packet's message, which the protocol of this @number has read. */
void exchanges_take(struct exchanges *all, struct packet_info *pi, u8 number);

/* The first if @after is NULL, else the next; then NULL. */
const struct exchange *exchanges_next(const struct exchanges *all,
				      const struct exchange *after);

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
	       !exchange->protocol->unhurried;
}

#endif /* TRACK_EXCHANGES_H */
