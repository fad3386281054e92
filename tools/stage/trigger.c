// SPDX-License-Identifier: GPL-2.0
/*
 * The stage that fires the flight recorder. It comes before the filter, so that
 * a packet can fire it and yet stay out of the file.
 */
#include <stdlib.h>

#include "stage/stage.h"
#include "stream/batch.h"
#include "stream/counters.h"
#include "stream/per_port.h"
#include "track/knowledge.h"

struct trigger {
	struct sink sink;
	struct sink *next;
	struct trigger_config config;
	struct knowledge *knowledge;
	struct per_port states; /* each port's last logical state, as a u8 */
	struct item mark; /* kept, since a filter may match every packet */
	int status;
};

static void pass(struct trigger *t, const struct item *item)
{
	t->status = status_worse(t->status, t->next->put(t->next, item));
}

static void fire(struct trigger *t, const struct item *item, const char *cause,
		 bool run_commands)
{
	t->mark.kind = ITEM_TRIGGER;
	t->mark.time = item->time;
	t->mark.trigger.cause = cause;
	t->mark.trigger.run_commands = run_commands;
	pass(t, &t->mark);
	pass(t, item);
	t->mark.kind = ITEM_TRIGGER_END;
	pass(t, &t->mark);
}

static void put_packets(struct trigger *t, const struct item *item)
{
	const struct batch *batch = &item->packets;
	const struct record *rec = batch_first(batch), *end = batch_end(batch);
	struct item part;
	u64 nth = 0;

	while (rec != end) {
		const struct record *first = rec, *last = NULL;
		u64 count = 0;

		for (; rec != end &&
		       !filter_match(t->config.filter, rec, batch->info);
		     rec = record_next(rec), count++)
			last = rec;
		if (last) {
			batch_part(batch, first, last, nth, count, &part);
			pass(t, &part);
			nth += count;
		}
		if (rec != end) {
			batch_part(batch, rec, rec, nth++, 1, &part);
			fire(t, &part, "a packet", true);
			rec = record_next(rec);
		}
	}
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
	const char *name = item->port->name;
	char *cause =
		item->kind == ITEM_COUNTER ?
			xasprintf("%s rising on %s", item->counter.name, name) :
			xasprintf("the link going down on %s", name);

	fire(t, item, cause, true);
	free(cause);
}

/* Each request fires once, and those that fall due together fire together. */
static const struct exchange *take_overdue(struct trigger *t, u64 now)
{
	static const struct protocol *const storage[] = {
		&protocol_lustre, &protocol_nfs, &protocol_nvme, NULL
	};
	const struct exchange *first = NULL, *next;

	for (size_t i = 0; storage[i]; i++)
		while ((next = exchanges_take_overdue(
				&t->knowledge->exchanges,
				protocol_number(storage[i]),
				time_before(now, t->config.slow))))
			first = first ?: next;
	return first;
}

static void fire_on_request(struct trigger *t, const struct exchange *exchange,
			    u64 now)
{
	const struct item tick = { .kind = ITEM_TICK, .time = now };
	struct text cause = {};

	exchange->protocol->describe(&cause, &exchange->request,
				     &t->knowledge->names, now);
	text_str(&cause, " waiting for ");
	text_delay(&cause,
		   erf_time_to_ns(time_before(now, exchange->asked.from)));
	fire(t, &tick, text_cstr(&cause), true);
	text_free(&cause);
}

/* In a quiet file, the reply may be the first sign that time has passed. */
static void check_requests(struct trigger *t, const struct item *item)
{
	const struct packet_info *pi =
		item->kind == ITEM_PACKETS ? item->packets.info : NULL;
	const struct exchange *late = take_overdue(t, item->time);

	if (!late && pi && pi->answers && pi->protocol->storage &&
	    !pi->exchange->waits && !pi->exchange->noticed &&
	    pi->exchange->asked.from < time_before(pi->time, t->config.slow))
		late = pi->exchange;
	if (late)
		fire_on_request(t, late, item->time);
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
	if (t->config.slow && item->kind != ITEM_EARLY_COUNTS)
		check_requests(t, item);

	/* Live, the signal came by the next tick, after the packets in hand. */
	if (unlikely(*t->config.signalled) &&
	    (item->kind == ITEM_TICK ||
	     (item->kind == ITEM_PACKETS && !t->config.live))) {
		struct item tick = { .kind = ITEM_TICK, .time = item->time };

		if (item->kind == ITEM_PACKETS)
			tick.time = item->packets.last_time;
		*t->config.signalled = false;
		/* Another recorder's command may have sent it; ours would send it back. */
		fire(t, &tick, "SIGUSR2", false);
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

struct sink *trigger_open(const struct trigger_config *config,
			  struct knowledge *knowledge, struct sink *next)
{
	struct trigger *t = xzalloc(sizeof(*t));

	t->sink = (struct sink){ trigger_put, trigger_close };
	t->next = next;
	t->config = *config;
	t->knowledge = knowledge;
	return &t->sink;
}
