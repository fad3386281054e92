// SPDX-License-Identifier: GPL-2.0
/* The known bytes of the link, transport and IP headers. */
#include "decode/known.h"

#define OPA_8B_LEN 8
#define KDETH_LEN 8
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
	/* TID RDMA */
	[0xe0] = BYTES({ 8, 24 }, { 32, 36 }),
	[0xe1] = BYTES({ 8, 12 }, { 24, 36 }),
	[0xe2 ... 0xe3] = BYTES({ 32, 36 }),
	[0xe4] = BYTES({ 8, 36 }),
	[0xe5] = BYTES({ 8, 12 }, { 28, 36 }),
	[0xe6] = BYTES({ 32, 36 }),
	[0xe7] = BYTES({ 8, 12 }, { 20, 36 }),
	/* OPX's messages end with their tag. */
	[0xeb ... 0xff] = BYTES({ 28, 36 }),
};

static u32 kdeth_word(struct packet *p, u32 offset)
{
	u32 word = 0;

	packet_word(p, p->at[PART_KDETH] + offset, &word);
	return __builtin_bswap32(word);
}

/*
 * OPX sends three of PSM2's opcodes with a memory key where PSM2 has its tag.
 * Only PSM2's have a message length that agrees with the payload's.
 */
static bool may_hold_opx_key(struct packet *p, u8 opcode)
{
	u32 payload = packet_payload_len(p), length = kdeth_word(p, 28);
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

void kdeth_keep(const struct known_copy *k)
{
	s32 at = k->p->at[PART_KDETH];
	u8 opcode = field_value(k->p, FIELD_OPCODE);

	keep_range(k, k->p->layers.bth, at - 4);
	if (opcode_has_psn(opcode))
		keep_range(k, at - 4, at);
	keep_range(k, at, at + KDETH_LEN);
	keep_list(k, at,
		  may_hold_opx_key(k->p, opcode) ? BYTES({ 12, 16 }) :
						   after_kdeth[opcode]);
}

void ipoib_keep(const struct known_copy *k)
{
	const struct packet *p = k->p;

	keep_range(k, p->layers.payload,
		   opasnc_headers_len(&p->view, &p->layers));
}

static void link_keep(const struct known_copy *k)
{
	struct packet *p = k->p;

	if (packet_has(p, PART_16B)) {
		keep_range(k, 0, OPA_16B_LEN - 1);
		keep_range(k, OPA_16B_LEN, p->layers.bth);
		keep_range(k, p->view.len - 1, p->view.len);
	} else {
		keep_range(k, 0,
			   p->layers.present ? p->layers.bth : OPA_8B_LEN);
	}
}

void packet_copy_known(struct packet *p, const u8 *from, u8 *to, u32 len)
{
	struct known_copy k = { p, from, to, min(len, p->view.known) };

	link_keep(&k);
	k.end = min(k.end, (s32)(p->layers.payload + packet_payload_len(p)));
	k.end = min(k.end, p->end);
	if (packet_has(p, PART_KDETH))
		kdeth_keep(&k);
	else
		keep_range(&k, p->layers.bth, p->layers.payload);
	if (packet_has(p, PART_IPOIB))
		ipoib_keep(&k);
	if (packet_has(p, PART_MAD))
		mad_keep(&k);
}
