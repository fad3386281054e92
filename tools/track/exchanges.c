// SPDX-License-Identifier: GPL-2.0
#include "stream/port.h"
#include "track/exchanges.h"

#define MAX_EXCHANGES BIT(20)
#define CLOSED_SHARE 64 /* of the table, for those of one protocol */
#define RETRY_TIME (30 * ERF_SECOND) /* after this, an id may be in new use */

#define KEY_PORT_SHIFT 48
#define KEY_PROTOCOL_SHIFT 40

static struct table_key key_of(const struct port *port, u8 number, u64 id,
			       u64 scope)
{
	return (struct table_key){ id,
				   (u64)port->index << KEY_PORT_SHIFT |
					   (u64)number << KEY_PROTOCOL_SHIFT |
					   scope };
}

static struct exchange_queue *queue_of(struct exchanges *all,
				       const struct exchange *exchange)
{
	u8 number = exchange->entry.key.b >> KEY_PROTOCOL_SHIFT;

	return (exchange_is_open(exchange) ? all->open : all->closed) + number;
}

static void enqueue(struct exchanges *all, struct exchange *exchange)
{
	struct exchange_queue *queue = queue_of(all, exchange);
	u32 ref = exchange_ref(all, exchange);

	exchange->older = queue->newest;
	exchange->newer = 0;
	if (queue->newest)
		exchange_by_ref(all, queue->newest)->newer = ref;
	else
		queue->oldest = ref;
	queue->newest = ref;
	queue->unnoticed = queue->unnoticed ?: ref;
	queue->count++;
}

static void dequeue(struct exchanges *all, struct exchange *exchange)
{
	struct exchange_queue *queue = queue_of(all, exchange);

	if (exchange->older)
		exchange_by_ref(all, exchange->older)->newer = exchange->newer;
	else
		queue->oldest = exchange->newer;
	if (exchange->newer)
		exchange_by_ref(all, exchange->newer)->older = exchange->older;
	else
		queue->newest = exchange->older;
	if (queue->unnoticed == exchange_ref(all, exchange))
		queue->unnoticed = exchange->newer;
	queue->count--;
}

static bool abandon(void *owner, void *entry)
{
	struct exchange *exchange = entry;
	struct exchanges *all = owner;

	if (exchange_is_open(exchange) || exchange->overtaken)
		all->abandoned = *exchange;
	dequeue(all, exchange);
	return true;
}

void exchanges_init(struct exchanges *all)
{
	all->table = (struct table){ sizeof(struct exchange), MAX_EXCHANGES,
				     abandon, all };
}

void exchanges_free(struct exchanges *all)
{
	table_free(&all->table);
}

const struct exchange *exchanges_next(const struct exchanges *all,
				      const struct exchange *after)
{
	u32 i = after ? table_index(&all->table, after) + 1 : 0;

	return i < all->table.count ? table_at(&all->table, i) : NULL;
}

struct exchange *exchanges_find(const struct exchanges *all,
				const struct port *port,
				const struct protocol *protocol, u64 id,
				u64 scope)
{
	return table_find(&all->table,
			  key_of(port, protocol_number(protocol), id, scope));
}

const struct exchange *exchange_at_port(const struct exchanges *all,
					const struct exchange *exchange,
					u32 index)
{
	struct table_key key = exchange->entry.key;

	key.b ^= (u64)(exchange->port->index ^ index) << KEY_PORT_SHIFT;
	return table_find(&all->table, key);
}

const struct exchange *exchanges_take_overdue(struct exchanges *all, u8 number,
					      u64 time)
{
	struct exchange_queue *queue = &all->open[number];
	struct exchange *oldest = exchange_by_ref(all, queue->unnoticed);

	if (!oldest || oldest->asked.from >= time)
		return NULL;
	queue->unnoticed = oldest->newer;
	oldest->noticed = true;
	return oldest;
}

