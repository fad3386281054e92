/* SPDX-License-Identifier: GPL-2.0 */
/* How far the ports' clocks are apart, by the packets that two of them saw. */
#ifndef REPORT_CLOCKS_H
#define REPORT_CLOCKS_H

#include "report/coverage.h"

/**
 * struct delays - arrival less departure, each by its own port's clock
 * @count: packets
 * @least: of them all
 * @most: of them all
 * @floor: the least of those that the majority agrees with
 * @votes: the size of that majority
 * @recent: the least lately
 * @recent_time: when the latest packet left
 */
struct delays {
	u64 count;
	s64 least;
	s64 most;
	s64 floor;
	u64 votes;
	s64 recent;
	u64 recent_time;
};

/* Both ways between two ports. */
struct port_pair {
	struct table_entry entry;
	struct delays ways[2];
};

/**
 * struct clock - one port's
 * @reference: the lowest port that it can be compared with; itself if none
 * @offset: how far it is ahead of that port's
 * @error: how far off @offset can be
 * @one_way: somewhere on the way to @reference, packets went one way only. The
 *	time that they took is in @offset, and not in @error.
 * @packets: seen here and at another port
 */
struct clock {
	unsigned int reference;
	s64 offset;
	u64 error;
	bool one_way;
	u64 packets;
};

void port_pairs_init(struct table *port_pairs);

/* NULL if there is no room. */
struct port_pair *port_pair_of(struct table *port_pairs, u32 from, u32 to);

static inline struct delays *port_pair_way(struct port_pair *port_pair,
					   u32 from, u32 to)
{
	return &port_pair->ways[from > to];
}

void delays_add(struct delays *delays, u64 sent, u64 arrived);

/* When, by the clock of @to, packets sent in @sent can have arrived. */
struct period port_pair_arrival(struct port_pair *port_pair, u32 from, u32 to,
				struct period sent);

/* One for each port, to be freed. */
struct clock *clocks_solve(const struct table *port_pairs,
			   const struct coverages *coverages);

#endif /* REPORT_CLOCKS_H */
