// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/json.h"
#include "report/outages.h"
#include "report/columns.h"
#include "stream/counters.h"
#include "stream/per_port.h"
#include "track/mad.h"

/* A subnet manager that is there needs about this long to notice a port. */
#define ACTIVATION_TIME (2 * ERF_SECOND)
#define CLUE_TIME (3 * ERF_SECOND) /* before an outage */

#define MAX_OUTAGES 4096U /* the rest are counted */
#define SHOWN_OUTAGES 6ULL

enum { PHYSICAL_POLLING = 2, PHYSICAL_DISABLED };
enum { REASON_UNKNOWN = 33, REASON_NEIGHBOR_UNKNOWN = 36 };

/* What can tell why a port went down. Later ones say more. */
enum clue_kind {
	CLUE_NONE,
	CLUE_ERRORS,
	CLUE_DISABLED,
	CLUE_NEIGHBOR,
	CLUE_ORDER,
	CLUE_OWN
};

struct clue {
	enum clue_kind kind;
	u64 time;
	char words[96];
};

struct outage {
	struct coverage *coverage;
	u64 down;
	u64 link_up; /* or 0 */
	u64 active; /* or 0 */
	struct clue reason;
};

struct state_seen {
	u8 logical;
	u8 physical;
	bool changed;
	struct claim since;
	struct clue next; /* for an outage that is yet to be recorded */
	struct outage *latest; /* NULL if there was no room */
	struct outage *explained; /* the latest that has a reason */
	struct evidence *evidence;
	u64 down_since; /* 0 while it is Active */
	u64 down_for;
};

struct outages {
	struct findings *findings;
	struct per_port states;
	u64 count;
	struct outage at[MAX_OUTAGES];
};

struct outages *outages_create(struct findings *findings)
{
	struct outages *all = xzalloc(sizeof(*all));

	all->findings = findings;
	return all;
}

void outages_free(struct outages *all)
{
	free(all->states.slots);
	free(all);
}

static struct state_seen *state_of(struct outages *all, const struct port *port)
{
	return per_port(&all->states, port, struct state_seen);
}

/* It is about the present outage, or else the next. */
static void add_clue(struct state_seen *state, enum clue_kind kind, u64 time,
		     const char *words, const char *detail)
{
	struct clue *clue = state->down_since && state->latest ?
				    &state->latest->reason :
				    &state->next;

	if (clue->kind >= kind &&
	    (clue != &state->next || time - clue->time < CLUE_TIME))
		return;
	clue->kind = kind;
	clue->time = time;
	snprintf(clue->words, sizeof(clue->words), "%s%s", words, detail);
	if (clue != &state->next)
		state->explained = state->latest;
}

static void add_reason(struct state_seen *state, enum clue_kind kind,
		       struct packet *p, enum field_id id, u64 time)
{
	u64 reason = field_value(p, id);
	const char *name = field_value_name(p, id, reason);

	if (reason && reason != REASON_UNKNOWN &&
	    reason != REASON_NEIGHBOR_UNKNOWN && name)
		add_clue(state, kind, time,
			 kind == CLUE_OWN ? "its reason: " :
					    "its neighbor's reason: ",
			 name);
}

/* A port gives the reason for its last outage ever after, so only Init counts. */
static void read_reasons(struct state_seen *state, struct packet_info *pi)
{
	struct packet p;

	packet_init(&p, pi->packet.rec);
	do {
		if (field_value(&p, FIELD_PORT_STATE) != PORT_INIT)
			continue;
		add_reason(state, CLUE_OWN, &p, FIELD_PORT_DOWN_REASON,
			   pi->time);
		add_reason(state, CLUE_NEIGHBOR, &p,
			   FIELD_PORT_NEIGHBOR_DOWN_REASON, pi->time);
	} while (packet_next_record(&p));
}

