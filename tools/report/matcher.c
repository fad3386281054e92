// SPDX-License-Identifier: GPL-2.0
/*
 * The stream is read once, and its clocks differ, so a packet's arrival may come
 * before its departure or after. The latest packets are kept in a ring, and each
 * departure is looked up when it has reached the middle.
 *
 *	tail                    cursor                    head
 *	 |-- for later sends -----|-- still to be looked up --|
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/matcher.h"

#define RING_SIZE BIT(21)
#define LONE_PORT_SIZE BIT(19) /* kept in case a second port turns up */
#define MAX_CHAIN 48
#define NEAR \
	ERF_SECOND /* copies that are further apart are of different jobs */
#define MANY BIT(15) /* samples, for which huge pages pay */
#define LEFTOVERS BIT(16)
#define AHEAD 8ULL /* samples, in which a load from memory has ended */
#define LOOK_UP_STEPS 4 /* a bucket, and three samples of its chain */

/**
 * struct sample - a packet in the ring
 * @id: its identity
 * @time: when it was seen
 * @frame_ref: its frame, if it is outbound
 * @hops_back: if it is inbound; see struct identity
 * @older: the number of the previous sample in its bucket
 * @index: of its route, or of its port if it is inbound
 * @doubt: see struct identity
 * @inbound: it arrived
 * @backlog: at a time unknown
 * @ordered: see struct identity
 * @user: it went to a job's own queue, which may not have been read
 * @matched: it has been paired
 * @shaky: with one of several that it could be
 */
struct sample {
	u64 id;
	u64 time;
	union {
		u64 frame_ref;
		u32 hops_back;
	};
	u32 older;
	u32 index : 22;
	u32 doubt : 4;
	u32 inbound : 1;
	u32 backlog : 1;
	u32 ordered : 1;
	u32 user : 1;
	u32 matched : 1;
	u32 shaky : 1;
};

struct matcher {
	struct delivery *delivery;
	u64 tail;
	u64 cursor;
	u64 linked; /* those from here on are in no bucket yet */
	u64 head;
	u64 forgotten; /* the time of the latest packet that is not in the ring */
	bool ended;
	struct sample ring[RING_SIZE];
	u32 buckets[RING_SIZE];
	u32 newer[RING_SIZE]; /* undoes sample.older; only set for long chains */
	struct sample leftovers[LEFTOVERS];
};

/* The samples with the identity of one departure: retransmissions, mostly. */
struct copies {
	struct sample *all[MAX_CHAIN]; /* the newest first */
	u32 count;
	u32 sends; /* still to be looked up, with this one */
	u32 arrivals; /* not yet paired */
	const struct sample *next_send;
	struct sample *arrival; /* the earliest of those */
	struct period left;
	struct period arrived;
	struct period walked; /* the times of all that were passed on the way */
	bool too_many;
	bool heard; /* any of them arrived */
	bool murky; /* too many, or not all between the same two ports */
};

struct matcher *matcher_create(struct delivery *delivery)
{
	struct matcher *matcher = xzalloc(sizeof(*matcher));

	/* Zero is what an empty bucket holds. */
	matcher->delivery = delivery;
	matcher->tail = 1;
	matcher->cursor = 1;
	matcher->linked = 1;
	matcher->head = 1;
	return matcher;
}

static struct sample *sample_at(struct matcher *matcher, u64 number)
{
	return &matcher->ring[number % RING_SIZE];
}

static u32 *bucket_of(struct matcher *matcher, u64 id)
{
	return &matcher->buckets[stir(0, id) % RING_SIZE];
}

static bool in_ring(const struct matcher *matcher, u32 number)
{
	return (u32)(number - matcher->tail) < matcher->head - matcher->tail;
}

static void crossed(struct matcher *matcher, const struct sample *send,
		    const struct sample *arrival)
{
	struct delivery *delivery = matcher->delivery;

	if (!arrival->backlog)
		route_crossed(delivery, table_at(&delivery->table, send->index),
			      send->time,
			      delivery->coverages->at[arrival->index],
			      arrival->time, arrival->hops_back);
}

