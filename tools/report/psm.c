// SPDX-License-Identifier: GPL-2.0
/*
 * The tap sees all that a job receives, but of what it sends only the large
 * messages, and never an ACK. So only the lack of an inbound packet means
 * anything. At the silent node itself, the evidence is the sender's ERR_CHK,
 * which it repeats for as long as it has no acknowledgment.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/psm.h"
#include "stream/per_port.h"
#include "track/sequence.h"

#define MAX_PEERS BIT(16)
#define MAX_FLOWS BIT(17)
#define SILENCE (2 * ERF_SECOND)
#define PROBE_TIME ERF_SECOND /* ERR_CHKs are at most 640 ms apart */
#define MANY_PROBES 4

struct moment {
	u64 time; /* 0 for never */
	u64 frame_ref;
	bool backlog;
};

/**
 * struct peer - another node, as one port saw it
 * @entry: by port and LID
 * @lid: the port's own
 * @psm2: an opcode has shown that this is PSM2
 * @opx: or that some of it is not
 * @parted: a disconnect has come since the latest data
 * @latest: packet, outbound and inbound
 * @asked: the first data sent since the latest inbound packet that wants an ACK
 */
struct peer {
	struct table_entry entry;
	u32 lid;
	bool psm2;
	bool opx;
	bool parted;
	struct moment latest[2];
	struct moment asked;
};

/* By port, direction and QP, then LIDs and the connection's random index. */
struct psm_flow {
	struct table_entry entry;
	struct sequence sequence;
	struct lids lids;
	struct moment first_probe;
	u64 last_probe;
	u32 probes; /* for one PSN, since the latest data */
	u32 probed;
	u8 context;
};

struct own_lid {
	u32 lid;
	bool several;
};

struct psm {
	struct findings *findings;
	const struct coverages *coverages;
	struct table peers;
	struct table flows;
	struct per_port own_lids;
};

static const char *when(struct text *text, struct moment moment)
{
	if (moment.backlog)
		return "before the capture began";
	text_str(text, "by ");
	text_time(text, moment.time);
	return text_cstr(text);
}

static struct claim silence(struct coverage *coverage, struct lids lids,
			    struct moment moment)
{
	return (struct claim){
		.kind = FINDING_SILENT_PEER,
		.lids = lids,
		.port = coverage->port,
		.frame_ref = moment.frame_ref,
		.time = moment.time,
	};
}

/* Why the ACK might have come, and not show as from this peer. */
static enum doubt ack_doubt(struct psm *psm, const struct coverage *coverage,
			    const struct peer *peer)
{
	if (!coverage->port->user && !peer->latest[true].time)
		return DOUBT_UNSEEN;
	if (per_port(&psm->own_lids, coverage->port, struct own_lid)->several)
		return DOUBT_AMBIGUOUS;
	return DOUBT_NONE;
}

static bool judge_peer(void *owner, void *entry)
{
	const struct peer *peer = entry;
	struct psm *psm = owner;
	struct coverage *coverage = psm->coverages->at[peer->entry.key.a];
	const struct lids lids = { peer->lid, peer->entry.key.b };
	const struct moment heard = peer->latest[true];
	struct text text = { 0 };
	struct claim claim;

	if (peer->asked.time) {
		claim = silence(coverage, lids, peer->asked);
		claim.witness = coverage;
		claim.watched = (struct period){ claim.time, coverage->last };
		claim.doubt = ack_doubt(psm, coverage, peer) ?:
				      coverage_answer(coverage, &claim.watched,
						      SILENCE);
		findings_note(
			psm->findings, &claim,
			"%s went silent %s: nothing more came from it, and PSM2 data from %s is unacknowledged",
			host_of(psm->findings, &claim, lids.dest),
			when(&text, peer->asked),
			host_of(psm->findings, &claim, lids.source));
	} else if (heard.time && peer->psm2 && !peer->parted &&
		   (heard.backlog || coverage->last - heard.time >= SILENCE)) {
		claim = silence(coverage, lids, heard);
		claim.doubt = DOUBT_IDLE;
		findings_note(psm->findings, &claim,
			      "why %s had its last PSM2 packet from %s %s",
			      host_of(psm->findings, &claim, lids.source),
			      host_of(psm->findings, &claim, lids.dest),
			      when(&text, heard));
	}
	text_free(&text);
	return true;
}

/* The probes have ceased, and something shows that they were answered. */
static bool recovered(struct psm *psm, const struct coverage *coverage,
		      const struct psm_flow *flow, bool inbound)
{
	u32 lid = inbound ? flow->lids.source : flow->lids.dest;
	const struct peer *peer = table_find(
		&psm->peers, (struct table_key){ coverage->port->index, lid });

	return !peer || peer->parted ||
	       (peer->latest[!inbound].time > flow->last_probe &&
		coverage->last - flow->last_probe > PROBE_TIME);
}

static bool judge_flow(void *owner, void *entry)
{
	const struct psm_flow *flow = entry;
	struct psm *psm = owner;
	struct coverage *coverage = psm->coverages->at[flow->entry.key.a >> 33];
	struct claim claim = silence(coverage, flow->lids, flow->first_probe);
	struct text text = { 0 };

	claim.inbound = flow->entry.key.a >> 32 & 1;
	if (flow->probes < MANY_PROBES ||
	    (flow->last_probe - claim.time < PROBE_TIME &&
	     !flow->first_probe.backlog) ||
	    recovered(psm, coverage, flow, claim.inbound))
		return true;
	findings_note(
		psm->findings, &claim,
		"%s context %u stopped acknowledging PSM2 data %s, though %s asked %u times",
		host_of(psm->findings, &claim, flow->lids.dest), flow->context,
		when(&text, flow->first_probe),
		host_of(psm->findings, &claim, flow->lids.source),
		flow->probes);
	text_free(&text);
	return true;
}

