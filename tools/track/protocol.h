/* SPDX-License-Identifier: GPL-2.0 */
/* The protocols that have requests and replies. Each is one small file. */
#ifndef TRACK_PROTOCOL_H
#define TRACK_PROTOCOL_H

#include "track/names.h"
#include "track/packet_info.h"

#define MAX_PROTOCOLS 32

/* What it means when a request has the id and the words of an earlier one. */
enum id_use {
	IDS_EXPIRE, /* a retry, unless half a minute has passed */
	IDS_LAST, /* a retry */
	IDS_RECUR, /* a new request */
};

/**
 * struct protocol - one of them; protocol.c lists them
 * @transports: a bit for each enum transport that can carry it. IPoIB over RC
 *	counts as IPoIB.
 * @storage: its service, if it is one of storage; it then gets only such packets
 * @patience: how long a request may go unanswered
 * @incidental: its requests are repeated as a matter of course, and are not timed
 * @ids: how it uses them
 * @read: is the packet one of its messages? If so, fill in pi->message, which is
 *	zero, and tell @k whatever else it teaches.
 * @name: add the two words for an operation, such as "SA" and "PathRecord"; to one
 *	text, with a blank between. They are a finding's protocol and operation.
 * @describe: add a request in words, as in "SA Get(PathRecord) from a to b"
 * @explain: add the words for a message's failure, as in "had an error status"
 * @summary: add what a packet of its means, as in "NFS4 LOOKUP reply", or nothing.
 *	Its line has this before the job and the transport. It may be NULL.
 * @put_id: for storage: add a request's id, as in "xid 0x1c"
 */
struct protocol {
	u32 transports;
	enum service storage;
	u64 patience;
	bool incidental;
	enum id_use ids;
	bool (*read)(struct knowledge *k, struct packet_info *pi);
	void (*name)(struct text *class, struct text *operation, u32 number);
	void (*describe)(struct text *t, const struct request *request,
			 const struct names *names, u64 time);
	void (*explain)(struct text *t, struct packet_info *pi);
	void (*summary)(struct text *t, struct packet_info *pi);
	void (*put_id)(struct text *t, u64 id);
};

/* Offer the packet to each. Returns the index of the one that took it, or -1. */
int protocol_read(struct knowledge *k, struct packet_info *pi);

/* Its index, which is less than MAX_PROTOCOLS. */
u8 protocol_number(const struct protocol *protocol);

#endif /* TRACK_PROTOCOL_H */
