/* SPDX-License-Identifier: GPL-2.0 */
/* Which captured port had which LID, and when, by that port's own clock. */
#ifndef REPORT_HOLDERS_H
#define REPORT_HOLDERS_H

#include "base/table.h"
#include "stream/per_port.h"
#include "track/packet_info.h"

struct holders {
	struct table by_lid;
	struct per_port ports;
};

void holders_init(struct holders *all);
void holders_free(struct holders *all);

/* The port has this LID from @time on; 0 is none. */
void holders_set(struct holders *all, const struct port *port, u32 lid,
		 u64 time);

/* Take a packet that goes from one port to one other. */
void holders_packet(struct holders *all, const struct packet_info *pi);

/* One of those that have ever had @lid; NULL after the last, or if too many. */
const struct port *holders_nth(const struct holders *all, u32 lid, u32 nth);

/* No port but @port has ever had @lid. */
bool holders_alone(const struct holders *all, u32 lid, const struct port *port);

/*
 * Did @port have @lid all through @period? A port can have more LIDs than the one
 * that it states, so @proved is a time when a packet for @lid reached it, or 0.
 */
bool holders_had(struct holders *all, const struct port *port, u32 lid,
		 struct period period, u64 proved);

/* May @port have received a packet from @lid? */
bool holders_heard(struct holders *all, const struct port *port, u32 lid);

#endif /* REPORT_HOLDERS_H */
