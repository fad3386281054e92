/* SPDX-License-Identifier: GPL-2.0 */
/* Which two QPs belong together, and what service they carry. */
#ifndef TRACK_CONNECTIONS_H
#define TRACK_CONNECTIONS_H

#include "base/table.h"
#include "stream/fact.h"
#include "track/learnt_field.h"
#include "track/services.h"

#define SERVED_BITS BIT(18)

/**
 * struct connection - as one port saw it
 * @entry: by the port, and the client's LID and communication id
 * @ends: the one that asked for it, and the one that accepted
 * @service: the service id that was asked for
 * @kind: what it is for; see service_name()
 * @tries: how often a packet may be sent; 0 if that is not known
 * @nvme_queue: an enum nvme_queue
 * @owned: its node has told who has it. With no ports in @ends and no @service,
 *	it is not known which end asked, and the node's own is called the client.
 * @pid: that owner's
 * @tcp_ports: of IPoIB: the latest message's, the node's own in the high half;
 *	outbound and inbound
 * @serial: differs from that of any other connection that has had this entry
 */
struct connection {
	struct table_entry entry;
	struct endpoint ends[2];
	u64 service;
	enum service kind : 8;
	u8 tries;
	u8 nvme_queue;
	bool owned;
	u32 pid;
	u32 tcp_ports[2];
	u32 serial;
};

/**
 * struct connections - the latest ones
 * @table: of struct connection
 * @by_qp: leads to them from a packet's port, LIDs and destination QP
 * @serial: the last that was given out
 * @nr_served: how many bits are set in @served
 * @served: a bit for the QPs of each one that has a kind, by their lowest bits
 */
struct connections {
	struct table table;
	struct table by_qp;
	u32 serial;
	u32 nr_served;
	u64 served[SERVED_BITS / 64];
};

void connections_init(struct connections *all);
void connections_free(struct connections *all);

/* Learn from the CM's REQ, and from its REP or REJ. Both set pi->connection. */
struct connection *connections_request(struct connections *all,
				       struct packet_info *pi);
void connections_reply(struct connections *all, struct packet_info *pi);

/* Learn what a file says of a handshake that it may lack. */
void connections_learn(struct connections *all, const struct port *port,
		       const struct handshake *handshake);

/* The first packet of this ownership will make a connection. */
void connections_expect(struct connections *all, const struct ownership *is);

/* False if no connection that has this QP is for a known service. */
static inline bool connections_may_serve(const struct connections *all, u32 qp)
{
	return all->served[qp % SERVED_BITS / 64] & BIT_ULL(qp % 64);
}

/* Set pi->connection of an RC or UC packet. @is: its QP's ownership, or NULL. */
void connections_take(struct connections *all, struct packet_info *pi,
		      const struct ownership *is);

/* ipoib.ports */
extern const struct learnt_field connection_fields[];

void connections_prefetch(const struct connections *all,
			  const struct glimpse *g, u32 step);

/* That of the packets that @port sees go between @lids to @qp, or NULL. */
const struct connection *connection_of(const struct connections *all,
				       const struct port *port,
				       struct lids lids, u32 qp);

/* What its messages' shape has shown it to be for, or else its connection. */
static inline enum service packet_service(const struct packet_info *pi)
{
	if (pi->service || !pi->connection)
		return pi->service;
	return pi->connection->kind;
}

/* The @tcp_ports of the message that the packet is part of, or answers; or 0. */
u32 connection_tcp_ports(const struct packet_info *pi);

#endif /* TRACK_CONNECTIONS_H */
