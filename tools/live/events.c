// SPDX-License-Identifier: GPL-2.0
/* See events.h. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "base/log.h"
#include "live/events.h"

/* Each a little under a whole number of rounds. */
#define STATE_PERIOD (ERF_SECOND / 5)
#define COUNTER_PERIOD (ERF_SECOND * 9 / 10)
#define CLOCK_SLACK_NS 1000000

struct item *events_add(struct events *e, enum item_kind kind,
			const struct port *port)
{
	struct item *event = &e->queue[e->count++];

	*event = (struct item){ .kind = kind, .port = port };
	return event;
}

static void add_note(struct events *e)
{
	events_add(e, ITEM_NOTE, e->ports->monitor.port)->note = e->note.text;
}

/*
 * The port's counters are first read after the tap goes live, and last read
 * before it stops, so that no packet is called unseen for having come too early
 * or too late.
 */
static int read_counts(const struct events *e, u32 slot, struct counts *counts)
{
	const struct watched_port *port = &e->ports[slot];
	struct opasnc_get_counts args = { .slot = slot };

	if (ioctl(e->capture->fd, OPASNC_IOC_COUNTS, &args)) {
		log_errno("cannot read the counts");
		return -1;
	}
	*counts = (struct counts){
		.tap = args.counts,
		.dropped = port->monitor.dropped,
		.has_unseen = port->has_crossed,
		.final = e->round->ended,
	};
	args.counts.seen[SNC_INBOUND] += counts->dropped - args.counts.backlog;
	for (int way = 0; way < 2 && port->has_crossed; way++)
		counts->unseen[way] =
			port->monitor.crossed[way] -
			min(port->monitor.crossed[way], args.counts.seen[way]);
	return 0;
}

void events_read_crossed(struct events *e)
{
	for (u32 slot = 0; slot < e->nr_ports; slot++) {
		struct watched_port *port = &e->ports[slot];
		struct counts now;

		port->has_crossed = monitor_packets(&port->monitor);
		if (port->has_crossed && !read_counts(e, slot, &now))
			monitor_drops(&port->monitor,
				      now.tap.seen[SNC_INBOUND] -
					      now.tap.backlog,
				      e->round->stopping);
	}
}

int events_counts(struct events *e, const struct port *port,
		  struct counts *counts)
{
	u32 slot = 0;

	while (slot < e->nr_ports &&
	       e->ports[slot].monitor.port->index != port->index)
		slot++;
	if (!e->round->ended)
		events_read_crossed(e);
	return read_counts(e, slot, counts);
}

static int look_at_counts(struct events *e)
{
	for (u32 slot = 0; slot < e->nr_ports; slot++) {
		struct watched_port *port = &e->ports[slot];
		struct counts now;

		if (read_counts(e, slot, &now))
			return -1;
		if (!e->has_begun || now.final ||
		    counts_lost(&now) != port->lost)
			events_add(e, ITEM_COUNTS, port->monitor.port)->counts =
				now;
		port->lost = counts_lost(&now);
	}
	return 0;
}

static void look_at_states(struct events *e)
{
	for (u32 slot = 0; slot < e->nr_ports; slot++)
		e->count += monitor_state(&e->ports[slot].monitor,
					  &e->queue[e->count]);
}

static void look_at_counters(struct events *e)
{
	if (!e->round->ended)
		events_read_crossed(e);
	for (u32 slot = 0; slot < e->nr_ports; slot++)
		e->count += monitor_errors(&e->ports[slot].monitor,
					   &e->queue[e->count]);
}

/* Only a step moves the wall clock against the monotonic one. */
static void look_at_clock(struct events *e)
{
	s64 before = clock_ns(CLOCK_MONOTONIC);
	s64 offset = clock_ns(CLOCK_REALTIME) - before;
	s64 step = offset - e->wall_offset;

	if (clock_ns(CLOCK_MONOTONIC) - before > CLOCK_SLACK_NS / 4 ||
	    llabs(step) < CLOCK_SLACK_NS)
		return;
	e->wall_offset = offset;
	snprintf(
		e->note.text, sizeof(e->note.text),
		"the wall clock stepped by %+.3f s; packet times do not follow it",
		(double)step / NSEC_PER_SEC);
	add_note(e);
}

