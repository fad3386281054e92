// SPDX-License-Identifier: GPL-2.0
#include "track/knowledge.h"
#include "track/progress.h"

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
	if (pi->inbound || (pi->leads && pi->flow->state == FLOW_IDLE)) {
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
