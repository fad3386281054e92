/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's counts over all its captures. Those may follow each other, overlap,
 * or end without their counts, and a file may hold several.
 */
#ifndef SOURCE_ACCOUNT_H
#define SOURCE_ACCOUNT_H

#include "stream/stream.h"

/**
 * struct part - a capture of one port, from its provenance to its final counts
 * @base: the port's counts before it, to which its own are added
 * @start: when it began
 * @packets: how many the file had given of the port by then
 * @filter: what its packets have passed, interned; or NULL
 * @lossy: it has told of loss
 */
struct part {
	struct counts base;
	u64 start;
	u64 packets;
	const char *filter;
	bool lossy;
};

/**
 * struct file_port - what one file has of one port
 * @port: the port
 * @next: the file's next
 * @packets: how many have been read
 * @hinted: how many they say were lost before them
 * @last: the time of the last of them, or of its last event
 * @filter: that of its latest provenance
 * @resumed: it goes on after final counts, with no new provenance
 * @joined: mergecap wrote the file, and may have folded captures into one
 * @added: of @packets, those that the account has
 * @parts: the captures that have not ended, or else the last that did
 * @nr_open: how many have not
 * @captures: the most that may have run at once
 * @fresh: no state has come since the provenance
 * @intact: an event came before the first packet, as it does when we write
 * @rewound: its time has gone back, as in files that were put end to end
 */
struct file_port {
	const struct port *port;
	struct file_port *next;
	u64 packets;
	u64 hinted;
	u64 last;
	const char *filter;
	bool resumed;
	bool joined;
	u64 added;
	struct part *parts;
	u32 nr_open;
	u32 captures;
	bool fresh;
	bool intact;
	bool rewound;
};

struct covered {
	struct period period;
	const char *filter;
};

/**
 * struct account - one port
 * @total: its counts so far
 * @base: what they were at @base_time
 * @base_time: when the latest capture began
 * @packets: how many have been passed on
 * @nr_open: captures that have not ended
 * @overlapped: some have shared packets, so their sums do not hold
 * @covered: the latest times of which whole captures have been read
 * @nr_covered: how many
 * @lacking: a time for which a capture has lacked its counts or some packets.
 *	Another, which has not ended, may yet make up for it.
 * @uncounted: it was the counts
 * @gap: the part of @lacking in which any packet may be missing
 * @hinted: what the port has lost at least, by the packets' hints
 */
struct account {
	struct counts total;
	struct counts base;
	u64 base_time;
	u64 packets;
	u32 nr_open;
	bool overlapped;
	struct covered *covered;
	u32 nr_covered;
	struct period lacking;
	bool uncounted;
	struct period gap;
	u64 hinted;
};

void account_begin(struct account *a, struct file_port *fp, u64 time);

/* These two return whether @a->total is worth passing on. */
bool account_counts(struct account *a, struct file_port *fp,
		    const struct item *item);
bool account_end_of_file(struct account *a, struct file_port *fp);

/* Has a whole capture given all that one with @filter can have of @time? */
bool account_covers(const struct account *a, u64 time, const char *filter);

#endif /* SOURCE_ACCOUNT_H */
