// SPDX-License-Identifier: GPL-2.0
/*
 * A capture as a source. It goes in rounds: take the filled blocks and a fence,
 * yield the packets that are older than the fence, then the events, at the
 * fence's time.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "base/log.h"
#include "live/blocks.h"
#include "live/census.h"
#include "live/monitor.h"

#define ROUND_MS 250
#define IMMEDIATE_ROUND_MS 20
/* Each a little under a whole number of rounds. */
#define STATE_PERIOD (ERF_SECOND / 5)
#define COUNTER_PERIOD (ERF_SECOND * 9 / 10)
#define CLOCK_SLACK_NS 1000000

#define MAX_EVENTS (OPASNC_MAX_ADAPTERS * (MONITOR_MAX_ITEMS + 1) + 2)

struct live_port {
	struct monitor monitor;
	bool has_crossed;
	u64 lost; /* when its counts were last yielded */
	struct counts early;
};

struct live {
	struct source source;
	struct registry *registry;
	struct capture capture;
	struct census *census;
	struct blocks blocks;
	struct opasnc_block *taken;
	struct live_port ports[OPASNC_MAX_ADAPTERS];
	u32 nr_ports;

	int round_ms;
	bool early_counts;
	bool has_begun; /* the first round shows that the tap is live */
	bool in_round;
	bool ended;
	bool failed;
	volatile sig_atomic_t stopping;
	u64 fence;
	u64 told; /* no later item is older */
	union fact fact;
	u32 nr_filled; /* blocks in hand as the round began */

	u64 interval;
	u64 interval_end;
	bool ends_interval; /* this round does */
	bool has_traffic;
	struct crossed traffic;

	u64 state_time;
	u64 counter_time;
	u64 early_time;
	s64 wall_offset;
	struct opasnc_reason note;
	struct item events[MAX_EVENTS];
	u32 nr_events;
	u32 next_event;
};

static struct live *live_of(const struct source *source)
{
	return container_of(source, struct live, source);
}

static struct item *add_event(struct live *live, enum item_kind kind,
			      const struct port *port)
{
	struct item *event = &live->events[live->nr_events++];

	*event = (struct item){ .kind = kind, .port = port };
	return event;
}

static void add_note(struct live *live)
{
	add_event(live, ITEM_NOTE, live->ports->monitor.port)->note =
		live->note.text;
}

/*
 * The port's counters are first read after the tap goes live, and last read
 * before it stops, so that no packet is called unseen for having come too early
 * or too late.
 */
static int read_counts(const struct live *live, u32 slot, struct counts *counts)
{
	const struct live_port *port = &live->ports[slot];
	struct opasnc_get_counts args = { .slot = slot };

	if (ioctl(live->capture.fd, OPASNC_IOC_COUNTS, &args)) {
		log_errno("cannot read the counts");
		return -1;
	}
	*counts = (struct counts){
		.tap = args.counts,
		.dropped = port->monitor.dropped,
		.has_unseen = port->has_crossed,
		.final = live->ended,
	};
	args.counts.seen[SNC_INBOUND] += counts->dropped - args.counts.backlog;
	for (int way = 0; way < 2 && port->has_crossed; way++)
		counts->unseen[way] =
			port->monitor.crossed[way] -
			min(port->monitor.crossed[way], args.counts.seen[way]);
	return 0;
}

static void read_crossed(struct live *live)
{
	for (u32 slot = 0; slot < live->nr_ports; slot++) {
		struct live_port *port = &live->ports[slot];
		struct counts now;

		port->has_crossed = monitor_packets(&port->monitor);
		if (port->has_crossed && !read_counts(live, slot, &now))
			monitor_drops(&port->monitor,
				      now.tap.seen[SNC_INBOUND] -
					      now.tap.backlog,
				      live->stopping);
	}
}

static int live_counts(struct source *source, const struct port *port,
		       struct counts *counts)
{
	struct live *live = live_of(source);
	u32 slot = 0;

	while (slot < live->nr_ports &&
	       live->ports[slot].monitor.port->index != port->index)
		slot++;
	if (!live->ended)
		read_crossed(live);
	return read_counts(live, slot, counts);
}

static int look_at_counts(struct live *live)
{
	for (u32 slot = 0; slot < live->nr_ports; slot++) {
		struct live_port *port = &live->ports[slot];
		struct counts now;

		if (read_counts(live, slot, &now))
			return -1;
		if (!live->has_begun || now.final ||
		    counts_lost(&now) != port->lost)
			add_event(live, ITEM_COUNTS, port->monitor.port)
				->counts = now;
		port->lost = counts_lost(&now);
	}
	return 0;
}

static void look_at_states(struct live *live)
{
	for (u32 slot = 0; slot < live->nr_ports; slot++) {
		struct monitor *monitor = &live->ports[slot].monitor;

		live->nr_events +=
			monitor_state(monitor, &live->events[live->nr_events]);
		census_set_lid(live->census, slot, monitor->state.lid);
	}
}

static void look_at_counters(struct live *live)
{
	if (!live->ended)
		read_crossed(live);
	for (u32 slot = 0; slot < live->nr_ports; slot++)
		live->nr_events +=
			monitor_errors(&live->ports[slot].monitor,
				       &live->events[live->nr_events]);
}

