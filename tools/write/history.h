/* SPDX-License-Identifier: GPL-2.0 */
/* The latest items of a stream, in a fixed amount of memory. */
#ifndef WRITE_HISTORY_H
#define WRITE_HISTORY_H

#include "stream/ledger.h"
#include "write/facts.h"

struct history_block;

/**
 * struct history - a ring of blocks, of which the oldest is reused
 * @blocks: all of them
 * @nr_blocks: how many
 * @oldest: the index of the first in use
 * @newest: that of the last
 * @last: its last chunk, or NULL
 * @packets: how many are held
 * @forgotten: how many were, and are no more
 * @forgotten_time: the time of the last of those
 * @registry: has the packets' ports
 * @before: the ports as they stood before the oldest item
 * @facts: and the facts
 */
struct history {
	struct history_block *blocks;
	size_t nr_blocks;
	size_t oldest;
	size_t newest;
	struct chunk *last;
	u64 packets;
	u64 forgotten;
	u64 forgotten_time;
	struct registry *registry;
	struct ledger before;
	struct facts facts;
};

struct history_cursor {
	size_t block;
	size_t offset;
};

int history_init(struct history *h, u64 bytes, struct registry *registry);
void history_destroy(struct history *h);
void history_add(struct history *h, const struct item *item);

static inline struct history_cursor history_begin(const struct history *h)
{
	return (struct history_cursor){ .block = h->oldest };
}

/* False at the end. The item is good until the next is added. */
bool history_next(const struct history *h, struct history_cursor *at,
		  struct item *item);

#endif /* WRITE_HISTORY_H */
