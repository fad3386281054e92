/* SPDX-License-Identifier: GPL-2.0 */
/* Where each port's packets go, and which of them did not get there. */
#ifndef REPORT_DELIVERY_H
#define REPORT_DELIVERY_H

#include "report/clocks.h"
#include "report/holders.h"
#include "report/identity.h"

#define ROUTE_BITS 18

/**
 * struct route - the packets from one port to one destination
 * @entry: by the port and the route, then the LIDs
 * @from: the port
 * @to: the port that has been seen to receive them, or NULL
 * @crossed: when it last did, by its own clock
 * @port_pair: between the two; NULL if there was no room
 * @ambiguous: more than one port has
 * @strays: packets that went missing while there was no @to
 */
struct route {
	struct table_entry entry;
	struct coverage *from;
	struct coverage *to;
	u64 crossed;
	struct port_pair *port_pair;
	bool ambiguous;
	u32 strays;
};

/**
 * struct sent - a packet that left a port
 * @route: its route
 * @id: see struct identity
 * @frame_ref: its frame
 * @time: when it left
 * @copies: when those left that it could have been mistaken for, and itself
 * @searched: the part of the stream in which its arrival was looked for
 * @doubt: why its arrival might not show
 * @ordered: see struct identity
 * @unless_passed: a doubt that holds unless packets of its flow arrived before
 *	it and after
 */
struct sent {
	struct route *route;
	u64 id;
	u64 frame_ref;
	u64 time;
	struct period copies;
	struct period searched;
	enum doubt doubt;
	enum doubt unless_passed;
	bool ordered;
};

struct delivery {
	struct findings *findings;
	const struct coverages *coverages;
	struct holders holders;
	struct table table;
	struct table port_pairs;
	struct table flows;
	struct table wanted;
	u64 now; /* of the latest arrival, or the end of time */
	struct suspect *suspects; /* a ring */
	u64 oldest;
	u64 newest;
};

void delivery_init(struct delivery *delivery, struct findings *findings,
		   const struct coverages *coverages);

/* An outbound packet's; NULL if there is no room, which is noted. */
struct route *route_of(struct delivery *delivery, const struct packet_info *pi,
		       u32 hops);

/* A packet has been seen at both ends; see struct identity for @hops_back. */
void route_crossed(struct delivery *delivery, struct route *route, u64 sent,
		   struct coverage *to, u64 arrived, u32 hops_back);

/* The least time that the route's packets have lately taken, or NULL. */
const s64 *route_delay(const struct route *route);

/* For a departure that will soon be given to one of the next two. */
void delivery_prefetch(const struct delivery *delivery, u32 route_index, u64 id,
		       u32 step);

/* These two are called for packets in the order in which they left. */
void delivery_arrived(struct delivery *delivery, const struct sent *sent,
		      u64 arrived);
void delivery_missing(struct delivery *delivery, const struct sent *sent);

/* Every arrival, as it comes: it may be that of a packet given up as missing. */
void delivery_arrival(struct delivery *delivery, u64 id, u64 time);

/* Judge the missing packets. Returns the clocks, and frees the rest. */
struct clock *delivery_finish(struct delivery *delivery);

#endif /* REPORT_DELIVERY_H */
