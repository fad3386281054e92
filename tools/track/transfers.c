// SPDX-License-Identifier: GPL-2.0
#include "track/knowledge.h"

static struct table_key key_of(const struct packet_info *pi,
			       struct mark_key key)
{
	u64 place = stir(pair(key.lids.source, key.lids.dest),
			 (u64)pi->port->index << 24);

	return (struct table_key){ key.value,
				   stir(place, pair(key.kind, key.key)) };
}

struct transfer *mark_get(struct knowledge *k, const struct packet_info *pi,
			  struct mark_key key)
{
	struct mark *mark = table_get(&k->storage.marks, key_of(pi, key));

	return &mark->transfer;
}

struct transfer *mark_find(struct knowledge *k, const struct packet_info *pi,
			   struct mark_key key)
{
	struct mark *mark = table_find(&k->storage.marks, key_of(pi, key));

	return mark ? &mark->transfer : NULL;
}

bool mark_take(struct knowledge *k, const struct packet_info *pi,
	       struct mark_key key, struct transfer *transfer)
{
	struct mark *mark = table_find(&k->storage.marks, key_of(pi, key));

	if (!mark)
		return false;
	*transfer = mark->transfer;
	table_remove(&k->storage.marks, mark);
	return true;
}

/* Under --mask every key is 0, and the address has to do. */
void transfers_offer(struct knowledge *k, const struct packet_info *pi,
		     struct request_key request)
{
	const struct storage_header *h = &pi->storage->header;

	for (u32 i = 0; i < h->nr_regions; i++) {
		const struct region *r = &h->regions[i];
		const struct mark_key key = { MARK_MEMORY, lids_back(pi->lids),
					      r->address, r->key };

		*mark_get(k, pi, key) = (struct transfer){ request, r->address,
							   r->key, r->len,
							   r->holds_message };
	}
}

/* A long transfer is cut into several, of which only the first has a mark. */
static struct transfer take_rdma(struct knowledge *k, struct packet_info *pi)
{
	struct transfer *latest = &pi->storage->channel->transfer;
	struct mark_key key = { MARK_MEMORY, pi->lids };
	s32 at = pi->packet.layers.bth + OPA_BTH_LEN;
	u32 high, low;

	if (!packet_word(&pi->packet, at + 8, &key.key) ||
	    !packet_word(&pi->packet, at + 4, &low) ||
	    !packet_word(&pi->packet, at, &high))
		return (struct transfer){};
	key.value = pair(high, low);
	if (!pi->resent && mark_take(k, pi, key, latest))
		return *latest;
	if (key.key != latest->key ||
	    key.value - latest->address >= latest->len)
		return (struct transfer){};
	return (struct transfer){ latest->request };
}

struct request_key transfers_take(struct knowledge *k, struct packet_info *pi,
				  bool *holds_message)
{
	struct channel *channel = pi->storage->channel;
	struct mark_key read = { MARK_READ, pi->lids, pi->psn & PSN_MASK };
	struct transfer transfer = {};

	switch (pi->opcode) {
	case OP_WRITE_FIRST:
	case OP_WRITE_ONLY:
		transfer = take_rdma(k, pi);
		channel->sending = transfer.request;
		break;
	case OP_READ_REQUEST:
		transfer = take_rdma(k, pi);
		read.lids = lids_back(pi->lids);
		if (transfer.request.scope)
			*mark_get(k, pi, read) = transfer;
		return transfer.request;
	case OP_READ_FIRST:
	case OP_READ_ONLY:
		mark_take(k, pi, read, &transfer);
		channel->responding = transfer.request;
		break;
	case OP_READ_MIDDLE:
	case OP_READ_LAST:
		return channel->responding;
	default:
		return channel->sending;
	}
	*holds_message = transfer.holds_message;
	return transfer.request;
}

static u32 us_between(u64 from, u64 to)
{
	return min(erf_time_to_ns(time_before(to, from)) / 1000,
		   (u64)UINT32_MAX);
}

static void charge_fabric(struct exchange *exchange, u64 time)
{
	u32 *us = &exchange->io.fabric_us;

	*us += min(us_between(exchange->asked.to, time), UINT32_MAX - *us);
	exchange->asked.to = max(exchange->asked.to, time);
}