/* Only a step moves the wall clock against the monotonic one. */
static void look_at_clock(struct live *live)
{
	s64 before = clock_ns(CLOCK_MONOTONIC);
	s64 offset = clock_ns(CLOCK_REALTIME) - before;
	s64 step = offset - live->wall_offset;

	if (clock_ns(CLOCK_MONOTONIC) - before > CLOCK_SLACK_NS / 4 ||
	    llabs(step) < CLOCK_SLACK_NS)
		return;
	live->wall_offset = offset;
	snprintf(
		live->note.text, sizeof(live->note.text),
		"the wall clock stepped by %+.3f s; packet times do not follow it",
		(double)step / NSEC_PER_SEC);
	add_note(live);
}

static bool is_due(const struct live *live, u64 *last, u64 period)
{
	if (!live->ended && live->fence - *last < period)
		return false;
	*last = live->fence;
	return true;
}

static void add_tick(struct live *live)
{
	struct item *tick = add_event(live, ITEM_TICK, NULL);

	tick->ends_interval = live->ends_interval;
	tick->crossed = live->has_traffic ? &live->traffic : NULL;
}

/* Loss comes first, to land in the same file as the packets around it. */
static int end_round(struct live *live)
{
	live->in_round = false;
	if (!live->ended && look_at_counts(live))
		return -1;
	if (live->ended && *capture_reason(&live->capture, &live->note)) {
		log_msg("the capture ended: %s", live->note.text);
		live->failed = true;
		add_note(live);
	} else {
		look_at_clock(live);
	}
	if (is_due(live, &live->state_time, STATE_PERIOD))
		look_at_states(live);
	if (is_due(live, &live->counter_time, COUNTER_PERIOD))
		look_at_counters(live);
	if (live->ended && look_at_counts(live))
		return -1;
	add_tick(live);
	live->has_begun = true;
	return 0;
}

/* Give back the blocks that have been read and, with @take, get more. */
static int exchange(struct live *live, struct opasnc_exchange *args, bool take)
{
	*args = (struct opasnc_exchange){
		.give = (uintptr_t)live->blocks.done,
		.nr_give = live->blocks.nr_done,
		.take = take ? (uintptr_t)live->taken : 0,
	};
	live->blocks.nr_done = 0;
	if (!ioctl(live->capture.fd, OPASNC_IOC_EXCHANGE, args))
		return 0;
	log_errno("cannot read the buffer");
	return -1;
}

/*
 * A trigger's window can end in the middle of a round, and has to account for
 * the loss in it. The port's own counters are too slow to read every time.
 */
static int add_early_counts(struct live *live, u64 time)
{
	bool all = is_due(live, &live->early_time, STATE_PERIOD);

	if (all && !live->ended)
		read_crossed(live);
	for (u32 slot = 0; slot < live->nr_ports; slot++) {
		struct live_port *port = &live->ports[slot];
		struct item *event;
		struct counts now;

		if (read_counts(live, slot, &now))
			return -1;
		if (all)
			port->early = now;
		port->early.tap = now.tap;
		event = add_event(live, ITEM_EARLY_COUNTS, port->monitor.port);
		event->counts = port->early;
		event->time = time;
	}
	return 0;
}

/* Packets wait for their owners, but only while the ring has plenty of room. */
static enum census_effort census_effort(const struct live *live)
{
	if (!live->ended && live->nr_filled > live->blocks.nr_blocks / 8)
		return CENSUS_HASTY;
	return live->nr_filled ? CENSUS_ALL : CENSUS_PROCESSES;
}

static u64 capture_time(const struct live *live)
{
	return erf_time_from_ns(clock_ns(CLOCK_MONOTONIC) +
				live->capture.args.clock_offset);
}

static int wait_ms(const struct live *live)
{
	u64 left = time_before(live->interval_end, capture_time(live));

	return (int)min(left / ERF_MILLISECOND + 1, (u64)live->round_ms);
}

/* Just before the fence is set, so that both tell of the same packets. */
static void look_at_interval(struct live *live)
{
	u64 now = capture_time(live);

	live->ends_interval = live->stopping || now >= live->interval_end;
	if (!live->ends_interval)
		return;
	live->interval_end = time_after(live->interval_end, live->interval);
	if (live->interval_end <= now)
		live->interval_end = time_after(now, live->interval);
	live->traffic = (struct crossed){};
	live->has_traffic = true;
	for (u32 slot = 0; slot < live->nr_ports; slot++)
		live->has_traffic &= monitor_traffic(&live->ports[slot].monitor,
						     &live->traffic);
}