static bool is_due(const struct events *e, u64 *last, u64 period)
{
	if (!e->round->ended && e->round->fence - *last < period)
		return false;
	*last = e->round->fence;
	return true;
}

/* Loss comes first, to land in the same file as the packets around it. */
int events_look(struct events *e)
{
	if (!e->round->ended && look_at_counts(e))
		return -1;
	if (e->round->ended && *capture_reason(e->capture, &e->note)) {
		log_msg("the capture ended: %s", e->note.text);
		e->failed = true;
		add_note(e);
	} else {
		look_at_clock(e);
	}
	if (is_due(e, &e->state_time, STATE_PERIOD))
		look_at_states(e);
	if (is_due(e, &e->counter_time, COUNTER_PERIOD))
		look_at_counters(e);
	if (e->round->ended && look_at_counts(e))
		return -1;
	e->has_begun = true;
	return 0;
}

/*
 * A trigger's window can end in the middle of a round, and has to account for
 * the loss in it. The port's own counters are too slow to read every time.
 */
int events_add_early_counts(struct events *e, u64 time)
{
	bool all = is_due(e, &e->early_time, STATE_PERIOD);

	if (all && !e->round->ended)
		events_read_crossed(e);
	for (u32 slot = 0; slot < e->nr_ports; slot++) {
		struct watched_port *port = &e->ports[slot];
		struct item *event;
		struct counts now;

		if (read_counts(e, slot, &now))
			return -1;
		if (all)
			port->early = now;
		port->early.tap = now.tap;
		event = events_add(e, ITEM_EARLY_COUNTS, port->monitor.port);
		event->counts = port->early;
		event->time = time;
	}
	return 0;
}

bool events_next(struct events *e, struct item *item)
{
	if (e->next == e->count) {
		e->next = 0;
		e->count = 0;
		return false;
	}
	*item = e->queue[e->next++];
	if (item->kind != ITEM_EARLY_COUNTS)
		item->time = e->round->fence;
	return true;
}

bool events_traffic(struct events *e, struct crossed *sum)
{
	bool known = true;

	*sum = (struct crossed){};
	for (u32 slot = 0; slot < e->nr_ports; slot++)
		known &= monitor_traffic(&e->ports[slot].monitor, sum);
	return known;
}

u64 events_crossed(const struct events *e)
{
	u64 sum = 0;

	for (u32 slot = 0; slot < e->nr_ports; slot++)
		sum += e->ports[slot].monitor.crossed[SNC_OUTBOUND] +
		       e->ports[slot].monitor.crossed[SNC_INBOUND];
	return sum;
}

bool events_all_active(const struct events *e)
{
	for (u32 slot = 0; slot < e->nr_ports; slot++)
		if (e->ports[slot].monitor.state.logical != PORT_ACTIVE)
			return false;
	return true;
}

static void add_port(struct events *e, const struct live_config *config)
{
	const struct capture *capture = e->capture;
	u32 slot = e->nr_ports++;
	struct monitor *monitor = &e->ports[slot].monitor;
	struct port *port = port_get(config->registry, capture->args.host_id,
				     erf_slot_source(slot),
				     erf_slot_interface(slot));

	monitor_open(monitor, &capture->adapters[slot], port);
	adapter_describe(&capture->adapters[slot], port);
	memcpy(port->name, capture->names[slot], sizeof(port->name));
	port->snaplen = config->snaplen ? round_up(config->snaplen, 8) : 0;
	port->headers = config->headers;
	port->user = capture->args.flags & OPASNC_F_USER;
	events_add(e, ITEM_PORT, port);
}

void events_open(struct events *e, const struct capture *capture,
		 const struct round *round, const struct live_config *config)
{
	e->capture = capture;
	e->round = round;
	e->wall_offset = capture->args.clock_offset;
	while (e->nr_ports < capture->args.nr_adapters)
		add_port(e, config);
	look_at_states(e);
}

void events_close(struct events *e)
{
	for (u32 slot = 0; slot < e->nr_ports; slot++)
		monitor_close(&e->ports[slot].monitor);
}
