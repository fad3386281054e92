// SPDX-License-Identifier: GPL-2.0
/*
 * A capture as a source. It goes in rounds: take the filled blocks and a fence,
 * yield the packets that are older than the fence, then the events, at the
 * fence's time.
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "base/log.h"
#include "live/blocks.h"
#include "live/census.h"
#include "live/events.h"

#define ROUND_MS 250
#define IMMEDIATE_ROUND_MS 20
/* On a silent link a round lasts for this share of the silence, up to a limit. */
#define DOZE_SHARE 4
#define MAX_DOZE (15 * ERF_SECOND)

struct live {
	struct source source;
	struct registry *registry;
	struct capture capture;
	struct census *census;
	struct events events;
	struct blocks blocks;
	struct opasnc_block *taken;

	int round_ms;
	bool early_counts;
	bool needs_ticks;
	bool in_round;
	struct round round;
	u64 told; /* no later item is older */
	union fact fact;
	u32 nr_filled; /* blocks in hand as the round began */
	u64 last_news; /* the fence of the last round that had any */
	u64 crossed; /* packets, by the ports' counters, at that time */

	u64 interval;
	u64 interval_end;
	bool ends_interval; /* this round does */
	bool has_traffic;
	struct crossed traffic;
};

static struct live *live_of(const struct source *source)
{
	return container_of(source, struct live, source);
}

static void tell_census_of_lids(struct live *live)
{
	for (u32 slot = 0; slot < live->events.nr_ports; slot++)
		census_set_lid(live->census, slot,
			       live->events.ports[slot].monitor.state.lid);
}

