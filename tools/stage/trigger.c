// SPDX-License-Identifier: GPL-2.0
/*
 * The stage that fires the flight recorder. It comes before the filter, so that
 * a packet can fire it and yet stay out of the file.
 */
#include <stdlib.h>

#include "base/text.h"
#include "stream/batch.h"
#include "stream/counters.h"
#include "stream/per_port.h"
#include "write/recorder.h"

struct trigger {
	struct sink sink;
	struct sink *next;
	struct sink *recorder;
	struct recorder_config config;
	struct per_port states; /* each port's last logical state, as a u8 */
	int status;
};

static void pass(struct trigger *t, const struct item *item)
{
	t->status = status_worse(t->status, t->next->put(t->next, item));
}

/* Pass on @item, as the trigger if the recorder is ready for one. */
static void fire(struct trigger *t, const struct item *item, const char *cause)
{
	const struct item tick = { .kind = ITEM_TICK, .time = item->time };
	bool armed = !t->status && recorder_armed(t->recorder, item->time);

	/* The capture's time may be up. */
	if (armed)
		pass(t, &tick);
	if (!armed || t->status) {
		pass(t, item);
		return;
	}
	/*
	 * Only a signal fires on a tick. It may be another recorder's command
	 * that sent it, and ours would send it back.
	 */
	recorder_fire(t->recorder, item->time, cause, item->kind != ITEM_TICK);
	pass(t, item);
	t->status = recorder_follow(t->recorder) ?: t->status;
}

static void put_packets(struct trigger *t, const struct item *item)
{
	struct batch_limit limit = BATCH_ALL;
	const struct batch *batch = &item->packets;
	struct item rest = *item, head;

	limit.count = 0;
	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec)) {
		if (likely(!filter_match(t->config.filter, rec, batch->info))) {
			limit.count++;
			continue;
		}
		if (batch_take(&rest, &limit, &head))
			pass(t, &head);
		limit.count = 1;
		batch_take(&rest, &limit, &head);
		fire(t, &head, "a packet");
		limit.count = 0;
	}
	if (rest.packets.count)
		pass(t, &rest);
}

/* A port that bounces between two looks is found in Init, never in Down. */
static bool went_down(struct trigger *t, const struct item *item)
{
	u8 *last = per_port(&t->states, item->port, u8);
	u8 was = *last, now = item->state.logical;

	*last = now;
	return now < was && (now == PORT_DOWN || was == PORT_ACTIVE);
}

static bool is_fault(struct trigger *t, const struct item *item)
{
	if (item->kind == ITEM_STATE)
		return went_down(t, item);
	return item->kind == ITEM_COUNTER &&
	       counter_meaning(item->counter.name, item->counter.rise) ==
		       COUNTER_FAULT;
}

static void fire_on_port(struct trigger *t, const struct item *item)
{
	struct text cause = {};

	if (item->kind == ITEM_COUNTER) {
		text_escaped(&cause, item->counter.name, SIZE_MAX);
		text_str(&cause, " rising on ");
	} else {
		text_str(&cause, "the link going down on ");
	}
	text_escaped(&cause, item->port->name, sizeof(item->port->name));
	fire(t, item, text_cstr(&cause));
	text_free(&cause);
}

static int trigger_put(struct sink *sink, const struct item *item)
{
	struct trigger *t = container_of(sink, struct trigger, sink);

	if (item->kind == ITEM_PACKETS && t->config.filter)
		put_packets(t, item);
	else if (t->config.port && is_fault(t, item))
		fire_on_port(t, item);
	else
		pass(t, item);

	/* Live, the signal came by the next tick, after the packets in hand. */
	if (unlikely(*t->config.signalled) &&
	    (item->kind == ITEM_TICK ||
	     (item->kind == ITEM_PACKETS && !t->config.live))) {
		struct item tick = { .kind = ITEM_TICK, .time = item->time };

		if (item->kind == ITEM_PACKETS)
			tick.time = item->packets.last_time;
		*t->config.signalled = false;
		fire(t, &tick, "SIGUSR2");
	}
	return t->status;
}

static int trigger_close(struct sink *sink)
{
	struct trigger *t = container_of(sink, struct trigger, sink);
	int status = t->next->close(t->next);

	free(t->states.slots);
	free(t);
	return status;
}

struct sink *trigger_open(const struct recorder_config *config,
			  struct sink *recorder, struct sink *next)
{
	struct trigger *t = xzalloc(sizeof(*t));

	t->sink = (struct sink){ trigger_put, trigger_close };
	t->next = next;
	t->recorder = recorder;
	t->config = *config;
	return &t->sink;
}
