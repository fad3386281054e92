/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The snoop and capture (SnC) header, and the two words that it can carry: the
 * per-buffer control (PBC) of a send, the receive header flags (RHF) of a
 * receive.
 */
#ifndef OPASNC_SNC_H
#define OPASNC_SNC_H

#include <opasnc/base.h>

enum snc_direction {
	SNC_OUTBOUND, /* the word is a PBC */
	SNC_INBOUND, /* the word is an RHF */
	SNC_DEBUG, /* no word; the packet is 9B */
};

struct snc_header {
	u8 port;
	u8 direction;
	u8 reserved[6];
	__le64 word;
} __packed;

#define SNC_PORT 1 /* an hfi1 adapter has one port */
#define OPA_ICRC_LEN 4
#define OPA_MAX_LEN (0xfff * 4) /* the most that a PBC or an RHF can claim */

#define PBC_LEN 8
#define PBC_BYPASS BIT_ULL(28)

/* The packet's length on the wire. The chip adds a 9B packet's ICRC. */
static inline u32 pbc_packet_len(u64 pbc)
{
	u32 len = (pbc & 0xfff) * 4;

	if (unlikely(len < PBC_LEN))
		return 0;
	return len - PBC_LEN + (pbc & PBC_BYPASS ? 0 : OPA_ICRC_LEN);
}

enum rhf_type {
	RHF_EXPECTED,
	RHF_EAGER,
	RHF_IB,
	RHF_ERROR,
	RHF_BYPASS,
};

#define RHF_LEN 8
#define RHF_TYPE_SHIFT 12
#define RHF_USES_EAGER BIT_ULL(15)
#define RHF_ERRORS (~0ULL << 53)
#define RHF_SEQUENCES 13

static inline u32 rhf_packet_len(u64 rhf)
{
	return (rhf & 0xfff) * 4;
}

static inline u32 rhf_type(u64 rhf)
{
	return rhf >> RHF_TYPE_SHIFT & 7;
}

static __always_inline bool rhf_is_damaged(u64 rhf)
{
	return rhf & RHF_ERRORS || rhf_type(rhf) == RHF_ERROR;
}

static inline u32 rhf_eager_index(u64 rhf)
{
	return rhf >> 16 & 0x7ff;
}

static inline u32 rhf_sequence(u64 rhf)
{
	return rhf >> 28 & 0xf;
}

/* In bytes, from the start of the eager buffer. */
static inline u32 rhf_eager_offset(u64 rhf)
{
	return (rhf >> 32 & 0xfff) * 64;
}

/* In bytes, from the start of the header queue entry. */
static inline u32 rhf_header_offset(u64 rhf)
{
	return (rhf >> 44 & 0x1ff) * 4;
}

/* A packet's own bytes do not say whether it is 9B or bypass (16B). */
static inline bool snc_is_bypass(u32 direction, u64 word)
{
	if (direction == SNC_INBOUND)
		return rhf_type(word) == RHF_BYPASS;
	return direction == SNC_OUTBOUND && word & PBC_BYPASS;
}

#endif /* OPASNC_SNC_H */