static int end_round(struct live *live)
{
	struct item *tick;
	u64 crossed;

	live->in_round = false;
	if (events_look(&live->events))
		return -1;
	tell_census_of_lids(live);
	crossed = events_crossed(&live->events);
	if (live->events.count || live->nr_filled || crossed != live->crossed ||
	    !census_is_idle(live->census))
		live->last_news = live->round.fence;
	live->crossed = crossed;

	live->traffic.final = live->round.ended;
	tick = events_add(&live->events, ITEM_TICK, NULL);
	tick->ends_interval = live->ends_interval;
	tick->crossed = live->has_traffic ? &live->traffic : NULL;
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

/* Packets wait for their owners, but only while the ring has plenty of room. */
static enum census_effort census_effort(const struct live *live)
{
	if (!live->round.ended && live->nr_filled > live->blocks.nr_blocks / 8)
		return CENSUS_HASTY;
	return live->nr_filled ? CENSUS_ALL : CENSUS_PROCESSES;
}

static int wait_ms(const struct live *live)
{
	u64 left =
		time_before(live->interval_end, capture_time(&live->capture));

	return (int)min(left / ERF_MILLISECOND + 1, (u64)live->round_ms);
}

/* Just before the fence is set, so that both tell of the same packets. */
static void look_at_interval(struct live *live)
{
	u64 now = capture_time(&live->capture);

	live->ends_interval = live->round.stopping || now >= live->interval_end;
	if (!live->ends_interval)
		return;
	live->interval_end = time_after(live->interval_end, live->interval);
	if (live->interval_end <= now)
		live->interval_end = time_after(now, live->interval);
	live->has_traffic = events_traffic(&live->events, &live->traffic);
}

/* The module tells of a port that leaves Active, but not of its steps back. */
static u64 doze_time(const struct live *live)
{
	if (live->needs_ticks || !events_all_active(&live->events))
		return 0;
	return min(time_before(live->round.fence, live->last_news) / DOZE_SHARE,
		   MAX_DOZE);
}

/* Until the module has news. A signal to stop must not slip in before the wait. */
static void doze(struct live *live, u64 time)
{
	struct pollfd fd = { live->capture.fd, POLLIN | POLLPRI | POLLMSG };
	u64 ns = erf_time_to_ns(time);
	const struct timespec limit = { (time_t)(ns / NSEC_PER_SEC),
					(long)(ns % NSEC_PER_SEC) };
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!live->round.stopping && ppoll(&fd, 1, &limit, &before))
		live->last_news = capture_time(&live->capture);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wait_for_round(struct live *live)
{
	u64 time = doze_time(live);

	if (time > ROUND_MS * ERF_MILLISECOND)
		doze(live, time);
	else
		census_wait(live->census,
			    live->interval ? wait_ms(live) : live->round_ms);
}

static int begin_round(struct live *live)
{
	u64 last_fence = live->round.fence;
	struct opasnc_exchange args;

	if (live->blocks.nr_done && exchange(live, &args, false))
		return -1;
	if (live->events.has_begun && !live->round.stopping)
		wait_for_round(live);
	if (live->interval)
		look_at_interval(live);
	if (live->round.stopping) {
		events_read_crossed(&live->events);
		ioctl(live->capture.fd, OPASNC_IOC_STOP);
	}
	if (exchange(live, &args, true))
		return -1;

	for (u32 i = 0; i < args.nr_take; i++)
		blocks_add(&live->blocks, &live->taken[i]);
	live->nr_filled = live->blocks.nr_held;
	live->round.fence = args.fence;
	live->round.ended = args.ended;
	live->in_round = true;
	live->told = last_fence;
	census_catch_up(live->census, census_effort(live));
	return live->early_counts ?
		       events_add_early_counts(&live->events, last_fence) :
		       0;
}

static bool next_owner(struct live *live, u64 time, struct item *item)
{
	u32 slot;

	if (!census_next(live->census, &slot, &live->fact.ownership))
		return false;
	live->told = max(live->told, time);
	*item = (struct item){ ITEM_OWNER, live->told,
			       live->events.ports[slot].monitor.port,
			       .fact = &live->fact };
	return true;
}

/* The round's packets, with each change of owner in its place among them. */
static bool next_of_round(struct live *live, struct item *item)
{
	u64 end = live->round.ended ? UINT64_MAX : live->round.fence, change;

	do {
		change = census_next_time(live->census);
		if (blocks_next(&live->blocks,
				change < live->round.fence ? change : end,
				item)) {
			item->packets.registry = live->registry;
			live->told = item->packets.last_time;
			return true;
		}
		if (change >= live->round.fence)
			return false;
	} while (!next_owner(live, change, item));
	return true;
}

static int live_next(struct source *source, struct item *item)
{
	struct live *live = live_of(source);
	struct blocks *blocks = &live->blocks;
	struct opasnc_exchange args;

	while (!events_next(&live->events, item)) {
		if (!live->in_round && live->round.ended)
			return live->events.failed ? -1 : 0;
		if (!live->in_round && begin_round(live))
			return -1;
		if (live->events.count)
			continue;
		/* A slow sink must not keep the whole ring from the module. */
		if (blocks->nr_done > blocks->nr_blocks / 16 &&
		    exchange(live, &args, false))
			return -1;
		if (next_of_round(live, item))
			return 1;
		if (end_round(live))
			return -1;
	}
	return 1;
}

static int live_counts(struct source *source, const struct port *port,
		       struct counts *counts)
{
	return events_counts(&live_of(source)->events, port, counts);
}

static void live_stop(struct source *source)
{
	live_of(source)->round.stopping = 1;
}

static struct progress live_progress(const struct source *source)
{
	const struct live *live = live_of(source);

	return (struct progress){ live->nr_filled, live->blocks.nr_blocks };
}

static void live_close(struct source *source)
{
	struct live *live = live_of(source);

	events_close(&live->events);
	census_close(live->census);
	blocks_destroy(&live->blocks);
	capture_close(&live->capture);
	free(live->taken);
	free(live);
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
	live->needs_ticks = config->needs_ticks || config->interval;
	live->registry = config->registry;
	live->round_ms = config->immediate ? IMMEDIATE_ROUND_MS : ROUND_MS;
	live->round.fence = erf_time_from_ns(began + args->clock_offset);
	live->last_news = live->round.fence;
	events_open(&live->events, &live->capture, &live->round, config);
	tell_census_of_lids(live);
	if (config->drops_privilege)
		census_catch_up(live->census, CENSUS_FIRST);
	live->source.start = erf_time_from_ns(clock_ns(CLOCK_REALTIME));
	live->interval = config->interval;
	live->interval_end = time_after(live->source.start, live->interval);
	return &live->source;
}
