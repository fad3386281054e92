// SPDX-License-Identifier: GPL-2.0
#include "base/log.h"
#include "base/text.h"
#include "cli/notices.h"
#include "stream/counts.h"

static void say(struct text *t)
{
	fputs(text_cstr(t), stderr);
	text_free(t);
}

void notice_listening(const struct options *o, const struct registry *registry)
{
	struct text t = {};

	text_str(&t, "listening on");
	for (unsigned int i = 0; i < registry->nr_ports; i++) {
		text_str(&t, i ? " and " : " ");
		text_escaped(&t, registry->ports[i]->name, PORT_NAME_LEN);
	}
	text_str(&t, " (Omni-Path), ");
	if (o->headers)
		text_str(&t, "headers and management packets, ");
	if (o->snaplen)
		text_printf(&t, "%llu bytes of each packet, ",
			    round_up(o->snaplen, 8));
	if (!o->headers && !o->snaplen)
		text_str(&t, "whole packets, ");
	text_printf(&t, "ring of %llu KiB%s\n", o->ring_bytes >> 10,
		    o->recording && !o->vendor ? ", waiting for a trigger" :
						 "");
	say(&t);
}

/* Scripts read these lines, so even one is "packets". */
static void line(struct text *t, u64 count, const char *what)
{
	text_printf(t, "%llu packets %s\n", count, what);
}

static void reason(struct text *t, u64 count, const char *why,
		   const char *remedy)
{
	if (count)
		text_printf(t, "  %llu: %s%s%s\n", count, why,
			    remedy ? "; " : "", remedy ?: "");
}

/* A live capture's counts are read from the tap, and so never lacking. */
static bool is_counted(const struct options *o, const struct ledger *ledger)
{
	const struct ledger_entry *entry = NULL;

	if (options_live(o))
		return true;
	while ((entry = ledger_next(ledger, entry)))
		if (!counts_complete(&entry->counts))
			return false;
	return ledger_next(ledger, NULL);
}

static void add_loss(struct text *t, const struct counts *sum, u64 unwritten,
		     bool counted)
{
	static const char *const remedies[ARRAY_SIZE(sum->tap.lost)] = {
		[OPASNC_LOST_RING_FULL] =
			"try a larger -B, --headers, a filter or a faster disk",
		[OPASNC_LOST_OVERRUN] = "try --poll-cpu",
	};
	u64 lost = counts_lost(sum) + unwritten;

	if (lost || counted)
		line(t, lost,
		     sum->tap.inexact || !counted ? "lost, at least" : "lost");
	else
		text_str(t, "an unknown number of packets lost\n");
	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++)
		reason(t, sum->tap.lost[i], counts_loss_reason(i), remedies[i]);
	reason(t, unwritten, "they could not be written", NULL);
	if (!counted)
		text_str(t,
			 "  no final counts were read for some of the input\n");
}

static void add_dropped(struct text *t, const struct port *port, u64 dropped)
{
	if (!dropped)
		return;
	text_escaped(t, port->name, sizeof(port->name));
	text_printf(
		t,
		": %llu inbound packets were dropped by the adapter, because a job's queue was full\n",
		dropped);
}

static void add_unseen(struct text *t, const struct ledger_entry *entry)
{
	const u64 *unseen = entry->counts.unseen;
	const struct port *port = entry->port;

	if (!entry->counts.has_unseen)
		return;
	add_dropped(t, port, entry->counts.dropped);
	text_escaped(t, port->name, sizeof(port->name));
	text_printf(
		t,
		": %llu outbound and %llu inbound packets crossed the port unseen\n",
		unseen[SNC_OUTBOUND], unseen[SNC_INBOUND]);
	if (unseen[SNC_OUTBOUND])
		text_str(
			t,
			"  outbound: jobs send small messages straight to the adapter; capture on the receiving node too\n");
	if (unseen[SNC_INBOUND] && entry->counts.tap.inexact)
		text_str(
			t,
			"  inbound: these include any that were overwritten in a job's queue too fast to count; try --poll-cpu\n");
	else if (unseen[SNC_INBOUND] && port->user)
		text_str(
			t,
			"  inbound: the adapter puts large messages straight into a job's memory; capture on the sending node too\n");
	else if (unseen[SNC_INBOUND])
		text_str(
			t,
			"  inbound: jobs' queues were not read; leave out --no-user, or give --layout if hfi1 has no BTF\n");
}

void notice_counts(const struct options *o, const struct ledger *ledger,
		   const struct tally *tally, bool final)
{
	u64 kept = tally->delivered - min(tally->delivered, tally->unwritten);
	u64 captured = final && o->files.pattern ? tally->saved : kept;
	u64 unwritten = tally->hung_up ? 0 : tally->unwritten;
	u64 discarded = tally->discarded + tally->delivered -
			min(tally->delivered, captured + unwritten);
	const struct ledger_entry *entry = NULL;
	struct counts sum = ledger_sum(ledger);
	struct text t = {};

	line(&t, captured, "captured");
	line(&t, tally->filtered + (options_live(o) ? sum.tap.filtered : 0),
	     "filtered out");
	add_loss(&t, &sum, unwritten, is_counted(o, ledger));
	if (options_live(o) && discarded)
		line(&t, discarded,
		     o->recording ? "discarded outside a trigger's window" :
				    "discarded after the end");
	if (sum.tap.cut)
		line(&t, sum.tap.cut, "cut short, their payload out of reach");
	while (options_live(o) && (entry = ledger_next(ledger, entry)))
		add_unseen(&t, entry);
	say(&t);
}

void notice_mask(void)
{
	log_msg("all but headers and known management data is zeroed, and so are their keys");
	log_msg("node and host names, GUIDs, LIDs, P_Keys, IP addresses and MPI tags remain");
}
