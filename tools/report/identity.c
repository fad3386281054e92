// SPDX-License-Identifier: GPL-2.0
#include "report/identity.h"

/* The top byte of a QP of accelerated IPoIB, which has many send queues. */
#define QP_PREFIX_IPOIB 0x81

static __always_inline u64 stir_field(u64 hash, struct packet_info *pi,
				      enum field_id id)
{
	return stir(hash, packet_field(pi, id));
}

static u64 mad_hash(struct packet_info *pi)
{
	static const enum field_id ids[] = {
		FIELD_MAD_TID,	    FIELD_MAD_CLASS,	FIELD_MAD_METHOD,
		FIELD_MAD_ATTR,	    FIELD_MAD_MODIFIER, FIELD_RMPP_TYPE,
		FIELD_RMPP_SEGMENT,
	};
	u64 hash = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		hash = stir_field(hash, pi, ids[i]);
	return hash;
}

/*
 * Each switch on a directed route sends the MAD on in a packet of its own, and
 * adds to the way back. The last step of that is only added once it has arrived.
 */
static void identify_directed(struct packet_info *pi, struct identity *identity)
{
	u32 count = 0, count_back = 0;
	const u8 *hops = packet_hops(pi, FIELD_DR_PATH, &count);
	const u8 *back = packet_hops(pi, FIELD_DR_RETURN_PATH, &count_back);
	u64 there = stir_bytes(0, hops, count);
	u32 home = stir_bytes(stir_field(there, pi, FIELD_DR_SLID), back,
			      count_back - !!count_back) |
		   1;

	identity->id = (u32)mad_hash(pi);
	identity->ordered = true;
	if (packet_field(pi, FIELD_DR_DIRECTION)) {
		identity->hops = home;
		hops = back;
	} else {
		identity->hops =
			stir2(there, pair(pi->lids.source, pi->lids.dest)) | 1;
		identity->hops_back = back ? home : 0;
	}
	identity->doubt = hops ? DOUBT_NONE : DOUBT_SNAP;
}

/* What else parts this packet's flow from others to the same QP. */
static u64 flow_of(struct packet_info *pi, struct identity *identity)
{
	struct packet *p = &pi->packet;

	if (packet_has(p, PART_KDETH)) {
		/* The chip puts these in place, mostly without a word. */
		if (field_value(p, FIELD_KDETH_TIDCTRL))
			identity->doubt = DOUBT_UNSEEN;
		identity->ordered = packet_has(p, PART_PSM);
		return pair(field_value(p, FIELD_PSM_CONNIDX),
			    opcode_is_psm_control(pi->opcode));
	}
	if (pi->transport == TRANSPORT_RC || pi->transport == TRANSPORT_UC) {
		identity->ordered = true;
		return opcode_is_rc_response(pi->opcode);
	}
	identity->ordered = pi->transport != TRANSPORT_CNP &&
			    pi->qp >> 16 != QP_PREFIX_IPOIB;
	return pair(field_value(p, FIELD_SRCQP), 2 + pi->opcode);
}

/* Only headers count, and no keys: the other end may have kept no more. */
static u64 contents_of(struct packet_info *pi)
{
	struct packet *p = &pi->packet;
	bool wide = packet_has(p, PART_16B);
	u64 hash = stir_field(stir(0, pi->opcode), pi,
			      wide ? FIELD_16B_LENGTH : FIELD_9B_LENGTH);

	if (packet_has(p, PART_AETH))
		hash = stir_field(stir_field(hash, pi, FIELD_AETH_SYNDROME), pi,
				  FIELD_AETH_MSN);
	if (packet_has(p, PART_RETH))
		hash = stir_field(hash, pi, FIELD_RETH_VA);
	if (pi->transport == TRANSPORT_USER && opcode_has_ack_psn(pi->opcode))
		hash = stir_field(hash, pi, FIELD_PSM_ACKPSN);
	if (pi->transport == TRANSPORT_MAD)
		hash = stir(hash, mad_hash(pi));
	return hash;
}

bool packet_identify(struct packet_info *pi, struct identity *identity)
{
	u64 flow;

	*identity = (struct identity){ 0 };
	if (pi->cut || pi->transport == TRANSPORT_OTHER ||
	    pi->packet.view.direction > SNC_INBOUND)
		return false;
	if (pi->transport == TRANSPORT_MAD &&
	    packet_has(&pi->packet, PART_DR)) {
		identify_directed(pi, identity);
		return true;
	}
	if (packet_is_multicast(pi))
		return false;
	flow = stir2(pair(pi->lids.source, pi->lids.dest),
		     flow_of(pi, identity));
	identity->id = pair(stir(flow, pi->qp), contents_of(pi) ^ pi->psn);
	return true;
}
