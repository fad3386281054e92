// SPDX-License-Identifier: GPL-2.0
#include "report/columns.h"
#include "report/rc.h"

#define MAX_RESENDS BIT(13)
#define FEWEST_TRIES 6 /* Lustre's; other users of RC allow more */
#define FULL_MEMBER 0x8000
#define SMALLEST_MTU 256

/* The statuses that the sender's program gets, and so has in its log. */
#define STATUS_RETRY_EXCEEDED 12
#define STATUS_BEFORE_NAKS 8 /* those of the fatal NAKs follow, in order */
#define LAST_FATAL_NAK 0x63

struct resends {
	struct table_entry entry; /* the flow's */
	struct evidence *evidence;
	u64 waited;
	u64 needless;
	bool inbound;
};

/* One way of a connection. Either QP may be 0, for one that is not known. */
struct way {
	struct endpoint from;
	struct endpoint to;
	enum service service;
	u16 port;
	u8 tries;
};

/* Without a connection, the packets' own shape may have told what they serve. */
static struct way way_of(const struct connection *c, enum service shown,
			 u32 from_qp, u32 to_qp, struct lids lids)
{
	bool from_client;

	if (!c)
		return (struct way){ { lids.source, from_qp },
				     { lids.dest, to_qp },
				     shown };
	from_client =
		c->ends[CLIENT].lid == lids.source &&
		(c->ends[SERVER].qp == to_qp || c->ends[CLIENT].qp == from_qp);
	return (struct way){ c->ends[!from_client], c->ends[from_client],
			     shown ?: c->kind, c->ends[SERVER].port, c->tries };
}

static struct way way_of_flow(struct findings *findings,
			      const struct flow *flow)
{
	const struct knowledge *k = findings->knowledge;
	const struct port *port =
		findings->coverages->at[flow_port_index(flow)]->port;
	const struct connection *c = connection_of(
		&k->connections, port, flow_lids(flow), flow_qp(flow));

	return way_of(c && c->serial == flow->serial ? c : NULL,
		      storage_service(&k->storage, port, flow_lids(flow),
				      flow_qp(flow)),
		      flow->sender_qp, flow_qp(flow), flow_lids(flow));
}

static void text_end(struct text *t, struct findings *findings,
		     const struct claim *claim, const struct endpoint *end)
{
	text_str(t, host_label_with(findings_names(findings), end->lid,
				    claim->time, &end->address)
			    .text);
	if (end->qp)
		text_printf(t, " QP %#x", end->qp);
}

/* Every finding names a connection alike, from the side that sends the data. */
static void text_way(struct text *t, struct findings *findings,
		     const struct claim *claim, const struct way *way)
{
	text_str(t, service_name(way->service) ?: "RC");
	if (way->port)
		text_printf(t, " (port %u)", way->port);
	text_str(t, " from ");
	text_end(t, findings, claim, &way->from);
	text_str(t, " to ");
	text_end(t, findings, claim, &way->to);
}

static void end_words(struct evidence *evidence, const struct way *way,
		      struct text *t)
{
	evidence_take_words(evidence, t);
	evidence_about(evidence, service_name(way->service), NULL);
}

/* The flow as its receiver's capture has it, if that shows @psn arriving. */
static const struct flow *at_receiver(struct findings *findings,
				      const struct flow *flow, u32 psn)
{
	if (flow_is_inbound(flow))
		return flow;
	for (unsigned int i = 0; i < findings->coverages->count; i++) {
		struct coverage *coverage = findings->coverages->at[i];
		const struct flow *other = flow_arrived(
			&findings->knowledge->flows, flow, coverage->port);

		if (other && flow_has_used(other, psn) &&
		    !coverage_doubt(coverage,
				    (struct period){ other->time,
						     other->sequence.last }))
			return other;
	}
	return NULL;
}

static void text_size_hint(struct text *t, const struct flow *flow, u32 len)
{
	if (flow->passed && len > flow->passed && len > SMALLEST_MTU)
		text_printf(
			t,
			"; none over %u bytes was acknowledged, so compare the MTUs",
			flow->passed);
}

