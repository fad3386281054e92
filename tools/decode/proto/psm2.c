// SPDX-License-Identifier: GPL-2.0
/*
 * PSM2. A few of OPX's packets have the same shape. Until its context is known to
 * speak PSM2, such a packet gets both names.
 */
#include "decode/proto/kdeth.h"
#include "decode/protocol.h"

#define PSM_MAX_REQUESTS BIT(20)
#define PSM_MIN_FRAGMENT 248
#define OPX_MAX_PADDING 64

/* What follows the KDETH. The gaps hold a message's bytes, or are never set. */
static const struct byte_range *const after_kdeth[256] = {
	[OP_PSM_TINY] = BYTES({ 8, 28 }),
	[OP_PSM_SHORT] = BYTES({ 8, 32 }),
	[OP_PSM_EAGER] = BYTES({ 8, 36 }),
	[OP_PSM_LONG_RTS] = BYTES({ 8, 36 }),
	[OP_PSM_LONG_CTS] = BYTES({ 8, 16 }, { 28, 36 }),
	[OP_PSM_LONG_DATA] = BYTES({ 8, 16 }, { 20, 24 }, { 28, 36 }),
	[OP_PSM_EXPTID] = BYTES({ 8, 12 }, { 18, 28 }, { 32, 36 }),
	[OP_PSM_EXPTID_COMPLETION] = BYTES({ 8, 28 }),
	[OP_PSM_ACK... OP_PSM_NAK] = BYTES({ 8, 16 }),
	[OP_PSM_BECN... OP_PSM_ERR_CHK] = BYTES({ 8, 12 }),
	[OP_PSM_ERR_CHK_GEN] = BYTES({ 8, 12 }, { 20, 36 }),
	[OP_PSM_CONNECT_REQUEST... OP_PSM_DISCONNECT_REPLY] = BYTES({ 8, 12 }),
	[OP_PSM_AM_REQUEST_NOREPLY... OP_PSM_AM_REPLY] = BYTES({ 8, 20 }),
};

/*
 * OPX sends three of PSM2's opcodes with a memory key where PSM2 has its tag.
 * Only PSM2's have a message length that agrees with the payload's.
 */
static bool may_hold_opx_key(struct packet *p, u8 opcode, u32 payload)
{
	u32 length = kdeth_word(p, 28);
	u32 opx_length = kdeth_word(p, 16) >> 16 & 0x3fff;
	u64 offset = kdeth_word(p, 32);

	switch (opcode) {
	case OP_PSM_SHORT:
		return !length || (length & ~3) != payload ||
		       (opx_length && payload - opx_length < OPX_MAX_PADDING);
	case OP_PSM_EAGER:
		return !payload || offset + payload > length + 3ULL ||
		       (payload < PSM_MIN_FRAGMENT &&
			offset + payload < length);
	case OP_PSM_LONG_RTS:
		return !length || offset >= PSM_MAX_REQUESTS ||
		       (payload && payload != length);
	}
	return false;
}

void psm2_keep(struct known_copy *k)
{
	keep_list(k, k->p->at[PART_KDETH],
		  may_hold_opx_key(k->p, k->opcode, k->payload_len) ?
			  BYTES({ 12, 16 }) :
			  after_kdeth[k->opcode]);
}

/* OPX's fence has no count, and its RMA request may have CQ data. */
u8 psm2_libraries(struct packet *p)
{
	u32 count = kdeth_word(p, 16) >> 16;
	u8 opcode = kdeth_word(p, -12);

	if (opcode > OP_PSM_LONG_DATA)
		return BY_PSM2;
	if (!kdeth_word(p, 8) && !count)
		return BY_PSM2 | BY_OPX;
	if (opcode == OP_PSM_EAGER && count &&
	    may_hold_opx_key(p, opcode, packet_payload_len(p)))
		return BY_PSM2 | BY_OPX;
	return BY_PSM2;
}

void psm2_summary(struct text *t, struct packet *p)
{
	static const char *const in_opx[] = { "RZV_CTS", "RZV_DATA", "RMA",
					      "ATOMIC", "ACK" };
	u8 opcode = field_value(p, FIELD_OPCODE);
	u32 shared = opcode - OP_PSM_TINY;

	if (!opcode_name[opcode]) {
		clause_hex(t, " PSM2 ", opcode);
		return;
	}
	text_char(t, ' ');
	text_str(t, opcode_name[opcode]);
	if (shared < ARRAY_SIZE(in_opx) && packet_libraries(p) != BY_PSM2) {
		text_str(t, " or OPX ");
		text_str(t, in_opx[shared]);
		return;
	}
	if (!p->explained && clause(t, ", tag ", p, FIELD_PSM_TAG0)) {
		clause(t, ":", p, FIELD_PSM_TAG1);
		clause(t, ":", p, FIELD_PSM_TAG2);
		clause(t, ", msglen ", p, FIELD_PSM_MSGLEN);
	}
	if (opcode == OP_PSM_ACK || opcode == OP_PSM_NAK)
		clause(t, ", ackpsn ", p, FIELD_PSM_ACKPSN);
	if (opcode == OP_PSM_EXPTID)
		clause(t, ", tid ", p, FIELD_KDETH_TID);
	summary_inside(t, p, PART_PSM);
}
