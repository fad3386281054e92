// SPDX-License-Identifier: GPL-2.0
/*
 * OPX. A packet does not say which release sent it, but its shape rules some out,
 * and so do earlier packets to its context. It gets every name that still fits.
 */
#include "decode/proto/kdeth.h"
#include "decode/protocol.h"

#define NR_RELEASES 4
#define FIRST_MESSAGE 0xeb
#define MIN_FIRST_PAYLOAD 1024 /* of a message of several packets */
#define BEFORE_2_2 (BY_OPX_1_17 | BY_OPX_2_0)

/* Its opcode in each release, or the subtype of one about reliability. */
static const struct {
	const char *name;
	u8 number[NR_RELEASES];
} kinds[] = {
	[OPX_CTS] = { "RZV_CTS", { 0xc1, 0xc1, 0xc1, 0xc1 } },
	[OPX_DATA] = { "RZV_DATA", { 0xc2, 0xc2, 0xc2, 0xc2 } },
	[OPX_RMA] = { "RMA", { 0xc3, 0xc3, 0xc3, 0xc3 } },
	[OPX_ATOMIC] = { "ATOMIC", { 0xc4, 0xc4, 0xc4, 0xc4 } },
	[OPX_PING] = { "PING", { 1, 1, 0x10, 0x10 } },
	[OPX_ACK] = { "ACK", { 2, 2, 0x20, 0x20 } },
	[OPX_NAK] = { "NACK", { 3, 3, 0x30, 0x30 } },
	[OPX_INIT] = { "INIT", { 4 } },
	[OPX_INIT_ACK] = { "INIT_ACK", { 5 } },
	[OPX_RESYNCH] = { "RESYNCH", { 6, 4 } },
	[OPX_RESYNCH_ACK] = { "RESYNCH_ACK", { 7, 5 } },
	[OPX_NOOP] = { "NOOP", { 8, 6 } },
	[OPX_NTH] = { "MP_EAGER_NTH", { 0xf7, 0xef, 0xef, 0xeb } },
	[OPX_INJECT] = { "INJECT", { 0xf8, 0xf0, 0xf0, 0xf0 } },
	[OPX_EAGER] = { "EAGER", { 0xf9, 0xf4, 0xf4, 0xf4 } },
	[OPX_FIRST] = { "MP_EAGER_FIRST", { 0xfa, 0xf8, 0xf8, 0xec } },
	[OPX_RTS] = { "RZV_RTS", { 0xfb, 0xfc, 0xfc, 0xf8 } },
};

/* The bits of a message's opcode that say it has a tag, and CQ data. */
static const u8 tag_bit[NR_RELEASES] = { 4, 2, 2, 2 };
static const u8 data_bit[NR_RELEASES] = { 0, 1, 1, 1 };

static u8 opcode_of(const struct packet *p)
{
	return kdeth_word(p, -12);
}

/* An eager message's payload in quadwords, or how many buffers an RTS offers. */
static u32 count_of(const struct packet *p)
{
	return kdeth_word(p, 16) >> 16;
}

static bool shape_fits(struct packet *p, enum opx_kind kind)
{
	u32 payload;

	if (kind < OPX_NTH || packet_has(p, PART_16B) ||
	    !packet_holds(p, p->at[PART_KDETH] + 16, 4))
		return true;
	payload = packet_payload_len(p);
	switch (kind) {
	case OPX_NTH:
		/* It has data where an eager message has zeros and its count. */
		return !payload || kdeth_word(p, 12) ||
		       kdeth_word(p, 16) != payload / 8 << 16;
	case OPX_INJECT:
		return !payload;
	case OPX_EAGER:
		return 8 * count_of(p) == payload;
	case OPX_FIRST:
		return payload >= MIN_FIRST_PAYLOAD;
	default:
		return 8 * count_of(p) < payload;
	}
}

static enum opx_kind kind_in(struct packet *p, u32 release)
{
	u8 opcode = opcode_of(p), flags = tag_bit[release] | data_bit[release];
	u8 number = opcode, first = OPX_NTH, last = OPX_RTS;

	if (opcode == OP_OPX_RELIABILITY) {
		number = opx_spare_byte(p);
		number &= BIT(release) & BEFORE_2_2 ? 0xff : 0xf0;
		first = OPX_PING;
		last = OPX_NOOP;
	} else if (opcode < OP_OPX_RELIABILITY) {
		first = OPX_CTS;
		last = OPX_ATOMIC;
	}
	for (u8 kind = first; number && kind <= last; kind++)
		if (kinds[kind].number[release] ==
		    (kind > OPX_NTH ? number & ~flags : number))
			return shape_fits(p, kind) ? kind : OPX_UNTOLD;
	return OPX_UNTOLD;
}