static void text_clues(struct text *t, struct findings *findings,
		       const struct claim *claim, const struct flow *flow,
		       u32 psn, u32 len)
{
	const struct flow *there = at_receiver(findings, flow, psn);
	const struct label to = host_label(findings_names(findings),
					   claim->lids.dest, claim->time);

	if (flow->oldest.time && flow->oldest.paused &&
	    flow->oldest.tries < 2) {
		text_printf(t, ", since %s had no receive buffer", to.text);
		return;
	}
	text_printf(t, " (%u bytes, P_Key 0x%04x%s)", len, flow->pkey,
		    flow->pkey & FULL_MEMBER ? "" : ", a limited member's");
	if (there && there->state == FLOW_IDLE && there->resending) {
		text_printf(t, "; %s acknowledged it, but that did not arrive",
			    to.text);
		return;
	}
	if (there && there->state == FLOW_WAITING)
		text_printf(t, "; it reached %s, which did not answer",
			    to.text);
	if (!flow->answered)
		text_str(
			t,
			"; nothing was acknowledged, so check the P_Key and the receiver's QP");
	text_size_hint(t, flow, len);
}

/* The sender has made as many tries as it may, or many and then no more. */
static bool gave_up(const struct flow *flow, const struct way *way,
		    const struct coverage *coverage)
{
	int tries = flow->oldest.tries;
	u64 last = flow->sequence.last;

	if (tries == (way->tries ?: MOST_TRIES))
		return true;
	return tries >= (way->tries ?: FEWEST_TRIES) && tries > 1 &&
	       coverage->last - last >
		       3 * ((last - flow->oldest.time) / (tries - 1));
}

static void describe_stall(struct findings *findings, const struct claim *claim,
			   struct evidence *evidence, const struct flow *flow,
			   const struct way *way, bool stuck)
{
	const struct oldest_packet *oldest = &flow->oldest;
	u32 psn = stuck ? oldest->psn : flow->psn;
	struct text t = {};

	text_way(&t, findings, claim, way);
	if (claim->kind == FINDING_RETRY_EXCEEDED) {
		text_printf(
			&t,
			" gave up with completion status %u, after %s and %u tries of PSN %u",
			STATUS_RETRY_EXCEEDED,
			time_figure(flow->sequence.last - oldest->time).text,
			oldest->tries, psn);
	} else {
		text_printf(&t, " stopped with PSN %u unacknowledged at ", psn);
		text_time(&t, claim->time);
		if (stuck && oldest->tries > 1)
			text_printf(&t, ", after %u tries", oldest->tries);
	}
	text_clues(&t, findings, claim, flow, psn,
		   stuck ? oldest->len : flow->largest);
	end_words(evidence, way, &t);
}

static noinline void judge(struct findings *findings, const struct flow *flow)
{
	bool stuck = flow->resending && flow->oldest.time &&
		     flow->oldest.frame_ref;
	struct claim claim = {
		.kind = FINDING_STALLED,
		.lids = flow_lids(flow),
		.qp = flow_qp(flow),
		.inbound = flow_is_inbound(flow),
		.frame_ref = stuck ? flow->oldest.frame_ref : flow->frame_ref,
		.time = stuck ? flow->oldest.time : flow->time,
		.whose = { flow->job },
	};
	struct coverage *coverage;
	struct evidence *evidence;
	struct way way;

	if (!flow->frame_ref)
		return;
	coverage = findings->coverages->at[flow_port_index(flow)];
	way = way_of_flow(findings, flow);
	claim.port = coverage->port;
	claim.witness = coverage;
	claim.watched = (struct period){ claim.time, flow->sequence.last };
	claim.doubt = coverage_answer(coverage, &claim.watched, ACK_TIME);
	if (stuck && !claim.doubt && gave_up(flow, &way, coverage))
		claim.kind = FINDING_RETRY_EXCEEDED;
	evidence = findings_add(findings, &claim);
	if (evidence)
		describe_stall(findings, &claim, evidence, flow, &way, stuck);
}

/* Only the sender knows that both answers arrived. */
static void describe_resends(const struct resends *resends)
{
	struct evidence *evidence = resends->evidence;
	struct text t = {};

	text_printf(&t, "%s sent packets again", evidence->text);
	/* To a receiver, the packet that ends the wait may be a new one. */
	if (resends->waited)
		text_printf(&t, ", which cost %s",
			    time_figure(resends->waited).text);
	if (resends->needless)
		text_printf(
			&t,
			resends->inbound ?
				"; %llu had been answered before, too late or in vain" :
				"; %llu needlessly: both tries were answered, so the timeout is short",
			resends->needless);
	evidence_take_words(evidence, &t);
}

static noinline void note_resend(struct rc *rc, struct packet_info *pi)
{
	struct claim claim = packet_claim(pi, FINDING_RETRANSMISSION, 0);
	const struct table_key key = pi->flow->entry.key;
	struct evidence *evidence;
	struct resends *resends;

	claim.qp = pi->qp;
	evidence = findings_add(rc->findings, &claim);
	resends = evidence ? table_get(&rc->resends, key) :
			     table_find(&rc->resends, key);
	if (!resends)
		return;
	if (evidence) {
		const struct way way = way_of_flow(rc->findings, pi->flow);
		struct text t = {};

		/* A LID has changed hands, and the earlier finding is over. */
		if (resends->evidence)
			describe_resends(resends);
		text_way(&t, rc->findings, &claim, &way);
		end_words(evidence, &way, &t);
		*resends = (struct resends){ resends->entry, evidence,
					     .inbound = pi->inbound };
	}
	resends->waited += pi->waited;
}