/*
 * Clocks may be further apart than the ring is long. Of the samples that leave it
 * unpaired, each slot keeps the one whose hash is least, and since both ends of
 * a packet have the same hash, they meet there however long that takes.
 */
static void leave_over(struct matcher *matcher, const struct sample *sample)
{
	u64 hash = stir(1, sample->id);
	struct sample *slot = &matcher->leftovers[hash % LEFTOVERS];

	if (sample->matched || sample->shaky)
		return;
	if (slot->id != sample->id || !slot->time) {
		if (!slot->time || hash < stir(1, slot->id))
			*slot = *sample;
		return;
	}
	if (!slot->shaky && slot->inbound != sample->inbound)
		crossed(matcher, slot->inbound ? sample : slot,
			slot->inbound ? slot : sample);
	slot->shaky = true;
}

static void add_copy(struct copies *c, struct sample *sample, bool pending,
		     const struct sample *send, u32 *receiver)
{
	c->all[c->count++] = sample;
	if (sample->inbound) {
		c->murky |= c->heard && *receiver != sample->index;
		c->heard = true;
		*receiver = sample->index;
		period_cover(&c->arrived,
			     (struct period){ sample->time, sample->time });
		c->arrivals += !sample->matched;
		c->arrival = sample->matched ? c->arrival : sample;
		return;
	}
	c->murky |= sample->index != send->index;
	period_cover(&c->left, (struct period){ sample->time, sample->time });
	c->sends += pending;
	c->next_send = pending && sample != send ? sample : c->next_send;
}

static bool is_within(struct period period, u64 time)
{
	return period.from <= time && time <= period.to;
}

/* Walk back from @number. @when has the times that count: outbound, inbound. */
static void gather(struct matcher *matcher, const struct sample *send,
		   u32 number, const struct period *when, struct copies *c)
{
	u32 receiver = 0;

	memset(&c->count, 0, sizeof(*c) - offsetof(struct copies, count));
	for (u32 steps = 0; in_ring(matcher, number); steps++) {
		struct sample *sample = sample_at(matcher, number);

		if (steps == MAX_CHAIN) {
			c->too_many = true;
			break;
		}
		if (when)
			period_cover(&c->walked,
				     (struct period){ sample->time,
						      sample->time });
		if (sample->id == send->id &&
		    (!when || is_within(when[sample->inbound], sample->time)))
			add_copy(c, sample,
				 (s32)(number - matcher->cursor) >= 0, send,
				 &receiver);
		number = sample->older;
	}
}

/* The sample of the bucket that is half a chain newer than the cursor's. */
static u32 half_a_chain_on(struct matcher *matcher, u32 newest)
{
	u32 number = newest, older;

	for (; older = sample_at(matcher, number)->older,
	       in_ring(matcher, older) &&
		       matcher->newer[older % RING_SIZE] != number;
	     number = older)
		matcher->newer[older % RING_SIZE] = number;
	number = matcher->cursor;
	for (u32 steps = 0; steps < MAX_CHAIN / 2 && number != newest; steps++)
		number = matcher->newer[number % RING_SIZE];
	return number;
}

static struct period around(u64 time, u64 span)
{
	return (struct period){ time_before(time, span),
				time_after(time, span) };
}

/*
 * Jobs that use the same QPs and PSNs send the very same packets. Gather only
 * those of @send's own time. False if they cannot all be reached.
 */
static bool gather_near(struct matcher *matcher, const struct sample *send,
			s64 delay, struct copies *c)
{
	const struct period when[] = {
		around(send->time, NEAR),
		around(send->time + delay, NEAR - NEAR / 8),
	};
	u32 newest = *bucket_of(matcher, send->id);
	u32 start = half_a_chain_on(matcher, newest);
	struct period both = when[0];

	period_cover(&both, when[1]);
	gather(matcher, send, start, when, c);
	return (start == newest || c->walked.to > both.to) &&
	       (!c->too_many || c->walked.from < both.from);
}

