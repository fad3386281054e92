/* SPDX-License-Identifier: GPL-2.0 */
/* How far the ports' clocks are apart, by the packets that two of them saw. */
#ifndef REPORT_CLOCKS_H
#define REPORT_CLOCKS_H

#include "report/coverage.h"

#define CLOCK_WINDOWS 32

/**
 * struct delays - arrival less departure, each by its own port's clock
 * @count: packets
 * @least: of them all
 * @most: of them all
 * @floor: the least of those that the majority agrees with
 * @votes: the size of that majority
 * @recent: the least lately
 * @slower: how many in a row have been far above that
 * @recent_time: when the latest packet left
 */
struct delays {
	u64 count;
	s64 least;
	s64 most;
	s64 floor;
	u64 votes;
	s64 recent;
	u32 slower;
	u64 recent_time;
};

/**
 * struct port_pair - two ports that have shared packets
 * @entry: by their indexes, the lower first
 * @ways: from the lower, and to it
 * @start: of the first window, by the lower one's clock
 * @shift: a window is two to this power of ERF time
 * @used: for each way, a bit for each window that has a packet
 * @windows: the least delay in each
 */
struct port_pair {
	struct table_entry entry;
	struct delays ways[2];
	u64 start;
	u32 shift;
	u32 used[2];
	s64 windows[2][CLOCK_WINDOWS];
};

/* A sudden change of offset, at some time in @when. */
struct clock_step {
	s64 size;
	struct period when;
};

/**
 * struct clock_course - how one clock's offset from another's changed
 * @against: the other's port; which of the two moved cannot be told
 * @nr_steps: entries in @steps; any more are left out
 * @steps: timed by the clock of the lower port
 * @drift: seconds gained in a second, steps aside; 0 if none is proved
 */
struct clock_course {
	unsigned int against;
	unsigned int nr_steps;
	struct clock_step steps[4];
	double drift;
};

/**
 * struct clock - one port's
 * @reference: the lowest port that it can be compared with; itself if none
 * @offset: how far it is ahead of that port's, before any step
 * @error: how far off @offset can be
 * @one_way: somewhere on the way to @reference, packets went one way only. The
 *	time that they took is in @offset, and not in @error.
 * @packets: seen here and at another port
 * @course: its steps and drift
 */
struct clock {
	unsigned int reference;
	s64 offset;
	u64 error;
	bool one_way;
	u64 packets;
	struct clock_course course;
};

void port_pairs_init(struct table *port_pairs);

/* NULL if there is no room. */
struct port_pair *port_pair_of(struct table *port_pairs, u32 from, u32 to);

static inline struct delays *port_pair_way(struct port_pair *port_pair,
					   u32 from, u32 to)
{
	return &port_pair->ways[from > to];
}

/* NULL if the two have shared no packet. */
struct port_pair *port_pairs_find(const struct table *port_pairs, u32 from,
				  u32 to);

void port_pair_add(struct port_pair *port_pair, u32 from, u32 to, u64 sent,
		   u64 arrived);

/* When, by the clock of @to, packets sent in @sent can have arrived. */
struct period port_pairs_arrival(const struct table *port_pairs, u32 from,
				 u32 to, struct period sent);

/* One for each port, to be freed. */
struct clock *clocks_solve(const struct table *port_pairs,
			   const struct coverages *coverages);

#endif /* REPORT_CLOCKS_H */