static noinline void note_needless(struct rc *rc, const struct flow *flow)
{
	struct resends *resends = table_find(&rc->resends, flow->entry.key);

	if (resends)
		resends->needless++;
}

static void text_refusal(struct text *t, struct packet_info *pi, u8 syndrome)
{
	const struct flow *flow = pi->answered;
	bool exact = flow && flow->oldest.time && flow->oldest.psn == pi->psn;
	u32 len = exact ? flow->oldest.len : flow ? flow->largest : 0;

	text_printf(t, " drew a NAK: %s",
		    name_of(&syndrome_names, syndrome) ?: "unknown reason");
	if (syndrome == SYNDROME_NAK || syndrome > LAST_FATAL_NAK)
		return;
	text_printf(t, " (completion status %u), at PSN %u",
		    STATUS_BEFORE_NAKS + syndrome - SYNDROME_NAK, pi->psn);
	if (len)
		text_printf(t, ", a packet of %s%u bytes",
			    exact ? "" : "up to ", len);
	if (flow && syndrome == SYNDROME_NAK + 1)
		text_size_hint(t, flow, len);
}

static void describe_nak(struct findings *findings, const struct claim *claim,
			 struct evidence *evidence, struct packet_info *pi)
{
	const struct lids back = { pi->lids.dest, pi->lids.source };
	const struct way way = way_of(pi->connection, pi->service, claim->qp,
				      pi->answered ? flow_qp(pi->answered) : 0,
				      back);
	u8 syndrome = claim->what;
	struct text t = {};

	text_way(&t, findings, claim, &way);
	if (claim->kind == FINDING_RNR)
		text_printf(&t,
			    " was told to wait %g ms: %s had no receive buffer",
			    rnr_timer_us(syndrome) / 1e3,
			    host_of(findings, claim, pi->lids.source));
	else
		text_refusal(&t, pi, syndrome);
	end_words(evidence, &way, &t);
}

static noinline void note_nak(struct findings *findings, struct packet_info *pi,
			      u8 syndrome)
{
	bool pause = (syndrome & SYNDROME_KIND) == SYNDROME_RNR;
	struct claim claim =
		packet_claim(pi, pause ? FINDING_RNR : FINDING_NAK, syndrome);
	struct evidence *evidence;

	claim.qp = pi->transport == TRANSPORT_TID_RDMA ?
			   packet_field(pi, FIELD_TID_VERBS_QP) :
			   pi->qp;
	evidence = findings_add(findings, &claim);
	if (evidence)
		describe_nak(findings, &claim, evidence, pi);
}

void rc_packet(struct rc *rc, struct packet_info *pi)
{
	struct flow *flow = pi->flow;

	if (pi->transport == TRANSPORT_TID_RDMA ||
	    opcode_is_rc_response(pi->opcode)) {
		u8 syndrome = packet_field(pi, FIELD_AETH_SYNDROME);

		if (unlikely(syndrome & SYNDROME_RNR))
			note_nak(rc->findings, pi, syndrome);
	}
	if (unlikely(pi->forgotten))
		judge(rc->findings, pi->forgotten);
	if (unlikely(pi->resent))
		note_resend(rc, pi);
	if (unlikely(pi->answers_again))
		note_needless(rc, pi->answered);
	if (pi->leads)
		flow->frame_ref = pi->frame_ref;
	if (flow && flow->oldest.psn == pi->psn && !flow->oldest.frame_ref)
		flow->oldest.frame_ref = pi->frame_ref;
}

void rc_init(struct rc *rc, struct findings *findings)
{
	*rc = (struct rc){ findings, { sizeof(struct resends), MAX_RESENDS } };
}

void rc_judge(struct rc *rc)
{
	const struct flows *flows = &rc->findings->knowledge->flows;
	const struct flow *flow = NULL;

	while ((flow = flows_next_waiting(flows, flow)))
		judge(rc->findings, flow);
}

void rc_describe(struct rc *rc)
{
	for (u32 i = 0; i < rc->resends.count; i++)
		describe_resends(table_at(&rc->resends, i));
	table_clear(&rc->resends);
}

void rc_free(struct rc *rc)
{
	table_free(&rc->resends);
}
