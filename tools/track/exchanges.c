// SPDX-License-Identifier: GPL-2.0
#include "stream/port.h"
#include "track/exchanges.h"

#define MAX_EXCHANGES BIT(17)
#define RETRY_TIME (30 * ERF_SECOND) /* after this, an id may be in new use */

static bool abandon(void *owner, void *entry)
{
	struct exchanges *all = owner;

	if (exchange_is_open(entry))
		all->abandoned = *(const struct exchange *)entry;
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

static void begin(struct exchange *exchange, struct packet_info *pi)
{
	exchange->protocol = pi->protocol;
	exchange->request = pi->message.request;
	exchange->port = pi->port;
	exchange->asked = (struct period){ pi->time, pi->time };
	exchange->tried = pi->time;
	exchange->frame_ref = 0;
	exchange->inbound = pi->inbound;
	exchange->state = EXCHANGE_OPEN;
	pi->begins = true;
}

static void ask(struct exchanges *all, struct exchange *exchange,
		struct packet_info *pi)
{
	u64 quiet = pi->time - exchange->asked.to;
	bool open = exchange_is_open(exchange);
	bool same = exchange->asked.to && quiet < RETRY_TIME &&
		    !memcmp(&pi->message.request, &exchange->request,
			    sizeof(exchange->request));

	/* The same packet: come back in, or from two captures at once. */
	if (same && (pi->inbound != exchange->inbound ||
		     (exchange->epoch != pi->epoch && quiet < ERF_MILLISECOND)))
		return;
	exchange->epoch = pi->epoch;
	pi->exchange = exchange;
	/* An answer that left here may not have arrived. */
	pi->retried = same && (open || pi->inbound);
	if (same && open) {
		exchange->asked.to = pi->time;
		exchange->tried = pi->time;
		return;
	}
	abandon(all, exchange);
	begin(exchange, pi);
	if ((same && quiet < pi->protocol->patience) ||
	    (!pi->inbound && pi->time - exchange->stray < STAMP_LAG))
		exchange->state = EXCHANGE_ANSWERED;
}

static void hear(struct exchange *exchange, struct packet_info *pi)
{
	if (exchange->state == EXCHANGE_DONE) {
		exchange->stray = pi->time;
		return;
	}
	pi->exchange = exchange;
	pi->answers = pi->message.role == MESSAGE_REPLY;
	exchange->asked.to = max(exchange->asked.to, pi->time);
	if (pi->message.role != MESSAGE_PARTIAL)
		exchange->state = EXCHANGE_DONE;
	else if (exchange->state == EXCHANGE_OPEN)
		exchange->state = EXCHANGE_ANSWERING;
}

void exchanges_take(struct exchanges *all, struct packet_info *pi, u8 number)
{
	const struct message *message = &pi->message;
	const struct table_key key = {
		message->id,
		(u64)pi->port->index << 48 | (u64)number << 40 | message->scope,
	};
	struct exchange *exchange;

	if (message->role == MESSAGE_OTHER)
		return;
	all->abandoned.state = EXCHANGE_DONE;
	exchange = table_get(&all->table, key);
	if (message->role == MESSAGE_REQUEST)
		ask(all, exchange, pi);
	else
		hear(exchange, pi);
	if (exchange_is_open(&all->abandoned))
		pi->abandoned = &all->abandoned;
}
