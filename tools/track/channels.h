/* SPDX-License-Identifier: GPL-2.0 */
/* Which RC QPs carry storage, also where no handshake or owner has said so. */
#ifndef TRACK_CHANNELS_H
#define TRACK_CHANNELS_H

#include "track/connections.h"

/* A request, by its id and the id's scope. With no scope, it is none. */
struct request_key {
	u64 id;
	u64 scope;
};

/* Memory that a request has offered, and that RDMA may name. */
struct transfer {
	struct request_key request;
	u64 address;
	u32 key;
	u32 len;
	bool holds_message;
};

enum nvme_queue { QUEUE_UNKNOWN, QUEUE_ADMIN, QUEUE_IO };

/**
 * struct channel - the packets to one QP, as one port saw them
 * @entry: by the port, the QP and the LIDs
 * @back: the other way of the same connection, or NULL
 * @service: what it carries
 * @queue: for NVMe, which set of commands
 * @doubtful: so far it only looks as if it did
 * @takes_commands: NVMe's go this way
 * @serial: differs from that of any other channel
 * @connection: the serial of its connection, or 0
 * @first_unacked: the oldest request without an acknowledgment; see io_progress
 * @last_unacked: the newest
 * @transfer: what its latest RDMA named
 * @sending: whom its present send or write is for
 * @responding: and its present response to a read
 */
struct channel {
	struct table_entry entry;
	struct channel *back;
	enum service service : 8;
	enum nvme_queue queue : 8;
	bool doubtful;
	bool takes_commands;
	u32 serial;
	u32 connection;
	u32 first_unacked;
	u32 last_unacked;
	struct transfer transfer;
	struct request_key sending;
	struct request_key responding;
};

struct channels {
	struct table table;
	u32 serial;
};

void channels_init(struct channels *all);
void channels_prefetch(const struct channels *all, const struct glimpse *g,
		       u32 step);

struct channel *channel_find(const struct channels *all,
			     const struct port *port, struct lids lids, u32 qp);

/* The packet's, if it has one or if its connection calls for one; else NULL. */
struct channel *channel_of(struct channels *all, const struct packet_info *pi,
			   u32 qp);

/* The packet's, which is made anew unless it carries @service. */
struct channel *channel_open(struct channels *all, const struct packet_info *pi,
			     enum service service);

/* The packet goes the other way of @forth. Returns its own channel. */
struct channel *channel_answer(struct channels *all,
			       const struct packet_info *pi,
			       struct channel *forth);

/* Its QP has been put to some other use. */
void channel_close(struct channels *all, struct channel *channel);

static inline u32 channel_qp(const struct channel *channel)
{
	return channel->entry.key.a;
}

static inline bool service_is_storage(enum service service)
{
	return service == SERVICE_LUSTRE || service == SERVICE_NFS ||
	       service == SERVICE_NVME;
}

#endif /* TRACK_CHANNELS_H */
