/* SPDX-License-Identifier: GPL-2.0 */
/* Watching a port's state and its counters, which are never cleared. */
#ifndef LIVE_MONITOR_H
#define LIVE_MONITOR_H

#include "live/adapter.h"

#define MONITOR_ERROR_COUNTERS 12
/* A chip has up to this many receive contexts, each with a counter of drops. */
#define MONITOR_CONTEXTS 160
/* The most that one look can yield. */
#define MONITOR_MAX_ITEMS (MONITOR_ERROR_COUNTERS + MONITOR_CONTEXTS + 1)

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
 * struct monitor - one port
 * @adapter: its adapter
 * @port: what its items are about
 * @state: as last seen
 * @errors: its error, discard and transmit-wait counters
 * @packets: its packet counters, by direction
 * @crossed: how far those have risen
 * @data: its counters of flits, by direction
 * @flits: how far those have risen
 * @drops_folder: where @drops are. There are too many to keep each one open.
 * @drops: by context
 * @nr_drops: how many contexts the driver uses
 * @dropped: how far all of those have risen
 * @missing: inbound packets that had crossed but not been seen, at the last look
 * @were_more: that was more than at the look before
 */
struct monitor {
	struct adapter adapter;
	const struct port *port;
	struct port_state state;
	struct watched_counter errors[MONITOR_ERROR_COUNTERS];
	struct watched_counter packets[2];
	u64 crossed[2];
	struct watched_counter data[2];
	u64 flits[2];
	int drops_folder;
	struct drop_counter drops[MONITOR_CONTEXTS];
	unsigned int nr_drops;
	u64 dropped;
	s64 missing;
	bool were_more;
};

void monitor_open(struct monitor *monitor, const struct adapter *adapter,
		  const struct port *port);
void monitor_close(struct monitor *monitor);

/* These put what has changed in @items, with no time, and return how many. */
unsigned int monitor_state(struct monitor *monitor, struct item *items);
unsigned int monitor_errors(struct monitor *monitor, struct item *items);

/* Bring @monitor->crossed up to date. False if it cannot be. */
bool monitor_packets(struct monitor *monitor);

/* The same, and add the packets and their bytes to @sum. */
bool monitor_traffic(struct monitor *monitor, struct crossed *sum);

/* Then @monitor->dropped, given how many inbound packets the tap has @seen. */
void monitor_drops(struct monitor *monitor, u64 seen, bool last);

#endif /* LIVE_MONITOR_H */
