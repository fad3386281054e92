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
#include "report/window.h"

#define RING_SIZE BIT(21)
#define LONE_PORT_SIZE BIT(19) /* kept in case a second port turns up */
#define MAX_CHAIN 48
#define LEFTOVERS BIT(16)
#define AHEAD 16 /* how early memory is asked for */

/**
 * struct mark - a packet in the ring
 * @id: its identity
 * @time: when it was seen
 * @place: its frame
 * @older: the number of the previous mark in its bucket
 * @index: of its path, or of its port if it is inbound
 * @doubt: see struct identity
 * @inbound: it arrived
 * @backlog: at a time unknown
 * @ordered: see struct identity
 * @user: see struct sent
 * @matched: it has been paired
 * @shaky: with one of several that it could be
 */
struct mark {
	u64 id;
	u64 time;
	u64 place;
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

struct window {
	struct paths *paths;
	u64 tail;
	u64 cursor;
	u64 head;
	u64 forgotten; /* the time of the latest packet that is not in the ring */
	bool ended;
	struct mark ring[RING_SIZE];
	u32 buckets[RING_SIZE];
	struct mark leftovers[LEFTOVERS];
};

/* The marks with the identity of one departure: retransmissions, mostly. */
struct copies {
	struct mark *all[MAX_CHAIN]; /* the newest first */
	u32 count;
	u32 sends; /* still to be looked up, with this one */
	u32 arrivals; /* not yet paired */
	const struct mark *next_send;
	struct mark *arrival; /* the earliest of those */
	struct period left;
	bool heard; /* any of them arrived */
	bool murky; /* too many, or not all between the same two ports */
};

struct window *window_create(struct paths *paths)
{
	struct window *window = xzalloc(sizeof(*window));

	/* Zero is what an empty bucket holds. */
	window->paths = paths;
	window->tail = 1;
	window->cursor = 1;
	window->head = 1;
	return window;
}

static struct mark *mark_at(struct window *window, u64 number)
{
	return &window->ring[number % RING_SIZE];
}

static u32 *bucket_of(struct window *window, u64 id)
{
	return &window->buckets[stir(0, id) % RING_SIZE];
}

static bool in_ring(const struct window *window, u32 number)
{
	return (u32)(number - window->tail) < window->head - window->tail;
}

static void crossed(struct window *window, const struct mark *send,
		    const struct mark *arrival)
{
	struct paths *paths = window->paths;

	if (!arrival->backlog)
		path_crossed(paths, table_at(&paths->table, send->index),
			     send->time, paths->vantages->at[arrival->index],
			     arrival->time);
}

/*
 * Clocks may be further apart than the ring is long. Of the marks that leave it
 * unpaired, each slot keeps the one whose hash is least, and since both ends of
 * a packet have the same hash, they meet there however long that takes.
 */
static void leave_over(struct window *window, const struct mark *mark)
{
	u64 hash = stir(1, mark->id);
	struct mark *slot = &window->leftovers[hash % LEFTOVERS];

	if (mark->matched || mark->shaky)
		return;
	if (slot->id != mark->id || !slot->time) {
		if (!slot->time || hash < stir(1, slot->id))
			*slot = *mark;
		return;
	}
	if (!slot->shaky && slot->inbound != mark->inbound)
		crossed(window, slot->inbound ? mark : slot,
			slot->inbound ? slot : mark);
	slot->shaky = true;
}

static void add_copy(struct copies *c, struct mark *mark, bool pending,
		     const struct mark *send, u32 *receiver)
{
	c->all[c->count++] = mark;
	if (mark->inbound) {
		c->murky |= c->heard && *receiver != mark->index;
		c->heard = true;
		*receiver = mark->index;
		c->arrivals += !mark->matched;
		c->arrival = mark->matched ? c->arrival : mark;
		return;
	}
	c->murky |= mark->index != send->index;
	period_cover(&c->left, (struct period){ mark->time, mark->time });
	c->sends += pending;
	c->next_send = pending && mark != send ? mark : c->next_send;
}

static void gather(struct window *window, const struct mark *send,
		   struct copies *c)
{
	u32 number = *bucket_of(window, send->id), receiver = 0;

