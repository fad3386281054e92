/* SPDX-License-Identifier: GPL-2.0 */
/* Watching a port's state and its counters, which are never cleared. */
#ifndef LIVE_WATCH_H
#define LIVE_WATCH_H

#include "live/adapter.h"

#define WATCH_ERROR_COUNTERS 12
/* A chip has up to this many receive contexts, each with a counter of drops. */
#define WATCH_CONTEXTS 160
/* The most that one look can yield. */
#define WATCH_MAX_ITEMS (WATCH_ERROR_COUNTERS + WATCH_CONTEXTS + 1)

struct watched_counter {
	int fd;
	u64 value;
};

/* Packets that the chip dropped because one context's queue was full. */
struct drop_counter {
	u64 value;
	u64 unreported;
	char name[24];
};

/**
 * struct watch - one port
 * @adapter: its adapter
 * @port: what its items are about
 * @state: as last seen
 * @errors: its error, discard and transmit-wait counters
 * @packets: its packet counters, by direction
 * @crossed: how far those have risen
 * @drops_folder: where @drops are. There are too many to keep each one open.
 * @drops: by context
 * @nr_drops: how many contexts the driver uses
 * @dropped: how far all of those have risen
 * @was_receiving: packets had come in before the last look
 */
struct watch {
	struct adapter adapter;
	const struct port *port;
	struct port_state state;
	struct watched_counter errors[WATCH_ERROR_COUNTERS];
	struct watched_counter packets[2];
	u64 crossed[2];
	int drops_folder;
	struct drop_counter drops[WATCH_CONTEXTS];
	unsigned int nr_drops;
	u64 dropped;
	bool was_receiving;
};

void watch_open(struct watch *watch, const struct adapter *adapter,
		const struct port *port);
void watch_close(struct watch *watch);

/* These put what has changed in @items, with no time, and return how many. */
unsigned int watch_state(struct watch *watch, struct item *items);
unsigned int watch_errors(struct watch *watch, struct item *items);

/* Bring @watch->crossed and ->dropped up to date. False if they cannot be. */
bool watch_packets(struct watch *watch);

#endif /* LIVE_WATCH_H */
