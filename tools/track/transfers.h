/* SPDX-License-Identifier: GPL-2.0 */
/* Which storage request an RDMA, or a later message, belongs to. */
#ifndef TRACK_TRANSFERS_H
#define TRACK_TRANSFERS_H

#include "decode/storage.h"
#include "track/channels.h"
#include "track/exchanges.h"

/* The things by which a later packet refers to a request. */
enum mark_kind {
	MARK_MEMORY, /* an address; see transfers_offer() */
	MARK_READ, /* the PSN of an RDMA read's response */
	MARK_COOKIE, /* o2iblnd's name for a transfer */
	MARK_BITS, /* the match bits of a Lustre request that was sent again */
	MARK_COMMAND, /* the id of an NVMe command, until its QPs are paired */
};

struct mark {
	struct table_entry entry;
	struct transfer transfer;
};

/* A mark is for a packet that will cross @pi's port between @lids. */
struct mark_key {
	enum mark_kind kind;
	struct lids lids;
	u64 value;
	u32 key;
};

struct knowledge;

/* The first makes it if need be. The last removes it; false if there is none. */
struct transfer *mark_get(struct knowledge *k, const struct packet_info *pi,
			  struct mark_key key);
struct transfer *mark_find(struct knowledge *k, const struct packet_info *pi,
			   struct mark_key key);
bool mark_take(struct knowledge *k, const struct packet_info *pi,
	       struct mark_key key, struct transfer *transfer);

/* The packet's peer may now read or write the memory that its header offers. */
void transfers_offer(struct knowledge *k, const struct packet_info *pi,
		     struct request_key request);

/*
 * Whom the packet's RDMA or the rest of its send is for, if anybody. Sets
 * @holds_message if its payload begins a message.
 */
struct request_key transfers_take(struct knowledge *k, struct packet_info *pi,
				  bool *holds_message);

#endif /* TRACK_TRANSFERS_H */