	memset(&c->count, 0, sizeof(*c) - offsetof(struct copies, count));
	for (u32 steps = 0; in_ring(window, number); steps++) {
		struct mark *mark = mark_at(window, number);

		if (steps == MAX_CHAIN) {
			c->murky = true;
			break;
		}
		if (mark->id == send->id)
			add_copy(c, mark, (s32)(number - window->cursor) >= 0,
				 send, &receiver);
		number = mark->older;
	}
}

/* How much later than the quickest a packet would have been. */
static s64 lateness(const struct mark *send, const struct mark *arrival,
		    s64 delay)
{
	return arrival->time - send->time - delay;
}

/* With too few arrivals, the earliest goes to the copy that fits it best. */
static bool takes_arrival(const struct copies *c, const struct mark *send,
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

static void pair_up(struct window *window, const struct copies *c,
		    struct mark *send, const struct sent *sent)
{
	const s64 *delay = path_delay(sent->path);
	struct mark *arrival = c->arrival;

	/* One that is this late may be that of a copy which is yet to come. */
	send->matched = true;
	arrival->matched = !delay || arrival->backlog ||
			   lateness(send, arrival, *delay) < (s64)ERF_SECOND;
	if (c->count == 2)
		crossed(window, send, arrival);
	if (!send->shaky && !arrival->backlog)
		paths_arrived(window->paths, sent, arrival->time);
}

static struct sent sent_of(struct window *window, const struct mark *send)
{
	u64 newest = mark_at(window, window->head - 1)->time;

	return (struct sent){
		.path = table_at(&window->paths->table, send->index),
		.id = send->id,
		.place = send->place,
		.time = send->time,
		.copies = { send->time, send->time },
		.searched = { window->forgotten + 1,
			      window->ended ? UINT64_MAX : newest - 1 },
		.doubt = send->doubt,
		.ordered = send->ordered,
		.user = send->user,
	};
}

static void look_up(struct window *window, struct mark *send)
{
	struct sent sent = sent_of(window, send);
	struct copies c;

	gather(window, send, &c);
	if (c.murky || (c.count > 1 && c.sends != c.arrivals))
		for (u32 i = 0; i < c.count; i++) {
			c.all[i]->shaky = true;
			if (c.murky)
				c.all[i]->doubt = DOUBT_AMBIGUOUS;
		}

	if (c.murky) {
		sent.doubt = DOUBT_AMBIGUOUS;
		if (!c.heard)
			paths_missing(window->paths, &sent);
	} else if (takes_arrival(&c, send, path_delay(sent.path))) {
		pair_up(window, &c, send, &sent);
	} else {
		if (c.heard)
			sent.copies = c.left;
		paths_missing(window->paths, &sent);
	}
}

static void advance_cursor(struct window *window)
{
	struct mark *mark = mark_at(window, window->cursor);
	u64 soon = mark_at(window, window->cursor + AHEAD)->id;
	u64 later = mark_at(window, window->cursor + 2 * AHEAD)->id;

	__builtin_prefetch(mark_at(window, *bucket_of(window, soon)));
	__builtin_prefetch(bucket_of(window, later));
	if (!mark->inbound)
		look_up(window, mark);
	window->cursor++;
}

static void advance_tail(struct window *window)
{
	const struct mark *mark = mark_at(window, window->tail++);

	window->forgotten = max(window->forgotten, mark->time);
	leave_over(window, mark);
}

static bool has_one_port(const struct window *window)
{
	return window->paths->vantages->count < 2;
}

void window_packet(struct window *window, struct packet_info *pi)
{
	u32 index = pi->port->index, *bucket;
	struct identity identity;

	if (has_one_port(window) && window->head >= LONE_PORT_SIZE) {
		window->forgotten = pi->time;
		return;
	}
	if (!packet_identify(pi, &identity))
		return;
	bucket = bucket_of(window, identity.id);
	__builtin_prefetch(bucket);
	if (!pi->inbound) {
		struct path *path = path_of(window->paths, pi, identity.route);

		if (!path)
			return;
		index = table_index(&window->paths->table, path);
	}
	if (window->head - window->cursor == RING_SIZE / 2)
		advance_cursor(window);
	if (window->head - window->tail == RING_SIZE)
		advance_tail(window);
	*mark_at(window, window->head) = (struct mark){
		.id = identity.id,
		.time = pi->time,
		.place = pi->frame_ref,
		.older = *bucket,
		.index = index,
		.doubt = identity.doubt,
		.inbound = pi->inbound,
		.backlog = pi->backlog,
		.ordered = identity.ordered,
		.user = pi->transport == TRANSPORT_USER,
	};
	*bucket = window->head++;
	if (pi->inbound)
		paths_arrival(window->paths, identity.id, pi->time);
}

void window_finish(struct window *window)
{
	window->ended = true;
	while (!has_one_port(window) && window->cursor != window->head)
		advance_cursor(window);
	while (window->forgotten && window->tail != window->cursor)
		advance_tail(window);
	free(window);
}
