/* SPDX-License-Identifier: GPL-2.0 */
/* What PSM2's and OPX's packets say beyond their fields. */
#ifndef DECODE_PROTO_KDETH_H
#define DECODE_PROTO_KDETH_H

#include "decode/field.h"

/* No job has more. A greater number is something other than a rank. */
#define MAX_RANKS BIT(22)

/* The little-endian word at @offset from the KDETH, or 0 if it was cut off. */
static inline u32 kdeth_word(const struct packet *p, s32 offset)
{
	u32 word = 0;

	packet_word(p, p->at[PART_KDETH] + offset, &word);
	return __builtin_bswap32(word);
}

/*
 * Who sent a packet, as bits. libfabric has numbered OPX's messages in four
 * ways; each is named for the first release that has it.
 */
enum {
	BY_OPX_1_17 = 1,
	BY_OPX_2_0 = 2,
	BY_OPX_2_2 = 4,
	BY_OPX_2_4 = 8,
	BY_OPX = 15,
	BY_PSM2 = 16,
};

/* Those that could have sent it, by its shape. The packet has a KDETH. */
u8 psm2_libraries(struct packet *p);
u8 opx_libraries(struct packet *p);

static inline u8 packet_libraries(struct packet *p)
{
	if (p->libraries)
		return p->libraries;
	return packet_has(p, PART_OPX) ? opx_libraries(p) : psm2_libraries(p);
}

/* Whatever its shape says: its context speaks OPX. */
static inline void packet_take_for_opx(struct packet *p)
{
	p->state[PART_PSM] = PART_IS_ABSENT;
	packet_found(p, PART_OPX, p->at[PART_KDETH]);
}

static inline bool packet_is_taken_for_opx(const struct packet *p)
{
	return p->state[PART_PSM] == PART_IS_ABSENT &&
	       p->state[PART_OPX] == PART_IS_PRESENT;
}

enum opx_kind {
	OPX_UNTOLD,
	OPX_CTS,
	OPX_DATA,
	OPX_RMA,
	OPX_ATOMIC,
	OPX_PING,
	OPX_ACK,
	OPX_NAK,
	OPX_INIT,
	OPX_INIT_ACK,
	OPX_RESYNCH,
	OPX_RESYNCH_ACK,
	OPX_NOOP,
	OPX_NTH,
	OPX_INJECT,
	OPX_EAGER,
	OPX_FIRST,
	OPX_RTS,
};

/**
 * struct opx_meaning - what all the releases that may have sent a packet agree on
 * @kind: what it is
 * @tagged: it begins a tagged message
 * @has_data: its sender may have set the CQ data
 * @has_length: @length is known
 * @length: of the message that it begins
 */
struct opx_meaning {
	enum opx_kind kind;
	bool tagged;
	bool has_data;
	bool has_length;
	u64 length;
};

struct opx_meaning opx_meaning(struct packet *p);

/* The BTH's byte that OPX uses for a length, a context or a subtype. */
static inline u8 opx_spare_byte(const struct packet *p)
{
	return kdeth_word(p, -8) >> 16;
}

#endif /* DECODE_PROTO_KDETH_H */
