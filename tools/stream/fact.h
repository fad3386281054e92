/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of hosts, connections and owners, as it travels in items. */
#ifndef STREAM_FACT_H
#define STREAM_FACT_H

#include "base/address.h"
#include "stream/owner.h"

#define HOST_NAME_LEN 65
#define HOST_ADDRESSES 4

/**
 * struct host - the holder of a LID; what is not known is empty or 0
 * @lid: the LID
 * @guid: its port's
 * @addresses: its IP addresses, the unused ones last
 * @name: its name
 * @listed: a list of names gave that
 * @of_port: a port that was captured gave it, so its file says so already
 * @shared: another LID has that name too
 * @renewed: the LID has changed hands, so what was known before is void
 */
struct host {
	u32 lid;
	u64 guid;
	struct in6_addr addresses[HOST_ADDRESSES];
	char name[HOST_NAME_LEN];
	bool listed;
	bool of_port;
	bool shared;
	bool renewed;
};

enum { CLIENT, SERVER };

/* What the CM's messages said of a connection. @service is the service id. */
struct handshake {
	struct endpoint ends[2];
	u64 service;
};

/* Each holds until another is told of the same LID or QP. */
union fact {
	struct host host; /* of an ITEM_HOST */
	struct handshake handshake; /* of an ITEM_CONNECTION */
	struct ownership ownership; /* of an ITEM_OWNER */
};

#endif /* STREAM_FACT_H */
