// SPDX-License-Identifier: GPL-2.0
#include "decode/summary.h"
#include "report/health.h"
#include "stream/counters.h"

static void describe_errors(struct evidence *evidence,
			    struct coverage *coverage, struct packet_info *pi)
{
	struct text errors = { 0 };

	summary_errors(&errors, &pi->packet);
	evidence_describe(evidence, "%s received damaged packets: %s",
			  coverage_label(coverage),
			  text_cstr(&errors) + strlen(", "));
	text_free(&errors);
}

/* Nothing in a damaged packet can be trusted, not even its LIDs. */
static noinline void note_errors(struct findings *findings,
				 struct packet_info *pi)
{
	u64 what = (pi->packet.view.word & RHF_ERRORS) | pi->port->index;
	struct claim claim = packet_claim(pi, FINDING_RECEIVE_ERROR, what);
	struct evidence *evidence;

	claim.lids = (struct lids){ 0 };
	if (packet_field(pi, FIELD_RHF_RCVTYPEERR))
		claim.what |= pair(rhf_type(pi->packet.view.word), 0);
	evidence = findings_add(findings, &claim);
	if (evidence)
		describe_errors(evidence,
				coverage_of(findings->coverages, pi->port), pi);
}

static noinline void note_congestion(struct findings *findings,
				     struct packet_info *pi, enum field_id mark)
{
	struct claim claim = packet_claim(pi, FINDING_CONGESTION, mark);

	findings_note(findings, &claim,
		      mark == FIELD_FECN ?
			      "packets from %s to %s were marked FECN" :
			      "%s told %s to slow down, with BECN",
		      host_of(findings, &claim, pi->lids.source),
		      host_of(findings, &claim, pi->lids.dest));
}

void health_packet(struct findings *findings, struct packet_info *pi)
{
	if (unlikely(pi->damaged)) {
		note_errors(findings, pi);
		return;
	}
	if (unlikely(packet_field(pi, FIELD_FECN)))
		note_congestion(findings, pi, FIELD_FECN);
	if (unlikely(packet_field(pi, FIELD_BECN)))
		note_congestion(findings, pi, FIELD_BECN);
}

static void note_counter(struct findings *findings, struct coverage *coverage,
			 struct claim *claim, const struct item *item)
{
	const char *name = item->counter.name;
	enum counter_meaning meaning =
		counter_meaning(name, item->counter.rise);
	bool waited = meaning == COUNTER_WAITS;

	if (meaning == COUNTER_HEALTHY ||
	    (waited && !counter_waits_are_many(
			       item->counter.rise,
			       coverage_recent_bytes(coverage, item->time))))
		return;
	claim->kind = waited ? FINDING_CONGESTION : FINDING_PORT_COUNTER;
	claim->amount = item->counter.rise;
	claim->what = stir_bytes(claim->what, name, strlen(name));
	findings_note(findings, claim, "%s%s: %s rose",
		      coverage_label(coverage), waited ? " waited to send" : "",
		      name);
}

void health_event(struct findings *findings, struct coverage *coverage,
		  const struct item *item, u64 frame_ref)
{
	struct claim claim = {
		.what = stir(0, coverage->port->index),
		.port = coverage->port,
		.frame_ref = frame_ref,
		.time = item->time,
	};

	if (item->kind == ITEM_COUNTER)
		note_counter(findings, coverage, &claim, item);
}
