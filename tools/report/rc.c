// SPDX-License-Identifier: GPL-2.0
#include "report/rc.h"

static void judge(struct findings *findings, const struct flow *flow)
{
	struct claim claim = {
		.kind = FINDING_STALLED,
		.lids = flow_lids(flow),
		.qp = flow_qp(flow),
		.inbound = flow_is_inbound(flow),
		.frame_ref = flow->frame_ref,
		.time = flow->time,
		.watched = { flow->time, flow->sequence.last },
	};
	struct coverage *coverage;

	if (!flow->frame_ref)
		return;
	coverage = findings->coverages->at[flow_port_index(flow)];
	claim.port = coverage->port;
	claim.witness = coverage;
	claim.doubt = coverage_answer(coverage, &claim.watched, ACK_TIME);
	findings_note(
		findings, &claim,
		"RC from %s to %s QP %#x stopped with PSN %u unacknowledged",
		host_of(findings, &claim, claim.lids.source),
		host_of(findings, &claim, claim.lids.dest), claim.qp,
		flow->psn);
}

void rc_finish(struct findings *findings)
{
	const struct flow *flow = NULL;

	while ((flow = flows_next_waiting(&findings->knowledge->flows, flow)))
		judge(findings, flow);
}

static void note_repeat(struct findings *findings, struct packet_info *pi)
{
	struct claim claim = packet_claim(pi, FINDING_RETRANSMISSION, 0);

	claim.qp = pi->qp;
	findings_note(findings, &claim, "%s sent RC packets again to %s QP %#x",
		      host_of(findings, &claim, pi->lids.source),
		      host_of(findings, &claim, pi->lids.dest), pi->qp);
}

static void check_syndrome(struct findings *findings, struct packet_info *pi,
			   u32 qp)
{
	u8 syndrome = packet_field(pi, FIELD_AETH_SYNDROME);
	struct claim claim;

	if (likely(!(syndrome & SYNDROME_RNR)))
		return;
	claim = packet_claim(pi, FINDING_NAK, syndrome);
	claim.qp = qp;
	if ((syndrome & SYNDROME_KIND) == SYNDROME_RNR) {
		claim.kind = FINDING_RNR;
		findings_note(
			findings, &claim,
			"%s had no receive buffer, and told %s QP %#x to wait %g ms",
			host_of(findings, &claim, pi->lids.source),
			host_of(findings, &claim, pi->lids.dest), qp,
			rnr_timer_us(syndrome) / 1e3);
		return;
	}
	findings_note(findings, &claim, "%s sent NAKs to %s QP %#x: %s",
		      host_of(findings, &claim, pi->lids.source),
		      host_of(findings, &claim, pi->lids.dest), qp,
		      name_of(&syndrome_names, syndrome) ?: "unknown reason");
}

void rc_packet(struct findings *findings, struct packet_info *pi)
{
	if (pi->transport == TRANSPORT_TID_RDMA)
		check_syndrome(findings, pi,
			       packet_field(pi, FIELD_TID_VERBS_QP));
	else if (opcode_is_rc_response(pi->opcode))
		check_syndrome(findings, pi, pi->qp);
	if (unlikely(pi->forgotten))
		judge(findings, pi->forgotten);
	if (unlikely(pi->resent))
		note_repeat(findings, pi);
	if (pi->leads)
		pi->flow->frame_ref = pi->frame_ref;
}
