// SPDX-License-Identifier: GPL-2.0
#include "report/sighting.h"

/* The top byte of a QP of accelerated IPoIB, which has many send queues. */
#define QP_PREFIX_IPOIB 0x81

const char *protocol_name(enum protocol protocol)
{
	static const char *const names[NR_PROTOCOLS] = {
		[PROTOCOL_RC] = "RC",
		[PROTOCOL_UC] = "UC",
		[PROTOCOL_UD] = "UD",
		[PROTOCOL_IPOIB] = "IPoIB",
		[PROTOCOL_MAD] = "MAD",
		[PROTOCOL_USER] = "PSM2/OPX",
		[PROTOCOL_TID_RDMA] = "TID RDMA",
		[PROTOCOL_CNP] = "CNP",
		[PROTOCOL_OTHER] = "other",
	};

	return names[protocol];
}

static enum protocol protocol_of(struct packet *p, u8 opcode)
{
	if (packet_has(p, PART_MAD))
		return PROTOCOL_MAD;
	if (!packet_has(p, PART_PAYLOAD))
		return PROTOCOL_OTHER;
	if (opcode < OP_RD)
		return opcode < OP_UC ? PROTOCOL_RC : PROTOCOL_UC;
	if (packet_has(p, PART_DETH))
		return packet_has(p, PART_IPOIB) ? PROTOCOL_IPOIB : PROTOCOL_UD;
	if (packet_has(p, PART_KDETH))
		return packet_has(p, PART_TID_RDMA) ? PROTOCOL_TID_RDMA :
						      PROTOCOL_USER;
	return opcode == OP_CNP ? PROTOCOL_CNP : PROTOCOL_OTHER;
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

void sighting_init(struct sighting *s, const struct record *rec,
		   struct vantage *vantage, u64 place)
{
	const struct erf_marks *marks = record_marks(rec);
	struct packet *p = &s->packet;

	packet_init(p, rec);
	s->vantage = vantage;
	s->time = record_time(rec);
	s->place = place;
	s->lids.source = field_value(p, FIELD_SLID);
	s->lids.dest = field_value(p, FIELD_DLID);
	s->qp = field_value(p, FIELD_QP);
	s->opcode = field_value(p, FIELD_OPCODE);
	s->psn = opcode_has_psn(s->opcode) ? field_value(p, FIELD_PSN) : 0;
	s->protocol = protocol_of(p, s->opcode);
	s->inbound = p->view.direction == SNC_INBOUND;
	s->backlog = marks && marks->marks & ERF_MARK_BACKLOG;
	s->damaged = s->inbound && rhf_is_damaged(p->view.word);
	s->cut = !headers_are_whole(p);
}

bool sighting_is_multicast(struct sighting *s)
{
	bool wide = packet_has(&s->packet, PART_16B);

	return s->lids.dest >= (wide ? 0xf00000 : 0xc000) &&
	       s->lids.dest != (wide ? 0xffffff : 0xffff);
}

const u8 *sighting_hops(struct sighting *s, enum field_id path, u32 *count)
{
	u32 size;
	const u8 *hops = field_bytes(&s->packet, path, &size);

	if (!hops)
		return NULL;
	*count = min((u32)sighting_field(s, FIELD_DR_HOP_COUNT), size - 1);
	return hops + 1;
}

static u64 stir_field(u64 hash, struct sighting *s, enum field_id id)
{
	return stir(hash, sighting_field(s, id));
}

static u64 mad_hash(struct sighting *s)
{
	static const enum field_id ids[] = {
		FIELD_MAD_TID,	    FIELD_MAD_CLASS,	FIELD_MAD_METHOD,
		FIELD_MAD_ATTR,	    FIELD_MAD_MODIFIER, FIELD_RMPP_TYPE,
		FIELD_RMPP_SEGMENT,
	};
	u64 hash = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		hash = stir_field(hash, s, ids[i]);
	return hash;
}

/* Each switch on a directed route sends the MAD on in a packet of its own. */
static void identify_directed(struct sighting *s, struct identity *identity)
{
	bool returning = sighting_field(s, FIELD_DR_DIRECTION);
	u32 count = 0;
	const u8 *hops = sighting_hops(
		s, returning ? FIELD_DR_RETURN_PATH : FIELD_DR_PATH, &count);
	u64 route = returning;

	for (u32 i = 0; i < count; i++)
		route = stir(route, hops[i]);
	identity->id = (u32)mad_hash(s);
	identity->route = stir(route, count) | 1;
	identity->ordered = true;
	identity->doubt = hops ? DOUBT_NONE : DOUBT_SNAP;
}

/* What else parts this packet's flow from others to the same QP. */
static u64 flow_of(struct sighting *s, struct identity *identity)
{
	struct packet *p = &s->packet;

	if (packet_has(p, PART_KDETH)) {
		/* The chip puts these in place, mostly without a word. */
		if (field_value(p, FIELD_KDETH_TIDCTRL))
			identity->doubt = DOUBT_UNSEEN;
		identity->ordered = packet_has(p, PART_PSM);
		return pair(field_value(p, FIELD_PSM_CONNIDX),
			    opcode_is_psm_control(s->opcode));
	}
	if (s->protocol == PROTOCOL_RC || s->protocol == PROTOCOL_UC) {
		identity->ordered = true;
		return opcode_is_rc_response(s->opcode);
	}
	identity->ordered = s->protocol != PROTOCOL_CNP &&
			    s->qp >> 16 != QP_PREFIX_IPOIB;
	return pair(field_value(p, FIELD_SRCQP), 2 + s->opcode);
}

/* Only headers count, and no keys: the other end may have kept no more. */
static u64 contents_of(struct sighting *s)
{
	struct packet *p = &s->packet;
	bool wide = packet_has(p, PART_16B);
	u64 hash = stir_field(stir(0, s->opcode), s,
			      wide ? FIELD_16B_LENGTH : FIELD_9B_LENGTH);

	if (packet_has(p, PART_AETH))
		hash = stir_field(stir_field(hash, s, FIELD_AETH_SYNDROME), s,
				  FIELD_AETH_MSN);
	if (packet_has(p, PART_RETH))
		hash = stir_field(hash, s, FIELD_RETH_VA);
	if (s->protocol == PROTOCOL_USER && opcode_has_ack_psn(s->opcode))
		hash = stir_field(hash, s, FIELD_PSM_ACKPSN);
	if (s->protocol == PROTOCOL_MAD)
		hash = stir(hash, mad_hash(s));
	return hash;
}

bool sighting_identify(struct sighting *s, struct identity *identity)
{
	u64 flow;

	*identity = (struct identity){ 0 };
	if (s->cut || s->protocol == PROTOCOL_OTHER ||
	    s->packet.view.direction > SNC_INBOUND)
		return false;
	if (s->protocol == PROTOCOL_MAD && packet_has(&s->packet, PART_DR)) {
		identify_directed(s, identity);
		return true;
	}
	if (sighting_is_multicast(s))
		return false;
	flow = stir2(pair(s->lids.source, s->lids.dest), flow_of(s, identity));
	identity->id = pair(stir(flow, s->qp), contents_of(s) ^ s->psn);
	return true;
}
