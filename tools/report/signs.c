// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "decode/summary.h"
#include "report/signs.h"
#include "stream/counters.h"

/* A subnet manager that is there needs about this long to notice a port. */
#define ACTIVATION_TIME (2 * ERF_SECOND)

struct state_seen {
	u8 logical;
	u8 physical;
	bool changed;
	struct claim since;
};

static void describe_errors(struct view *view, struct vantage *vantage,
			    struct packet_info *pi)
{
	struct text errors = { 0 };

	summary_errors(&errors, &pi->packet);
	view_describe(view, "%s received damaged packets: %s",
		      vantage_label(vantage),
		      text_cstr(&errors) + strlen(", "));
	text_free(&errors);
}

/* Nothing in a damaged packet can be trusted, not even its LIDs. */
static void note_errors(struct signs *signs, struct packet_info *pi)
{
	u64 what = (pi->packet.view.word & RHF_ERRORS) | pi->port->index;
	struct claim claim = packet_claim(pi, FINDING_RECEIVE_ERROR, what);
	struct view *view;

	claim.lids = (struct lids){ 0 };
	if (packet_field(pi, FIELD_RHF_RCVTYPEERR))
		claim.what |= pair(rhf_type(pi->packet.view.word), 0);
	view = findings_add(signs->findings, &claim);
	if (view)
		describe_errors(view,
				vantage_of(signs->findings->vantages, pi->port),
				pi);
}

void signs_packet(struct signs *signs, struct packet_info *pi)
{
	struct claim claim;

	if (unlikely(pi->damaged)) {
		note_errors(signs, pi);
		return;
	}
	if (unlikely(packet_field(pi, FIELD_FECN))) {
		claim = packet_claim(pi, FINDING_CONGESTION, FIELD_FECN);
		findings_note(signs->findings, &claim,
			      "packets from %s to %s were marked FECN",
			      host_of(signs->findings, &claim, pi->lids.source),
			      host_of(signs->findings, &claim, pi->lids.dest));
	}
	if (unlikely(packet_field(pi, FIELD_BECN))) {
		claim = packet_claim(pi, FINDING_CONGESTION, FIELD_BECN);
		findings_note(signs->findings, &claim,
			      "%s told %s to slow down, with BECN",
			      host_of(signs->findings, &claim, pi->lids.source),
			      host_of(signs->findings, &claim, pi->lids.dest));
	}
}

static void note_counter(struct signs *signs, struct vantage *vantage,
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
	findings_note(signs->findings, claim, "%s%s: %s rose",
		      vantage_label(vantage), waited ? " waited to send" : "",
		      name);
}

static const char *physical_name(u8 state)
{
	return name_of(&physical_state_names, state) ?: "unknown";
}

static void note_state(struct signs *signs, struct vantage *vantage,
		       struct claim *claim, const struct item *item)
{
	struct state_seen *state =
		per_port(&signs->states, claim->port, struct state_seen);
	u8 was = state->logical, now = item->state.logical;

	/* editcap drops a file's first state, but packets show that it was up. */
	if (!was && now == PORT_DOWN && vantage->packets)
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
		findings_note(signs->findings, claim, "%s went down",
			      vantage_label(vantage));
}

void signs_event(struct signs *signs, struct vantage *vantage,
		 const struct item *item, u64 place)
{
	struct claim claim = {
		.what = stir(0, vantage->port->index),
		.port = vantage->port,
		.place = place,
		.time = item->time,
	};

	if (item->kind == ITEM_COUNTER)
		note_counter(signs, vantage, &claim, item);
	else if (item->kind == ITEM_STATE)
		note_state(signs, vantage, &claim, item);
}

static void judge_state(struct signs *signs, struct vantage *vantage)
{
	const struct state_seen *state =
		per_port(&signs->states, vantage->port, struct state_seen);
	struct claim claim = state->since;
	u64 span = vantage->last - claim.time;

	if (state->logical == PORT_DOWN && !state->changed) {
		claim.kind = FINDING_PORT_DOWN;
		findings_note(signs->findings, &claim,
			      "%s was down throughout (%s)",
			      vantage_label(vantage),
			      physical_name(state->physical));
	} else if (state->logical == PORT_INIT ||
		   state->logical == PORT_ARMED) {
		claim.kind = FINDING_PORT_INIT;
		claim.doubt = span < ACTIVATION_TIME ? DOUBT_EDGE : DOUBT_NONE;
		findings_note(
			signs->findings, &claim,
			"%s was still in %s after %.1f s: no subnet manager had made it Active",
			vantage_label(vantage),
			name_of(&port_state_names, state->logical),
			time_seconds(span));
	}
}

void signs_finish(struct signs *signs, const struct vantages *vantages)
{
	for (unsigned int i = 0; i < vantages->count; i++)
		judge_state(signs, vantages->at[i]);
	free(signs->states.slots);
}
