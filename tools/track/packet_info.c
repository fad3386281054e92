// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "track/packet_info.h"
#include "stream/registry.h"

#define RHF_TYPE_ERRORS (7ULL << 56)
#define RHF_TID_ERROR BIT_ULL(59)

const char *transport_name(enum transport transport)
{
	static const char *const names[NR_TRANSPORTS] = {
		[TRANSPORT_RC] = "RC",
		[TRANSPORT_UC] = "UC",
		[TRANSPORT_UD] = "UD",
		[TRANSPORT_IPOIB] = "IPoIB",
		[TRANSPORT_MAD] = "MAD",
		[TRANSPORT_USER] = "PSM2/OPX",
		[TRANSPORT_TID_RDMA] = "TID RDMA",
		[TRANSPORT_CNP] = "CNP",
		[TRANSPORT_OTHER] = "other",
	};

	return names[transport];
}

static enum transport transport_of(struct packet *p, u8 opcode)
{
	if (packet_has(p, PART_MAD))
		return TRANSPORT_MAD;
	if (!packet_has(p, PART_PAYLOAD))
		return TRANSPORT_OTHER;
	if (opcode < OP_RD)
		return opcode < OP_UC ? TRANSPORT_RC : TRANSPORT_UC;
	if (packet_has(p, PART_DETH))
		return packet_has(p, PART_IPOIB) ? TRANSPORT_IPOIB :
						   TRANSPORT_UD;
	if (packet_has(p, PART_KDETH))
		return packet_has(p, PART_TID_RDMA) ? TRANSPORT_TID_RDMA :
						      TRANSPORT_USER;
	return opcode == OP_CNP ? TRANSPORT_CNP : TRANSPORT_OTHER;
}

static bool headers_are_whole(struct packet *p)
{
	u64 unused;

	if (!packet_has(p, PART_MAD))
		return p->end >= (s32)p->layers.payload;
	/* The kernel's own error replies end with the common header. */
	if (p->view.known == p->view.len)
		return field_get(p, FIELD_MAD_MODIFIER, &unused);
	if (packet_has(p, PART_RMPP))
		return field_get(p, FIELD_RMPP_STATUS, &unused) &&
		       (!field_row(p, FIELD_RMPP_SEGMENT) ||
			field_get(p, FIELD_RMPP_SEGMENT, &unused));
	if (field_row(p, FIELD_CM_REMOTE_ID))
		return field_get(p, FIELD_CM_REMOTE_ID, &unused);
	if (field_row(p, FIELD_CM_LOCAL_ID))
		return field_get(p, FIELD_CM_LOCAL_ID, &unused);
	return field_get(p, FIELD_MAD_MODIFIER, &unused);
}

/* Nearly every packet is 9B, and these five fields are wanted of each. */
static bool read_common_9b(struct packet_info *pi)
{
	const struct packet *p = &pi->packet;
	const u32 both = LAYER(9B) | LAYER(BTH);
	u32 lrh[2], bth[3];

	if ((p->layers.present & both) != both ||
	    !packet_word(p, p->layers.bth + 8, &bth[2]) ||
	    !packet_word(p, p->layers.bth + 4, &bth[1]) ||
	    !packet_word(p, p->layers.bth, &bth[0]) ||
	    !packet_word(p, 4, &lrh[1]) || !packet_word(p, 0, &lrh[0]))
		return false;
	pi->lids = (struct lids){ lrh[1] & 0xffff, lrh[0] & 0xffff };
	pi->bth = p->span.data + p->layers.bth;
	pi->opcode = bth[0] >> 24;
	pi->qp = bth[1] & 0xffffff;
	pi->psn = bth[2] & 0x7fffffff;
	return true;
}