static int begin_round(struct live *live)
{
	u64 last_fence = live->fence;
	struct opasnc_exchange args;

	if (live->blocks.nr_done && exchange(live, &args, false))
		return -1;
	if (live->has_begun && !live->stopping)
		census_wait(live->census,
			    live->interval ? wait_ms(live) : live->round_ms);
	if (live->interval)
		look_at_interval(live);
	if (live->stopping) {
		read_crossed(live);
		ioctl(live->capture.fd, OPASNC_IOC_STOP);
	}
	if (exchange(live, &args, true))
		return -1;

	for (u32 i = 0; i < args.nr_take; i++)
		blocks_add(&live->blocks, &live->taken[i]);
	live->nr_filled = live->blocks.nr_held;
	live->fence = args.fence;
	live->ended = args.ended;
	live->in_round = true;
	live->told = last_fence;
	census_catch_up(live->census, census_effort(live));
	return live->early_counts ? add_early_counts(live, last_fence) : 0;
}

static bool next_owner(struct live *live, u64 time, struct item *item)
{
	u32 slot;

	if (!census_next(live->census, &slot, &live->fact.ownership))
		return false;
	live->told = max(live->told, time);
	*item = (struct item){ ITEM_OWNER, live->told,
			       live->ports[slot].monitor.port,
			       .fact = &live->fact };
	return true;
}

/* The round's packets, with each change of owner in its place among them. */
static bool next_of_round(struct live *live, struct item *item)
{
	u64 end = live->ended ? UINT64_MAX : live->fence, change;

	do {
		change = census_next_time(live->census);
		if (blocks_next(&live->blocks,
				change < live->fence ? change : end, item)) {
			item->packets.registry = live->registry;
			live->told = item->packets.last_time;
			return true;
		}
		if (change >= live->fence)
			return false;
	} while (!next_owner(live, change, item));
	return true;
}

static int live_next(struct source *source, struct item *item)
{
	struct live *live = live_of(source);
	struct blocks *blocks = &live->blocks;
	struct opasnc_exchange args;

	while (live->next_event == live->nr_events) {
		live->next_event = 0;
		live->nr_events = 0;
		if (!live->in_round && live->ended)
			return live->failed ? -1 : 0;
		if (!live->in_round && begin_round(live))
			return -1;
		if (live->nr_events)
			break;
		/* A slow sink must not keep the whole ring from the module. */
		if (blocks->nr_done > blocks->nr_blocks / 16 &&
		    exchange(live, &args, false))
			return -1;
		if (next_of_round(live, item))
			return 1;
		if (end_round(live))
			return -1;
	}
	*item = live->events[live->next_event++];
	if (item->kind != ITEM_EARLY_COUNTS)
		item->time = live->fence;
	return 1;
}

static void live_stop(struct source *source)
{
	live_of(source)->stopping = 1;
}

static struct progress live_progress(const struct source *source)
{
	const struct live *live = live_of(source);

	return (struct progress){ live->nr_filled, live->blocks.nr_blocks };
}

static void live_close(struct source *source)
{
	struct live *live = live_of(source);

	for (u32 slot = 0; slot < live->nr_ports; slot++)
		monitor_close(&live->ports[slot].monitor);
	census_close(live->census);
	blocks_destroy(&live->blocks);
	capture_close(&live->capture);
	free(live->taken);
	free(live);
}

static void add_port(struct live *live, const struct live_config *config)
{
	const struct capture *capture = &live->capture;
	u32 slot = live->nr_ports++;
	struct monitor *monitor = &live->ports[slot].monitor;
	struct port *port = port_get(config->registry, capture->args.host_id,
				     erf_slot_source(slot),
				     erf_slot_interface(slot));

	monitor_open(monitor, &capture->adapters[slot], port);
	adapter_describe(&capture->adapters[slot], port);
	memcpy(port->name, capture->names[slot], sizeof(port->name));
	port->snaplen = config->snaplen ? round_up(config->snaplen, 8) : 0;
	port->headers = config->headers;
	port->user = capture->args.flags & OPASNC_F_USER;
	add_event(live, ITEM_PORT, port);
}

struct source *live_open(const struct live_config *config)
{
	struct live *live = xzalloc(sizeof(*live));
	s64 began = clock_ns(CLOCK_MONOTONIC);
	const struct opasnc_start *args;

	if (capture_open(&live->capture, config)) {
		free(live);
		return NULL;
	}
	live->census = census_open(&live->capture);
	if (!live->census) {
		capture_close(&live->capture);
		free(live);
		return NULL;
	}
	args = &live->capture.args;
	live->taken =
		xreallocarray(NULL, args->nr_blocks, sizeof(*live->taken));
	blocks_init(&live->blocks, live->capture.ring, args->block_size,
		    args->nr_blocks);

	live->source = (struct source){ live_next, live_stop, live_close,
					live_progress, live_counts };
	live->early_counts = config->early_counts;
	live->registry = config->registry;
	live->round_ms = config->immediate ? IMMEDIATE_ROUND_MS : ROUND_MS;
	live->wall_offset = args->clock_offset;
	live->fence = erf_time_from_ns(began + args->clock_offset);
	while (live->nr_ports < args->nr_adapters)
		add_port(live, config);
	look_at_states(live);
	if (config->drops_privilege)
		census_catch_up(live->census, CENSUS_FIRST);
	live->source.start = erf_time_from_ns(clock_ns(CLOCK_REALTIME));
	live->interval = config->interval;
	live->interval_end = time_after(live->source.start, live->interval);
	return &live->source;
}