static bool is_retry(const struct exchange *exchange,
		     const struct packet_info *pi)
{
	enum id_use ids = pi->protocol->ids;

	if (!exchange->asked.to || ids == IDS_RECUR ||
	    (ids == IDS_EXPIRE && pi->time - exchange->asked.to >= RETRY_TIME))
		return false;
	return !memcmp(&pi->message.request, &exchange->request,
		       sizeof(exchange->request));
}

static void begin(struct exchanges *all, struct exchange *exchange,
		  struct packet_info *pi, bool repeats)
{
	bool overtaken = !pi->inbound && pi->time - exchange->stray < STAMP_LAG;
	bool answered = repeats &&
			pi->time - exchange->asked.to < pi->protocol->patience;

	abandon(all, exchange);
	*exchange = (struct exchange){
		.entry = exchange->entry,
		.protocol = pi->protocol,
		.request = pi->message.request,
		.port = pi->port,
		.asked = { pi->time, pi->time },
		.tried = pi->time,
		.epoch = pi->epoch,
		.state = overtaken || answered || pi->message.waits ?
				 EXCHANGE_ANSWERED :
				 EXCHANGE_OPEN,
		.inbound = pi->inbound,
		.waits = pi->message.waits,
		.repeats = repeats,
		.overtaken = overtaken,
	};
	enqueue(all, exchange);
	pi->begins = true;
}

static void ask(struct exchanges *all, struct exchange *exchange,
		struct packet_info *pi)
{
	bool open = exchange_is_open(exchange), same = is_retry(exchange, pi);

	/* The same packet: come back in, or from two captures at once. */
	if (same && (pi->inbound != exchange->inbound ||
		     (exchange->epoch != pi->epoch &&
		      pi->time - exchange->asked.to < ERF_MILLISECOND)))
		return;
	pi->exchange = exchange;
	/* An answer that left here may not have arrived. */
	pi->retried = pi->message.again || (same && (open || pi->inbound));
	if (!same || !open) {
		begin(all, exchange, pi, same);
		return;
	}
	exchange->epoch = pi->epoch;
	exchange->asked.to = pi->time;
	exchange->tried = pi->time;
}

static void hear(struct exchanges *all, struct exchange *exchange,
		 struct packet_info *pi)
{
	if (exchange->state == EXCHANGE_DONE) {
		exchange->stray = pi->time;
		return;
	}
	pi->exchange = exchange;
	pi->answers = pi->message.role == MESSAGE_REPLY;
	exchange->asked.to = max(exchange->asked.to, pi->time);
	exchange->overtaken = false;
	if (pi->message.role != MESSAGE_PARTIAL) {
		dequeue(all, exchange);
		exchange->state = EXCHANGE_DONE;
		enqueue(all, exchange);
	} else if (exchange->state == EXCHANGE_OPEN) {
		exchange->state = EXCHANGE_ANSWERING;
	}
}

/* A new one takes the place of the oldest closed one, if there are enough. */
static struct exchange *create(struct exchanges *all, struct table_key key,
			       u8 number)
{
	struct exchange_queue *closed = &all->closed[number];
	struct exchange *exchange;

	if (closed->count >= all->table.limit / CLOSED_SHARE) {
		exchange = exchange_by_ref(all, closed->oldest);
		abandon(all, exchange);
		table_remove(&all->table, exchange);
	}
	exchange = table_add(&all->table, key);
	enqueue(all, exchange);
	return exchange;
}

static noinline void take_message(struct exchanges *all, struct packet_info *pi,
				  u8 number)
{
	const struct message *message = &pi->message;
	const struct table_key key =
		key_of(pi->port, number, message->id, message->scope);
	struct exchange *exchange;

	all->abandoned.state = EXCHANGE_DONE;
	exchange = table_find(&all->table, key) ?: create(all, key, number);
	if (message->role == MESSAGE_REQUEST)
		ask(all, exchange, pi);
	else
		hear(all, exchange, pi);
	if (all->abandoned.state != EXCHANGE_DONE)
		pi->abandoned = &all->abandoned;
}

void exchanges_take(struct exchanges *all, struct packet_info *pi, u8 number)
{
	if (pi->message.role != MESSAGE_OTHER)
		take_message(all, pi, number);
}
