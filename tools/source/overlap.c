// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "source/overlap.h"
#include "stream/batch.h"

static struct account *account_of(struct overlap *o, const struct port *port)
{
	return per_port(&o->accounts, port, struct account);
}

static bool is_announced(struct overlap *o, const struct port *port)
{
	return ledger_of(&o->ledger, port)->port;
}

static void mark_overlapping(struct overlap *o, struct file *f)
{
	o->compare_all += !f->overlaps;
	f->overlaps = true;
}

static bool pass(struct overlap *o, const struct item *item)
{
	ledger_note(&o->ledger, item);
	return true;
}

static bool pass_counts(struct overlap *o, const struct port *port, u64 time,
			struct item *item)
{
	*item = (struct item){ .kind = ITEM_COUNTS,
			       .time = time,
			       .port = port };
	item->counts = account_of(o, port)->total;
	return pass(o, item);
}

/* A nameless port is held back until it has a packet that no other has. */
static bool take_port(struct overlap *o, struct file *f, struct item *item)
{
	struct account *a = account_of(o, item->port);

	account_begin(a, f->current, item->time);
	if (a->nr_open > 1 || f->current->rewound)
		mark_overlapping(o, f);
	if (is_announced(o, item->port))
		return false;
	if (!o->several || !item->port->nameless || !f->packet_next)
		return pass(o, item);
	o->compare_all++;
	f->held++;
	return false;
}

static bool release_port(struct overlap *o, struct file *f,
			 const struct port *port, u64 time, struct item *item)
{
	o->compare_all -= !!f->held;
	f->held -= !!f->held;
	*item = (struct item){ .kind = ITEM_PORT, .time = time, .port = port };
	return pass(o, item);
}

static bool is_repeat(struct overlap *o, const struct file *f,
		      const struct file_port *fp, struct fingerprint *copy)
{
	if (fp->rewound &&
	    account_covers(account_of(o, fp->port), copy->time, fp->filter))
		return true;
	copy->file = f->number;
	copy->captures = fp->captures ?: 1;
	return repeats_has(&o->repeats, copy);
}

static bool is_new_event(struct overlap *o, struct file *f,
			 const struct item *item)
{
	struct fingerprint copy = {
		.time = item->time,
		.port = item->port,
		.slack = SAME_TIME,
	};

	if (!o->several && !f->overlaps && !f->current->joined)
		return true;
	copy.digest = digest_event(item);
	return !is_repeat(o, f, f->current, &copy);
}

/* A file's first state is how things were, which another may know better. */
static bool is_new_state(struct overlap *o, struct file *f,
			 const struct item *item)
{
	const struct item *known = &ledger_of(&o->ledger, item->port)->state;
	bool first = f->current->fresh;

	f->current->fresh = false;
	if (first && known->port &&
	    (account_of(o, item->port)->nr_open > 1 ||
	     time_after(known->time, SAME_TIME) >= item->time))
		return false;
	return (first || is_new_event(o, f, item)) &&
	       !(known->port && port_state_same(known->state, item->state));
}

static bool is_new_rise(struct overlap *o, struct file *f, struct item *item)
{
	u64 rise;

	if (!is_new_event(o, f, item))
		return false;
	rise = o->several ? repeats_rise(&o->repeats, item, f->number) : 0;
	if (!o->several || account_of(o, item->port)->nr_open < 2)
		return true;
	item->counter.rise = rise;
	return rise;
}

static bool is_news(struct overlap *o, struct file *f, struct item *item)
{
	struct account *a = account_of(o, item->port);
	bool news;

	switch (item->kind) {
	case ITEM_COUNTS:
		news = account_counts(a, f->current, item);
		item->counts = a->total;
		return news;
	case ITEM_STATE:
		return is_new_state(o, f, item);
	case ITEM_COUNTER:
		return is_new_rise(o, f, item);
	default:
		return is_new_event(o, f, item);
	}
}

