/* SPDX-License-Identifier: GPL-2.0 */
/* Which two QPs belong together, and what service they carry. */
#ifndef TRACK_CONNECTIONS_H
#define TRACK_CONNECTIONS_H

#include <netinet/in.h>

#include "base/table.h"
#include "track/packet_info.h"

/**
 * struct endpoint - one end of a connection; what is not known is 0
 * @lid: its port's
 * @qp: its queue pair
 * @address: its IP address; one of IPv4 is mapped into IPv6
 * @port: its IP port
 */
struct endpoint {
	u32 lid;
	u32 qp;
	struct in6_addr address;
	u16 port;
};

enum { CLIENT, SERVER };

/**
 * struct connection - as one port saw it
 * @entry: by the port, and the client's LID and communication id
 * @ends: the one that asked for it, and the one that accepted
 * @service: the service id that was asked for
 * @serial: differs from that of any other connection that has had this entry
 */
struct connection {
	struct table_entry entry;
	struct endpoint ends[2];
	u64 service;
	u32 serial;
};

/**
 * struct connections - the latest ones
 * @table: of struct connection
 * @by_qp: leads to them from a packet's port, LIDs and destination QP
 * @serial: the last that was given out
 */
struct connections {
	struct table table;
	struct table by_qp;
	u32 serial;
};

void connections_init(struct connections *all);
void connections_free(struct connections *all);

/* Learn from the CM's REQ, and from its REP or REJ. Both set pi->connection. */
void connections_request(struct connections *all, struct packet_info *pi);
void connections_reply(struct connections *all, struct packet_info *pi);

/* That of the packets that @port sees go between @lids to @qp, or NULL. */
const struct connection *connection_of(const struct connections *all,
				       const struct port *port,
				       struct lids lids, u32 qp);

#endif /* TRACK_CONNECTIONS_H */
