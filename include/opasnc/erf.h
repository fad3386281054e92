/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ERF record of a packet, as the ring holds it and as a file does:
 *
 *	struct erf_header
 *	struct erf_host
 *	struct erf_marks	only if erf_host.type has ERF_MORE
 *	struct snc_header
 *	packet bytes, then zeros up to a multiple of 8
 *
 * Readers take min(wlen, what rlen leaves) as the captured length, so padding
 * after a cut packet would pass for data. A cut record is therefore never
 * padded. Snap lengths are multiples of 8; a packet of which the adapter gave
 * only the headers can leave the next record aligned to 4 bytes alone.
 */
#ifndef OPASNC_ERF_H
#define OPASNC_ERF_H

#include <opasnc/snc.h>

#define ERF_TYPE_META 27
#define ERF_TYPE_OPA_SNC 28
#define ERF_TYPE_OPA_9B 29
#define ERF_TYPE_PAD 48
#define ERF_MORE 0x80 /* in a type: an extension header follows */

#define ERF_FLAG_INTERFACE 0x03
#define ERF_FLAG_VARYING 0x04
#define ERF_FLAG_RX_ERROR 0x10

#define ERF_EXT_HOST 17
#define ERF_EXT_MARKS 126 /* ours; other readers skip it */

struct erf_header {
	__le64 time; /* Unix seconds, 32.32 */
	u8 type;
	u8 flags;
	__be16 rlen; /* the whole record */
	__be16 lctr; /* packets lost just before this one: a hint */
	__be16 wlen; /* SnC header and whole packet, with its ICRC */
} __packed;

struct erf_host {
	u8 type;
	u8 source;
	u8 id[6];
} __packed;

/* Read from a user context's queue: it arrived at or before its time. */
#define ERF_MARK_POLLED 0x01
/* It was in the queue before the capture began: its age is unknown. */
#define ERF_MARK_BACKLOG 0x02
/* A job sent it, and the packet itself does not say which: @pid does. */
#define ERF_MARK_SENDER 0x04

struct erf_marks {
	u8 type;
	u8 marks;
	__be16 context;
	__be32 pid;
} __packed;

/* A capture numbers its adapters from 0, four to each source id. */
static inline u8 erf_slot_source(u32 slot)
{
	return 1 + slot / 4;
}

static inline u8 erf_slot_interface(u32 slot)
{
	return slot % 4;
}

/* Exact enough that erf_time_to_ns() gives @ns back until the year 2106. */
static inline u64 erf_time_from_ns(u64 ns)
{
	const u64 fraction =
		5441186219426131128ULL; /* of 2^32 / 10^9, in 64 bits */

	return 4 * ns + (u64)((__uint128_t)ns * fraction >> 64);
}

static inline u64 erf_time_to_ns(u64 time)
{
	return (time >> 32) * NSEC_PER_SEC +
	       (((time & 0xffffffff) * NSEC_PER_SEC + BIT_ULL(31)) >> 32);
}

#endif /* OPASNC_ERF_H */