void outages_packet(struct outages *all, struct packet_info *pi)
{
	struct state_seen *state = state_of(all, pi->port);
	u8 physical;

	if (pi->message.role == MESSAGE_REPLY && !pi->inbound)
		read_reasons(state, pi);
	if (!pi->inbound || mad_method(&pi->message.request) != METHOD_SET)
		return;
	physical = packet_field(pi, FIELD_PORT_PHYSICAL);
	if (packet_field(pi, FIELD_PORT_STATE) == PORT_DOWN ||
	    physical == PHYSICAL_POLLING || physical == PHYSICAL_DISABLED)
		add_clue(state, CLUE_ORDER, pi->time, "it was taken down by ",
			 packet_has(&pi->packet, PART_DR) ?
				 "a manager" :
				 host_label(findings_names(all->findings),
					    pi->lids.source, pi->time)
					 .text);
}

static void begin_outage(struct outages *all, struct state_seen *state)
{
	struct claim claim = state->since;
	struct outage *outage =
		all->count < MAX_OUTAGES ? &all->at[all->count] : NULL;

	claim.kind = FINDING_PORT_DOWN;
	state->evidence = findings_add(all->findings, &claim) ?:
								state->evidence;
	state->down_since = state->down_since ?: claim.time;
	state->latest = outage;
	all->count++;
	if (!outage)
		return;
	outage->coverage = coverage_of(all->findings->coverages, claim.port);
	outage->down = claim.time;
	if (state->next.kind && claim.time - state->next.time < CLUE_TIME) {
		outage->reason = state->next;
		state->explained = outage;
	}
	state->next.kind = CLUE_NONE;
}

static void follow_outage(struct state_seen *state, u64 time)
{
	if (state->physical == PHYSICAL_DISABLED)
		add_clue(state, CLUE_DISABLED, time, "it was disabled", "");
	if (state->latest && state->logical >= PORT_INIT)
		state->latest->link_up = state->latest->link_up ?: time;
	if (state->logical != PORT_ACTIVE)
		return;
	if (state->latest)
		state->latest->active = time;
	state->down_for += time - state->down_since;
	state->down_since = 0;
}

static void take_state(struct outages *all, const struct item *item,
		       u64 frame_ref)
{
	struct state_seen *state = state_of(all, item->port);
	u8 was = state->logical, now = item->state.logical;

	/* editcap drops a file's first state, but packets show that it was up. */
	if (!was && now == PORT_DOWN &&
	    coverage_of(all->findings->coverages, item->port)->packets)
		was = PORT_ACTIVE;
	state->physical = item->state.physical;
	if (now != was) {
		state->logical = now;
		state->changed = was;
		state->since = (struct claim){
			.what = stir(0, item->port->index),
			.port = item->port,
			.frame_ref = frame_ref,
			.time = item->time,
		};
	}
	/* States are sampled, and only a new link leads back to Init. */
	if (now && now < was && now <= PORT_INIT)
		begin_outage(all, state);
	if (state->down_since)
		follow_outage(state, item->time);
}

void outages_event(struct outages *all, const struct item *item, u64 frame_ref)
{
	if (item->kind == ITEM_STATE)
		take_state(all, item, frame_ref);
	else if (item->kind == ITEM_COUNTER &&
		 !state_of(all, item->port)->down_since &&
		 strcmp(item->counter.name, "link_downed") &&
		 counter_meaning(item->counter.name, item->counter.rise) ==
			 COUNTER_FAULT)
		add_clue(state_of(all, item->port), CLUE_ERRORS, item->time,
			 "after a rise of ", item->counter.name);
}

static void describe_flaps(const struct state_seen *state,
			   struct coverage *coverage, bool running)
{
	const char *still = running ? " so far" : ", up to the capture's end";
	struct evidence *evidence = state->evidence;
	u64 down_for =
		state->down_for +
		(state->down_since ? coverage->last - state->down_since : 0);
	struct text t = {};

	text_printf(&t, "%s went down", coverage_label(coverage));
	if (evidence->count > 1)
		text_printf(&t, " %llu times, first", evidence->count);
	text_str(&t, " at ");
	text_time(&t, evidence->when.from);
	text_printf(&t, ", and was not Active for %s%s%s",
		    time_figure(down_for).text,
		    evidence->count > 1 ? " in all" : "",
		    state->down_since ? still : "");
	if (state->explained)
		text_printf(&t, "; %s", state->explained->reason.words);
	evidence_take_words(evidence, &t);
}