struct psm *psm_create(struct findings *findings,
		       const struct coverages *coverages)
{
	struct psm *psm = xzalloc(sizeof(*psm));

	*psm = (struct psm){
		.findings = findings,
		.coverages = coverages,
		.peers = { sizeof(struct peer), MAX_PEERS, judge_peer, psm },
		.flows = { sizeof(struct psm_flow), MAX_FLOWS, judge_flow,
			   psm },
	};
	return psm;
}

void psm_finish(struct psm *psm)
{
	for (u32 i = 0; i < psm->flows.count; i++)
		judge_flow(psm, table_at(&psm->flows, i));
	for (u32 i = 0; i < psm->peers.count; i++)
		judge_peer(psm, table_at(&psm->peers, i));
	table_free(&psm->peers);
	table_free(&psm->flows);
	free(psm->own_lids.slots);
	free(psm);
}

static struct moment moment_of(const struct packet_info *pi)
{
	return (struct moment){ pi->time, pi->frame_ref, pi->backlog };
}

static struct peer *update_peer(struct psm *psm, struct packet_info *pi)
{
	const struct port *port = pi->port;
	const struct table_key key = { port->index, pi->inbound ?
							    pi->lids.source :
							    pi->lids.dest };
	struct own_lid *own = per_port(&psm->own_lids, port, struct own_lid);
	struct peer *peer = table_get(&psm->peers, key);

	/* With an LMC, a peer answers from any of its LIDs. */
	peer->lid = pi->inbound ? pi->lids.dest : pi->lids.source;
	own->several |= own->lid && own->lid != peer->lid;
	own->lid = peer->lid;

	peer->psm2 |= pi->opcode >= OP_PSM_EXPTID &&
		      pi->opcode <= OP_PSM_AM_REPLY;
	peer->opx |= packet_has(&pi->packet, PART_OPX);
	peer->latest[pi->inbound] = moment_of(pi);
	if (pi->inbound)
		peer->asked.time = 0;
	return peer;
}

static struct psm_flow *flow_of(struct psm *psm, struct packet_info *pi)
{
	const struct table_key key = {
		pair(pi->port->index << 1 | pi->inbound, pi->qp),
		stir2(pair(pi->lids.source, pi->lids.dest),
		      packet_field(pi, FIELD_PSM_CONNIDX)),
	};

	return table_get(&psm->flows, key);
}

static void probe(struct psm *psm, struct packet_info *pi)
{
	struct psm_flow *flow = flow_of(psm, pi);

	if (!flow->probes || flow->probed != pi->psn) {
		flow->probes = 0;
		flow->probed = pi->psn;
		flow->first_probe = moment_of(pi);
		flow->lids = pi->lids;
		flow->context = packet_field(pi, FIELD_PSM_CONTEXT);
	}
	flow->probes++;
	flow->last_probe = pi->time;
}

static void note(struct psm *psm, struct packet_info *pi,
		 enum finding_kind kind, const char *what)
{
	u32 context = packet_field(pi, FIELD_PSM_CONTEXT);
	struct claim claim = packet_claim(pi, kind, pair(1, context));

	findings_note(psm->findings, &claim, "%s sent PSM2 %s to %s context %u",
		      host_of(psm->findings, &claim, pi->lids.source), what,
		      host_of(psm->findings, &claim, pi->lids.dest), context);
}

static void data(struct psm *psm, struct peer *peer, struct packet_info *pi)
{
	struct psm_flow *flow;

	peer->parted = false;
	if (!pi->inbound && !peer->asked.time &&
	    packet_field(pi, FIELD_BTH_ACKREQ))
		peer->asked = moment_of(pi);

	/* Expected data counts in flows that the receiver hands out anew. */
	if (packet_field(pi, FIELD_KDETH_TIDCTRL))
		return;
	flow = flow_of(psm, pi);
	flow->probes = 0;
	if (sequence_place(&flow->sequence, pi, 1, 1, SILENCE) == PSN_AGAIN)
		note(psm, pi, FINDING_RETRANSMISSION, "packets again");
}

void psm_packet(struct psm *psm, struct packet_info *pi)
{
	struct peer *peer = update_peer(psm, pi);

	switch (pi->opcode) {
	case OP_PSM_NAK:
		note(psm, pi, FINDING_NAK, "NAKs");
		break;
	case OP_PSM_ERR_CHK:
	case OP_PSM_ERR_CHK_GEN:
		/* Where probes can be seen, they are the better evidence. */
		peer->asked.time = 0;
		probe(psm, pi);
		break;
	case OP_PSM_DISCONNECT_REQUEST:
	case OP_PSM_DISCONNECT_REPLY:
		peer->parted = true;
		break;
	default:
		if (peer->psm2 && !peer->opx && pi->opcode >= OP_PSM_TINY &&
		    pi->opcode <= OP_PSM_AM_REPLY &&
		    !opcode_is_psm_control(pi->opcode))
			data(psm, peer, pi);
	}
}