static void find_copies(struct matcher *matcher, const struct sample *send,
			struct sent *sent, struct copies *c)
{
	const s64 *delay;

	gather(matcher, send, *bucket_of(matcher, send->id), NULL, c);
	if (likely(!c->too_many && c->sends <= c->arrivals) || c->murky)
		return;
	delay = route_delay(sent->route);
	if (!c->too_many && (!delay || c->left.to - c->left.from < NEAR))
		return;
	/* A step of a clock would make all of them seem lost. */
	if (c->too_many)
		sent->unless_passed = sent->unless_passed ?: DOUBT_AMBIGUOUS;
	if (!gather_near(matcher, send, delay ? *delay : 0, c) ||
	    (!delay && c->sends != c->arrivals)) {
		c->murky = true;
		c->heard |= c->too_many;
	}
}

/* As many arrived as left, and over as long a time: they pair off in order. */
static bool pair_off(const struct copies *c, const struct sample *send)
{
	u64 left = c->left.to - c->left.from;
	u64 arrived = c->arrived.to - c->arrived.from;

	return !send->shaky && left > 10 * ERF_MILLISECOND &&
	       max(left, arrived) - min(left, arrived) < ERF_MILLISECOND;
}

/* How much later than the quickest a packet would have been. */
static s64 lateness(const struct sample *send, const struct sample *arrival,
		    s64 delay)
{
	return arrival->time - send->time - delay;
}

/* With too few arrivals, the earliest goes to the copy that fits it best. */
static bool takes_arrival(const struct copies *c, const struct sample *send,
			  const s64 *delay)
{
	if (!c->arrival)
		return false;
	if (c->arrivals >= c->sends)
		return true;
	return delay && !c->arrival->backlog &&
	       lateness(send, c->arrival, *delay) <
		       (s64)(c->next_send->time - send->time) / 2;
}

static void pair_up(struct matcher *matcher, const struct copies *c,
		    struct sample *send, const struct sent *sent)
{
	const s64 *delay = route_delay(sent->route);
	struct sample *arrival = c->arrival;

	/* One that is this late may be that of a copy which is yet to come. */
	send->matched = true;
	arrival->matched = !delay || arrival->backlog ||
			   lateness(send, arrival, *delay) < (s64)ERF_SECOND;
	if (c->count == 2 || (!delay && pair_off(c, send)))
		crossed(matcher, send, arrival);
	if (!send->shaky && !arrival->backlog)
		delivery_arrived(matcher->delivery, sent, arrival->time);
}

static struct sent sent_of(struct matcher *matcher, const struct sample *send)
{
	u64 newest = sample_at(matcher, matcher->head - 1)->time;

	return (struct sent){
		.route = table_at(&matcher->delivery->table, send->index),
		.id = send->id,
		.frame_ref = send->frame_ref,
		.time = send->time,
		.copies = { send->time, send->time },
		.searched = { matcher->forgotten + 1,
			      matcher->ended ? UINT64_MAX : newest - 1 },
		.doubt = send->doubt,
		.ordered = send->ordered,
		.unless_passed = send->user ? DOUBT_UNSEEN : DOUBT_NONE,
	};
}

static void look_up(struct matcher *matcher, struct sample *send)
{
	struct sent sent = sent_of(matcher, send);
	struct copies c;

	find_copies(matcher, send, &sent, &c);
	if (c.murky || (c.count > 1 && c.sends != c.arrivals))
		for (u32 i = 0; i < c.count; i++) {
			c.all[i]->shaky = true;
			if (c.murky)
				c.all[i]->doubt = DOUBT_AMBIGUOUS;
		}

	if (c.murky) {
		sent.doubt = DOUBT_AMBIGUOUS;
		if (!c.heard)
			delivery_missing(matcher->delivery, &sent);
	} else if (takes_arrival(&c, send, route_delay(sent.route))) {
		pair_up(matcher, &c, send, &sent);
	} else {
		if (c.heard)
			sent.copies = c.left;
		delivery_missing(matcher->delivery, &sent);
	}
}

