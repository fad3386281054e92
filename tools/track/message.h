/* SPDX-License-Identifier: GPL-2.0 */
/* All that a protocol has to say of a packet, for it to be paired and judged. */
#ifndef TRACK_MESSAGE_H
#define TRACK_MESSAGE_H

#include "base/times.h"

struct lids {
	u32 source;
	u32 dest;
};

static inline struct lids lids_back(struct lids lids)
{
	return (struct lids){ lids.dest, lids.source };
}

enum message_role {
	MESSAGE_OTHER, /* it takes no part in an exchange */
	MESSAGE_REQUEST,
	MESSAGE_PARTIAL, /* a part of the answer, and not its last */
	MESSAGE_REPLY,
	MESSAGE_CANCEL, /* the exchange ends, and not for want of an answer */
};

enum message_failure {
	FAILURE_NONE,
	FAILURE_STATUS, /* a management packet's status, or a broken transfer */
	FAILURE_REFUSED,
	FAILURE_ERROR, /* the server could not do it, and that is not routine */
};

/**
 * struct request - what was asked. It is compared as bytes, and has no padding.
 * @lids: from and to; both 0 on a directed route, where each hop has its own
 * @operation: the protocol's number for it; requests are timed by this
 * @argument: tells it from another with the same id, but makes no other finding
 * @subject: an address or a GID that it is about; this tells only failures apart
 * @detail: whatever else the protocol needs to put it into words
 */
struct request {
	struct lids lids;
	u32 operation;
	u32 argument;
	u8 subject[16];
	u8 detail[16];
};

/**
 * struct message - one packet's part in an exchange
 * @role: that part
 * @id: what the request and its reply have in common
 * @scope: whose id it is, such as the asker's LID; it has at most 40 bits
 * @again: a request that says of itself that it has been sent before
 * @waits: a request that is meant to wait, and is owed no answer by any time
 * @failure: what it reports, whether or not its request was seen
 * @status: tells that failure from others
 * @request: what it is about
 */
struct message {
	enum message_role role;
	u64 id;
	u64 scope;
	bool again;
	bool waits;
	enum message_failure failure;
	u64 status;
	struct request request;
};

#endif /* TRACK_MESSAGE_H */