bool overlap_event(struct overlap *o, struct file *f, struct item *item)
{
	if (item->kind == ITEM_PORT)
		return take_port(o, f, item);
	f->current->intact |= !f->current->packets;
	f->current->last = item->time;
	return is_news(o, f, item) && is_announced(o, item->port) &&
	       pass(o, item);
}

static bool is_new_packet(struct overlap *o, struct file *f,
			  const struct record *rec)
{
	const struct port *port = port_of(f->origins.registry, rec);
	struct account *a = account_of(o, port);
	struct fingerprint copy = {
		.digest = digest_packet(rec),
		.time = record_time(rec),
		.port = port,
		/* With a filter, like packets need not be the same ones. */
		.slack = a->nr_open > 1 && !port->filter ? NEAR_TIME :
							   SAME_TIME,
	};

	if (o->nameless)
		copy.port = repeats_port(&o->repeats, &copy);
	if (!is_repeat(o, f, origins_port(&f->origins, port), &copy))
		return true;
	a->packets--;
	a->overlapped = true;
	if (o->several)
		mark_overlapping(o, f);
	return false;
}

/* Within one file, a packet's copies have its time, and so lie beside it. */
static bool stands_alone(const struct record *rec, u64 before,
			 const struct batch *batch)
{
	const struct record *next = record_next(rec);
	u64 time = record_time(rec);

	return next != batch_end(batch) &&
	       time_apart(time, before) > SAME_TIME &&
	       time_apart(time, record_time(next)) > SAME_TIME;
}

static bool take(struct item *rest, u64 count, struct item *item)
{
	struct batch_limit limit = BATCH_ALL;

	limit.count = count;
	return count && batch_take(rest, &limit, item);
}

bool overlap_packets(struct overlap *o, struct file *f, struct item *rest,
		     u64 until, bool close, struct item *item)
{
	const struct batch *batch = &rest->packets;
	const struct record *rec = batch_first(batch);
	u64 count = 0, before = record_time(rec);
	bool repeat = false, any;
	struct item dropped;

	for (; rec != batch_end(batch) && record_time(rec) <= until;
	     before = record_time(rec), rec = record_next(rec), count++) {
		bool held = f->held &&
			    !is_announced(o, port_of(f->origins.registry, rec));

		if (held && count)
			break;
		if (f->next_is_new) {
			f->next_is_new = false;
			continue;
		}
		if (!close && !o->compare_all &&
		    stands_alone(rec, before, batch))
			continue;
		repeat = !is_new_packet(o, f, rec);
		if (repeat)
			break;
		f->next_is_new = held;
		if (held)
			return release_port(o, f,
					    port_of(f->origins.registry, rec),
					    before, item);
	}
	any = take(rest, count, item);
	take(rest, repeat, &dropped);
	return any;
}

bool overlap_end_of_file(struct overlap *o, struct file *f, struct item *item)
{
	struct file_port *fp;

	o->compare_all -= f->overlaps + f->held;
	f->overlaps = false;
	f->held = 0;
	while ((fp = origins_take_port(&f->origins)))
		if (account_end_of_file(account_of(o, fp->port), fp) &&
		    is_announced(o, fp->port))
			return pass_counts(o, fp->port, f->time, item);
	return false;
}

bool overlap_stopped(struct overlap *o, u64 time, struct item *item)
{
	const struct ledger_entry *s = NULL;

	while ((s = ledger_next(&o->ledger, s))) {
		struct account *a = account_of(o, s->port);

		if (!s->counts.final || !a->nr_open)
			continue;
		a->total.final = false;
		return pass_counts(o, s->port, time, item);
	}
	return false;
}

void overlap_free(struct overlap *o)
{
	const struct account *all = (const void *)o->accounts.slots;

	for (unsigned int i = 0; i < o->accounts.count; i++)
		free(all[i].covered);
	free(o->accounts.slots);
	ledger_free(&o->ledger);
	repeats_free(&o->repeats);
}
