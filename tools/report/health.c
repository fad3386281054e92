// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "decode/summary.h"
#include "report/health.h"
#include "stream/counters.h"

/* A subnet manager that is there needs about this long to notice a port. */
#define ACTIVATION_TIME (2 * ERF_SECOND)

struct state_seen {
	u8 logical;
	u8 physical;
	bool changed;
	struct claim since;
};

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
static void note_errors(struct health *health, struct packet_info *pi)
{
	u64 what = (pi->packet.view.word & RHF_ERRORS) | pi->port->index;
	struct claim claim = packet_claim(pi, FINDING_RECEIVE_ERROR, what);
	struct evidence *evidence;

	claim.lids = (struct lids){ 0 };
	if (packet_field(pi, FIELD_RHF_RCVTYPEERR))
		claim.what |= pair(rhf_type(pi->packet.view.word), 0);
	evidence = findings_add(health->findings, &claim);
	if (evidence)
		describe_errors(
			evidence,
			coverage_of(health->findings->coverages, pi->port), pi);
}

void health_packet(struct health *health, struct packet_info *pi)
{
	struct claim claim;

	if (unlikely(pi->damaged)) {
		note_errors(health, pi);
		return;
	}
	if (unlikely(packet_field(pi, FIELD_FECN))) {
		claim = packet_claim(pi, FINDING_CONGESTION, FIELD_FECN);
		findings_note(health->findings, &claim,
			      "packets from %s to %s were marked FECN",
			      host_of(health->findings, &claim,
				      pi->lids.source),
			      host_of(health->findings, &claim, pi->lids.dest));
	}
	if (unlikely(packet_field(pi, FIELD_BECN))) {
		claim = packet_claim(pi, FINDING_CONGESTION, FIELD_BECN);
		findings_note(health->findings, &claim,
			      "%s told %s to slow down, with BECN",
			      host_of(health->findings, &claim,
				      pi->lids.source),
			      host_of(health->findings, &claim, pi->lids.dest));
	}
}

static void note_counter(struct health *health, struct coverage *coverage,
			 struct claim *claim, const struct item *item)
{
	const char *name = item->counter.name;
	enum counter_meaning meaning =
		counter_meaning(name, item->counter.rise);
	bool waited = meaning == COUNTER_CONGESTION;

	if (meaning == COUNTER_HEALTHY)
		return;
	claim->kind = waited ? FINDING_CONGESTION : FINDING_PORT_COUNTER;
	claim->amount = item->counter.rise;
	for (const char *c = name; *c; c++)
		claim->what = stir(claim->what, *c);
	findings_note(health->findings, claim, "%s%s: %s rose",
		      coverage_label(coverage), waited ? " waited to send" : "",
		      name);
}

static const char *physical_name(u8 state)
{
	return name_of(&physical_state_names, state) ?: "unknown";
}

static void note_state(struct health *health, struct coverage *coverage,
		       struct claim *claim, const struct item *item)
{
	struct state_seen *state =
		per_port(&health->states, claim->port, struct state_seen);
	u8 was = state->logical, now = item->state.logical;

	/* editcap drops a file's first state, but packets show that it was up. */
	if (!was && now == PORT_DOWN && coverage->packets)
		was = PORT_ACTIVE;
	state->physical = item->state.physical;
	if (now == was)
		return;
	state->logical = now;
	state->changed = was;
	state->since = *claim;

	/* States are sampled, and only a new link leads back to Init. */
	claim->kind = FINDING_PORT_DOWN;
	if (now && now < was && now <= PORT_INIT)
		findings_note(health->findings, claim, "%s went down",
			      coverage_label(coverage));
}

void health_event(struct health *health, struct coverage *coverage,
		  const struct item *item, u64 frame_ref)
{
	struct claim claim = {
		.what = stir(0, coverage->port->index),
		.port = coverage->port,
		.frame_ref = frame_ref,
		.time = item->time,
	};

	if (item->kind == ITEM_COUNTER)
		note_counter(health, coverage, &claim, item);
	else if (item->kind == ITEM_STATE)
		note_state(health, coverage, &claim, item);
}

static void judge_state(struct health *health, struct coverage *coverage)
{
	const struct state_seen *state =
		per_port(&health->states, coverage->port, struct state_seen);
	struct claim claim = state->since;
	u64 span = coverage->last - claim.time;

	if (state->logical == PORT_DOWN && !state->changed) {
		claim.kind = FINDING_PORT_DOWN;
		findings_note(health->findings, &claim,
			      "%s was down throughout (%s)",
			      coverage_label(coverage),
			      physical_name(state->physical));
	} else if (state->logical == PORT_INIT ||
		   state->logical == PORT_ARMED) {
		claim.kind = FINDING_PORT_INIT;
		claim.doubt = span < ACTIVATION_TIME ? DOUBT_EDGE : DOUBT_NONE;
		findings_note(
			health->findings, &claim,
			"%s was still in %s after %.1f s: no subnet manager had made it Active",
			coverage_label(coverage),
			name_of(&port_state_names, state->logical),
			time_seconds(span));
	}
}

void health_finish(struct health *health, const struct coverages *coverages)
{
	for (unsigned int i = 0; i < coverages->count; i++)
		judge_state(health, coverages->at[i]);
	free(health->states.slots);
}