static void judge_state(struct outages *all, struct coverage *coverage)
{
	const struct state_seen *state = state_of(all, coverage->port);
	struct claim claim = state->since;
	u64 span = coverage->last - claim.time;

	if (state->logical == PORT_DOWN && !state->changed) {
		claim.kind = FINDING_PORT_DOWN;
		findings_note(all->findings, &claim,
			      "%s was down throughout (%s)",
			      coverage_label(coverage),
			      name_of(&physical_state_names, state->physical) ?:
				      "unknown");
	} else if (state->logical == PORT_INIT ||
		   state->logical == PORT_ARMED) {
		claim.kind = FINDING_PORT_INIT;
		claim.doubt = span < ACTIVATION_TIME ? DOUBT_EDGE : DOUBT_NONE;
		findings_note(
			all->findings, &claim,
			"%s was still in %s after %.1f s: no subnet manager had made it Active",
			coverage_label(coverage),
			name_of(&port_state_names, state->logical),
			time_seconds(span));
	}
}

void outages_describe(struct outages *all)
{
	const struct coverages *coverages = all->findings->coverages;

	for (unsigned int i = 0; i < coverages->count; i++) {
		const struct state_seen *state =
			state_of(all, coverages->at[i]->port);

		if (state->evidence)
			describe_flaps(state, coverages->at[i],
				       all->findings->running);
	}
}

void outages_forget(struct outages *all)
{
	struct state_seen *states = (struct state_seen *)all->states.slots;

	for (unsigned int i = 0; i < all->states.count; i++) {
		states[i].evidence = NULL;
		states[i].explained = NULL;
		states[i].down_for = 0;
	}
}

void outages_judge(struct outages *all)
{
	const struct coverages *coverages = all->findings->coverages;

	for (unsigned int i = 0; i < coverages->count; i++)
		judge_state(all, coverages->at[i]);
}

static void describe(struct text *t, const struct outage *outage)
{
	text_printf(t, "%s went down", coverage_label(outage->coverage));
	if (outage->link_up > outage->down)
		text_printf(t, " for %s",
			    time_figure(outage->link_up - outage->down).text);
	if (outage->active)
		text_printf(t, ", and was Active after %s",
			    time_figure(outage->active - outage->down).text);
	else
		text_printf(t, ", and %s",
			    outage->link_up ?
				    "did not become Active" :
				    "was still down when the capture ended");
	if (outage->reason.kind)
		text_printf(t, "; %s", outage->reason.words);
}

void outages_screen(struct text *out, const struct outages *all)
{
	u32 shown = min(all->count, SHOWN_OUTAGES);
	struct text t = {};

	if (shown)
		text_str(out, "\nOutages\n");
	for (u32 i = 0; i < shown; i++) {
		describe(&t, &all->at[i]);
		text_timed(out, all->at[i].down, &t);
	}
	text_more(out, all->count - shown);
	text_free(&t);
}

static void time_or_null(struct text *out, const char *key, u64 time)
{
	if (time)
		json_seconds(out, key, erf_time_to_ns(time));
	else
		json_string(out, key, NULL);
}

void outages_json(struct text *out, const struct outages *all)
{
	json_begin_array(out, "outages");
	for (u32 i = 0; i < all->count && i < MAX_OUTAGES; i++) {
		const struct outage *outage = &all->at[i];

		json_begin_object(out, NULL);
		json_string(out, "host", outage->coverage->port->host);
		json_string(out, "adapter", outage->coverage->port->name);
		time_or_null(out, "down", outage->down);
		time_or_null(out, "link_up", outage->link_up);
		time_or_null(out, "active", outage->active);
		json_string(out, "reason",
			    outage->reason.kind ? outage->reason.words : NULL);
		json_end_object(out);
	}
	json_end_array(out);
}
