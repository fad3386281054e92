/* SPDX-License-Identifier: GPL-2.0 */
/* Watching a port's state and its counters, which are never cleared. */
#ifndef LIVE_WATCH_H
#define LIVE_WATCH_H

#include "adapter.h"

#define WATCH_ERROR_COUNTERS 12
/* The most that one look can yield. */
#define WATCH_MAX_ITEMS (WATCH_ERROR_COUNTERS + 1)

struct watched_counter {
	int fd;
	u64 value;
};

/**
 * struct watch - one port
 * @adapter: its adapter
 * @port: what its items are about
 * @state: as last seen
 * @errors: its error, discard and transmit-wait counters
 * @packets: its packet counters, by direction
 * @crossed: how far those have risen
 */
struct watch {
	struct adapter adapter;
	const struct port *port;
	struct port_state state;
	struct watched_counter errors[WATCH_ERROR_COUNTERS];
	struct watched_counter packets[2];
	u64 crossed[2];
};

void watch_open(struct watch *watch, const struct adapter *adapter,
		const struct port *port);
void watch_close(struct watch *watch);

/* These put what has changed in @items, with no time, and return how many. */
unsigned int watch_state(struct watch *watch, struct item *items);
unsigned int watch_errors(struct watch *watch, struct item *items);

/* Bring @watch->crossed up to date. False if it cannot be. */
bool watch_packets(struct watch *watch);

#endif /* LIVE_WATCH_H */