/* This waits until it is needed, which with one port is never. */
static void link_samples(struct matcher *matcher)
{
	for (; matcher->linked != matcher->head; matcher->linked++) {
		struct sample *sample = sample_at(matcher, matcher->linked);
		u32 *bucket = bucket_of(matcher, sample->id);

		sample->older = *bucket;
		*bucket = matcher->linked;
	}
}

/* Each step loads what the one before has made known, for a nearer departure. */
static void prefetch_step(struct matcher *matcher, u32 step)
{
	const struct sample *send = sample_at(
		matcher, matcher->cursor + AHEAD * (LOOK_UP_STEPS - step));
	const u32 *link = bucket_of(matcher, send->id);

	if (send->inbound)
		return;
	for (u32 i = 0; i < step; i++)
		link = &sample_at(matcher, *link)->older;
	__builtin_prefetch(link);
	if (step < PREFETCH_STEPS)
		delivery_prefetch(matcher->delivery, send->index, send->id,
				  step);
}

static void advance_cursor(struct matcher *matcher)
{
	struct sample *sample = sample_at(matcher, matcher->cursor);

	link_samples(matcher);
	for (u32 step = 0; step < LOOK_UP_STEPS; step++)
		prefetch_step(matcher, step);
	if (!sample->inbound)
		look_up(matcher, sample);
	matcher->cursor++;
}

static void advance_tail(struct matcher *matcher)
{
	const struct sample *sample = sample_at(matcher, matcher->tail++);

	matcher->forgotten = max(matcher->forgotten, sample->time);
	leave_over(matcher, sample);
}

static bool has_one_port(const struct matcher *matcher)
{
	return matcher->delivery->coverages->count < 2;
}

bool matcher_is_full(const struct matcher *matcher)
{
	return has_one_port(matcher) && matcher->head >= LONE_PORT_SIZE;
}

static noinline void add_sample(struct matcher *matcher, struct packet_info *pi)
{
	u32 index = pi->port->index;
	struct identity identity;

	if (!packet_identify(pi, &identity))
		return;
	holders_packet(&matcher->delivery->holders, pi);
	if (matcher->cursor > 1)
		__builtin_prefetch(bucket_of(matcher, identity.id));
	if (unlikely(matcher->head == MANY))
		want_huge_pages(matcher, sizeof(*matcher));
	if (!pi->inbound) {
		struct route *route =
			route_of(matcher->delivery, pi, identity.hops);

		if (!route)
			return;
		index = table_index(&matcher->delivery->table, route);
	}
	if (matcher->head - matcher->cursor == RING_SIZE / 2)
		advance_cursor(matcher);
	if (matcher->head - matcher->tail == RING_SIZE)
		advance_tail(matcher);
	*sample_at(matcher, matcher->head) = (struct sample){
		.id = identity.id,
		.time = pi->time,
		.frame_ref = pi->frame_ref,
		.index = index,
		.doubt = identity.doubt,
		.inbound = pi->inbound,
		.backlog = pi->backlog,
		.ordered = identity.ordered,
		.user = pi->transport == TRANSPORT_USER,
	};
	if (pi->inbound) {
		sample_at(matcher, matcher->head)->hops_back =
			identity.hops_back;
		delivery_arrival(matcher->delivery, identity.id, pi->time);
	}
	matcher->head++;
}

void matcher_packet(struct matcher *matcher, struct packet_info *pi)
{
	if (matcher_is_full(matcher))
		matcher->forgotten = pi->time;
	else
		add_sample(matcher, pi);
}

void matcher_finish(struct matcher *matcher)
{
	matcher->ended = true;
	while (!has_one_port(matcher) && matcher->cursor != matcher->head)
		advance_cursor(matcher);
	while (matcher->forgotten && matcher->tail != matcher->cursor)
		advance_tail(matcher);
	free(matcher);
}