static void read_packet(struct packet_info *pi, const struct record *rec)
{
	struct packet *p = &pi->packet;

	packet_init(p, rec);
	if (unlikely(!read_common_9b(pi))) {
		pi->bth = NULL;
		pi->lids.source = field_value(p, FIELD_SLID);
		pi->lids.dest = field_value(p, FIELD_DLID);
		pi->opcode = field_value(p, FIELD_OPCODE);
		pi->qp = field_value(p, FIELD_QP);
		pi->psn = field_value(p, FIELD_PSN);
	}
	pi->transport = transport_of(p, pi->opcode);
	if (pi->transport == TRANSPORT_USER && packet_has(p, PART_OPX)) {
		pi->qp = field_value(p, FIELD_QP);
		pi->psn = field_value(p, FIELD_PSN);
	} else if (unlikely(!opcode_has_psn(pi->opcode))) {
		pi->psn = 0;
	}
	pi->cut = !headers_are_whole(p);
}

/* Some errors only tell a job that it is slow, or that its flow has a gap. */
static void read_errors(struct packet_info *pi)
{
	u64 rhf = pi->packet.view.word, errors = rhf & RHF_ERRORS;

	if (pi->transport != TRANSPORT_USER)
		return;
	pi->overflowed = rhf_type(rhf) == RHF_EAGER && errors == RHF_TID_ERROR;
	if (pi->overflowed ||
	    (rhf_type(rhf) == RHF_EXPECTED && !(errors & ~RHF_TYPE_ERRORS)))
		pi->damaged = false;
}

void packet_info_init(struct packet_info *pi, const struct record *rec,
		      const struct port *port)
{
	const struct erf_marks *marks = record_marks(rec);
	const size_t learnt = offsetof(struct packet_info, knowledge);

	read_packet(pi, rec);
	pi->port = port;
	pi->time = record_time(rec);
	pi->inbound = pi->packet.view.direction == SNC_INBOUND;
	pi->backlog = marks && marks->marks & ERF_MARK_BACKLOG;
	pi->damaged = pi->inbound && rhf_is_damaged(pi->packet.view.word);
	pi->overflowed = false;
	if (unlikely(pi->damaged))
		read_errors(pi);
	zero_small((u8 *)pi + learnt,
		   offsetof(struct packet_info, message) - learnt);
}

bool packet_glimpse(struct glimpse *g, const struct record *rec,
		    struct registry *registry)
{
	struct opasnc_packet pkt;
	struct opasnc_span span;

	record_packet(rec, &span, &pkt);
	if (pkt.known < OPA_9B_LEN + OPA_BTH_LEN ||
	    span.data[OPA_9B_LEN] >= OP_UC ||
	    snc_is_bypass(pkt.direction, pkt.word))
		return false;
	*g = (struct glimpse){
		.port = port_of(registry, rec),
		.lids = { opasnc_packet_be32(&pkt, 4) & 0xffff,
			  opasnc_packet_be32(&pkt, 0) & 0xffff },
		.qp = opasnc_packet_be32(&pkt, OPA_9B_LEN + 4) & 0xffffff,
		.psn = opasnc_packet_be32(&pkt, OPA_9B_LEN + 8),
		.opcode = span.data[OPA_9B_LEN],
		.inbound = pkt.direction == SNC_INBOUND,
	};
	return true;
}

void packet_info_edited(struct packet_info *to, const struct packet_info *from,
			const struct record *rec)
{
	*to = *from;
	read_packet(to, rec);
	to->packet.libraries = from->packet.libraries;
	to->packet.explained = from->packet.explained;
}

bool packet_is_multicast(struct packet_info *pi)
{
	bool wide = packet_has(&pi->packet, PART_16B);

	return pi->lids.dest >= (wide ? 0xf00000 : 0xc000) &&
	       pi->lids.dest != (wide ? 0xffffff : 0xffff);
}

const u8 *packet_hops(struct packet_info *pi, enum field_id path, u32 *count)
{
	u32 size;
	const u8 *hops = field_bytes(&pi->packet, path, &size);

	if (!hops)
		return NULL;
	*count = min((u32)packet_field(pi, FIELD_DR_HOP_COUNT), size - 1);
	return hops + 1;
}
