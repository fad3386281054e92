/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a live source tells between its packets: the ports, their counts, states
 * and error counters, steps of the clock, and why the capture ended.
 */
#ifndef LIVE_EVENTS_H
#define LIVE_EVENTS_H

#include <signal.h>

#include "live/capture.h"
#include "live/monitor.h"

#define MAX_EVENTS (OPASNC_MAX_ADAPTERS * (MONITOR_MAX_ITEMS + 1) + 2)

/**
 * struct round - where the source has got to
 * @fence: every older packet has been taken from the ring
 * @ended: so have the last ones
 * @stopping: the source has been asked to stop
 */
struct round {
	u64 fence;
	bool ended;
	volatile sig_atomic_t stopping;
};

struct watched_port {
	struct monitor monitor;
	bool has_crossed;
	u64 lost; /* when its counts were last yielded */
	struct counts early;
};

/**
 * struct events - one capture's
 * @capture: its device and adapters
 * @round: the source's
 * @ports: by slot
 * @nr_ports: how many
 * @has_begun: a round has ended, which shows that the tap is live
 * @failed: the module ended the capture
 * @state_time: the fence when the states were last read
 * @counter_time: the same for the error counters
 * @early_time: and for the ports' share of the early counts
 * @wall_offset: from the monotonic clock to the wall clock, when last compared
 * @note: the text of the latest ITEM_NOTE
 * @queue: the events that have been found
 * @count: how many
 * @next: the first that has not been taken
 */
struct events {
	const struct capture *capture;
	const struct round *round;
	struct watched_port ports[OPASNC_MAX_ADAPTERS];
	u32 nr_ports;
	bool has_begun;
	bool failed;

	u64 state_time;
	u64 counter_time;
	u64 early_time;
	s64 wall_offset;
	struct opasnc_reason note;

	struct item queue[MAX_EVENTS];
	u32 count;
	u32 next;
};

/* @e starts zeroed. This registers the ports, and queues them and their states. */
void events_open(struct events *e, const struct capture *capture,
		 const struct round *round, const struct live_config *config);
void events_close(struct events *e);

/* These add to the queue: one event, a round's own, and those ahead of a round. */
struct item *events_add(struct events *e, enum item_kind kind,
			const struct port *port);
int events_look(struct events *e);
int events_add_early_counts(struct events *e, u64 time);

/* False once the queue is empty. */
bool events_next(struct events *e, struct item *item);

/* Read the ports' counters of packets; the last time, just before the tap stops. */
void events_read_crossed(struct events *e);
/* How many packets those had counted in all. */
u64 events_crossed(const struct events *e);

/* These read the figures afresh. */
int events_counts(struct events *e, const struct port *port,
		  struct counts *counts);
bool events_traffic(struct events *e, struct crossed *sum);

bool events_all_active(const struct events *e);

#endif /* LIVE_EVENTS_H */
