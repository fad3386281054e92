// SPDX-License-Identifier: GPL-2.0
#include "report/blame.h"
#include "report/columns.h"

#define IN_SERVER ": the delay is in the server"
#define IN_FABRIC ": the delay is in the fabric"

static struct figure us_figure(u64 us)
{
	return ns_figure(1000 * us);
}

static u64 us_since_try(const struct exchange *exchange, u64 until)
{
	return erf_time_to_ns(time_before(until, exchange->tried)) / 1000;
}

static void put_id(struct text *t, const struct protocol *protocol, u64 id)
{
	text_str(t, " (");
	protocol->put_id(t, id);
	text_char(t, ')');
}

/* The same try, where the server's own capture has it; or NULL. */
static const struct exchange *at_server(const struct findings *findings,
					const struct exchange *exchange)
{
	for (u32 i = 0; !exchange->inbound && i < findings->coverages->count;
	     i++) {
		const struct exchange *other = exchange_at_port(
			&findings->knowledge->exchanges, exchange, i);

		if (other && other->inbound &&
		    other->io.psn == exchange->io.psn)
			return other;
	}
	return NULL;
}

/* A client cannot tell a late reply from one that was lost and sent again. */
static bool blame_by_server(struct text *t, const struct exchange *served,
			    u64 waited)
{
	u64 took;

	if (!served || exchange_is_open(served))
		return false;
	took = us_since_try(served, served->asked.to);
	took = time_before(took, served->io.fabric_us);
	if (2 * took >= waited)
		return false;
	text_printf(t,
		    ". By its own capture the server needed only %s" IN_FABRIC,
		    us_figure(took).text);
	return true;
}

static void blame_by_progress(struct text *t, const struct exchange *exchange,
			      u64 waited)
{
	const struct io_progress *io = &exchange->io;
	bool open = exchange_is_open(exchange);
	bool prompt = io->delivered && 2ULL * io->delivered_us < waited;

	if (io->refused && !prompt)
		text_str(t, ". There was no receive buffer for it" IN_SERVER);
	else if (open && io->resent && !io->delivered)
		text_str(
			t,
			". The request was sent again and never acknowledged" IN_FABRIC
			", or that node is down");
	else if (open && io->stuck)
		text_str(t, ". Its data has stopped on the way" IN_FABRIC);
	else if (2ULL * io->fabric_us > waited)
		text_printf(
			t, ". Its packets were on their way for %s%s" IN_FABRIC,
			us_figure(io->fabric_us).text,
			io->resent ? ", and had to be sent again" : "");
	else if (exchange->inbound)
		text_str(t, ". The request had arrived" IN_SERVER);
	else if (prompt && io->delivered_us)
		text_printf(
			t, ". The fabric delivered the request in %s" IN_SERVER,
			us_figure(io->delivered_us).text);
	else if (prompt)
		text_str(
			t,
			". The fabric delivered the request at once" IN_SERVER);
	else
		text_str(
			t,
			". The capture does not show when the request arrived, or where the time went");
}

void blame_delay(struct text *t, const struct findings *findings,
		 const struct exchange *exchange, u64 until)
{
	u64 waited = us_since_try(exchange, until);

	put_id(t, exchange->protocol, exchange->entry.key.a);
	if (exchange->io.early)
		text_str(t, ". An early reply had asked for more time");
	if (!blame_by_server(t, at_server(findings, exchange), waited))
		blame_by_progress(t, exchange, waited);
}

void blame_retry(struct text *t, const struct packet_info *pi)
{
	const struct io_progress *first = &pi->storage->earlier;
	const struct exchange *exchange = pi->exchange;
	const struct io_progress *now = &exchange->io;

	if (first->channel)
		text_printf(t, " after %s",
			    ns_figure(exchange_ns(exchange)).text);
	/* Lustre spreads its requests over several connections. */
	if (first->channel &&
	    (pi->service == SERVICE_LUSTRE ? first->connects != now->connects :
					     first->channel != now->channel))
		text_str(t, ", when the client had reconnected");
	put_id(t, pi->protocol, pi->message.id);
	if (exchange->repeats)
		text_str(
			t,
			". It had been answered, so the answer was lost or late");
	else if (first->delivered && !first->stuck)
		text_str(
			t,
			". The fabric had delivered the earlier try, and no answer came" IN_SERVER);
	else if (first->resent)
		text_str(
			t,
			". The earlier try's packets did not get through" IN_FABRIC);
}

void blame_error(struct text *t, const struct packet_info *pi)
{
	text_str(t, ", for ");
	pi->protocol->put_id(t, pi->message.id);
	text_str(
		t,
		". The fabric carried it both ways: the error is the server's");
}

enum doubt storage_doubt(const struct storage *storage,
			 const struct exchange *exchange)
{
	if (storage->last_cut >= exchange->asked.from)
		return DOUBT_SNAP;
	if (exchange->io.unpaired && exchange->protocol == &protocol_nvme &&
	    storage->last_ambiguous >= exchange->asked.from)
		return DOUBT_AMBIGUOUS;
	return DOUBT_NONE;
}