static inline enum opx_kind kind_among(struct packet *p, u8 libraries,
				       u32 release)
{
	return libraries & BIT(release) ? kind_in(p, release) : OPX_UNTOLD;
}

u8 opx_libraries(struct packet *p)
{
	u8 libraries = 0;

	for (u32 release = 0; release < NR_RELEASES; release++)
		if (kind_in(p, release))
			libraries |= BIT(release);
	return libraries ?: BY_OPX;
}

static void read_length(struct packet *p, u8 libraries, struct opx_meaning *m)
{
	u8 odd = opx_spare_byte(p) >> (libraries & BEFORE_2_2 ? 0 : 3);

	m->has_length = packet_holds(p, p->at[PART_KDETH], 28);
	if (m->kind == OPX_INJECT || m->kind == OPX_EAGER) {
		m->length = odd + (m->kind == OPX_EAGER ? 8 * count_of(p) : 0);
		m->has_length &= !opx_spare_byte(p) ||
				 !(libraries & BEFORE_2_2) ||
				 !(libraries & ~BEFORE_2_2);
		return;
	}
	if (m->kind == OPX_FIRST && !(libraries & ~BEFORE_2_2))
		m->length = kdeth_word(p, 0) & (BIT(30) - 1);
	else if (m->kind == OPX_RTS)
		m->length = (u64)kdeth_word(p, 24) << 32 | kdeth_word(p, 20);
	m->has_length &= !!m->length;
}

struct opx_meaning opx_meaning(struct packet *p)
{
	struct opx_meaning m = { .tagged = true, .has_data = true };
	u8 libraries = p->libraries ?: BY_OPX, opcode = opcode_of(p), fit = 0;

	for (u32 release = 0; release < NR_RELEASES; release++) {
		enum opx_kind kind = kind_among(p, libraries, release);

		if (!kind)
			continue;
		m.kind = !fit || m.kind == kind ? kind : OPX_UNTOLD;
		m.tagged &= kind > OPX_NTH && opcode & tag_bit[release];
		m.has_data &= !(~opcode & data_bit[release]);
		fit |= BIT(release);
	}
	m.tagged &= !!fit;
	read_length(p, fit, &m);
	return m;
}

static void put_names(struct text *t, struct packet *p)
{
	u8 libraries = p->libraries ?: BY_OPX;
	u32 named = BIT(OPX_UNTOLD);

	for (u32 release = 0; release < NR_RELEASES; release++) {
		enum opx_kind kind = kind_among(p, libraries, release);

		if (named & BIT(kind))
			continue;
		text_str(t, named == BIT(OPX_UNTOLD) ? " " : " or ");
		text_str(t, kinds[kind].name);
		named |= BIT(kind);
	}
	if (named == BIT(OPX_UNTOLD))
		clause_hex(t, " ", opcode_of(p));
}

void opx_summary(struct text *t, struct packet *p)
{
	struct opx_meaning m = opx_meaning(p);

	text_str(t, " OPX");
	put_names(t, p);
	if (m.kind >= OPX_PING && m.kind <= OPX_NAK &&
	    clause(t, ", first psn ", p, FIELD_OPX_FIRST_PSN))
		clause(t, ", count ", p, FIELD_OPX_PSN_COUNT);
	if (p->explained)
		return;
	if (m.tagged && packet_holds(p, p->at[PART_KDETH], 36))
		clause_hex(t, ", tag ",
			   (u64)kdeth_word(p, 32) << 32 | kdeth_word(p, 28));
	if (m.has_length)
		clause_dec(t, ", msglen ", m.length);
}

/* Only the packet's own shape counts here: what was learnt may be out of date. */
void opx_keep(struct known_copy *k)
{
	struct packet *p = k->p;
	s32 at = p->at[PART_KDETH];
	struct opx_meaning m = opx_meaning(p);

	if (k->opcode == OP_OPX_RELIABILITY) {
		if (m.kind >= OPX_PING && m.kind <= OPX_NAK)
			keep_list(k, at,
				  BYTES({ 12, 16 }, { 20, 24 }, { 28, 36 }));
		return;
	}
	/* Addresses and memory keys follow. */
	if (k->opcode < OP_OPX_RELIABILITY)
		keep_list(k, at, BYTES({ 12, 14 }, { 18, 20 }));
	if (k->opcode < FIRST_MESSAGE)
		return;
	/* MPI puts the sender's rank in the CQ data, and others what they like. */
	if (kdeth_word(p, 8) < MAX_RANKS)
		keep_range(k, at + 8, at + 12);
	if (m.kind == OPX_RTS)
		keep_range(k, at + 18, at + 28);
	else if (m.kind == OPX_EAGER)
		keep_range(k, at + 18, at + 20);
	keep_range(k, at + 28, at + 36);
}