/* Only an acknowledgment of this very request tells how long it was under way. */
static void deliver(struct exchange *exchange, u64 time, bool exact)
{
	struct io_progress *io = &exchange->io;

	if (io->delivered || !exchange_is_open(exchange))
		return;
	io->delivered = true;
	io->delivered_us = us_between(exchange->tried, time);
	io->stuck = false;
	if (exact && !io->refused)
		charge_fabric(exchange, time);
}

/* An entry may have been used again since it was linked, which ends the list. */
static struct exchange *unacked(struct knowledge *k,
				const struct channel *channel, u32 ref)
{
	struct exchange *exchange = exchange_by_ref(&k->exchanges, ref);

	if (!exchange || !exchange->io.unacked ||
	    exchange->io.channel != channel->serial)
		return NULL;
	return exchange;
}

static void deliver_up_to(struct knowledge *k, struct channel *channel, u32 psn,
			  u64 time, bool acknowledged)
{
	struct exchange *exchange;

	while ((exchange = unacked(k, channel, channel->first_unacked))) {
		u32 beyond = (psn - exchange->io.psn) & PSN_MASK;

		if (beyond > PSN_MASK / 2)
			return;
		channel->first_unacked = exchange->io.next_unacked;
		exchange->io.unacked = false;
		deliver(exchange, time,
			acknowledged && (!beyond || exchange->io.long_send));
	}
	channel->first_unacked = 0;
}

void progress_ask(struct knowledge *k, const struct packet_info *pi,
		  struct exchange *exchange)
{
	struct channel *channel = pi->storage->channel;
	u32 ref = exchange_ref(&k->exchanges, exchange);
	struct io_progress *io = &exchange->io;
	struct exchange *last;

	*io = (struct io_progress){
		.channel = channel->serial,
		.psn = pi->psn & PSN_MASK,
		.long_send = !pi->storage->header.whole,
		.unpaired = !channel->back,
	};
	/* An acknowledgment can be stamped before its packet. */
	if (pi->inbound || (pi->leads && pi->flow->state == FLOW_SETTLED)) {
		io->delivered = true;
		return;
	}
	last = unacked(k, channel, channel->last_unacked);
	if (last && unacked(k, channel, channel->first_unacked))
		last->io.next_unacked = ref;
	else
		channel->first_unacked = ref;
	channel->last_unacked = ref;
	io->unacked = true;
}

void progress_acknowledge(struct knowledge *k, struct packet_info *pi,
			  struct channel *forth)
{
	struct exchange *exchange;
	u32 aeth;

	if (!forth->first_unacked ||
	    !packet_word(&pi->packet, pi->packet.layers.bth + OPA_BTH_LEN,
			 &aeth))
		return;
	/* A NAK acknowledges all that came before its PSN. */
	if (!(aeth >> 24 & SYNDROME_KIND)) {
		deliver_up_to(k, forth, pi->psn, pi->time, true);
		return;
	}
	deliver_up_to(k, forth, pi->psn - 1, pi->time, false);
	exchange = unacked(k, forth, forth->first_unacked);
	if (exchange && (aeth >> 24 & SYNDROME_KIND) == SYNDROME_RNR)
		exchange->io.refused = true;
}

void progress_arrived(struct knowledge *k, const struct packet_info *pi,
		      struct exchange *exchange)
{
	struct channel *forth = pi->storage->channel->back;

	if (likely(!exchange->io.unacked))
		return;
	if (forth && forth->serial == exchange->io.channel)
		deliver_up_to(k, forth, exchange->io.psn, pi->time, false);
	deliver(exchange, pi->time, false);
}

/* The wait for any other packet is the server's, which begins each transfer. */
static bool continues_transfer(u8 opcode)
{
	return (opcode >= OP_WRITE_MIDDLE && opcode <= OP_WRITE_LAST) ||
	       (opcode >= OP_READ_FIRST && opcode <= OP_READ_ONLY);
}

void progress_move(const struct packet_info *pi, struct exchange *exchange,
		   bool repeated)
{
	struct io_progress *io = &exchange->io;

	/* That a request comes twice holds nothing up, once it has arrived. */
	if (!exchange_is_open(exchange) ||
	    (repeated && io->delivered && pi->message.role == MESSAGE_REQUEST))
		return;
	if (repeated ? !io->refused || io->delivered :
		       continues_transfer(pi->opcode))
		charge_fabric(exchange, pi->time);
	exchange->asked.to = max(exchange->asked.to, pi->time);
	io->resent |= repeated;
	io->stuck = repeated || pi->opcode == OP_READ_REQUEST;
}
