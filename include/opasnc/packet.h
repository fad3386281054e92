/* SPDX-License-Identifier: GPL-2.0 */
/* A packet where it lies: in the driver's buffers, or in a record. */
#ifndef OPASNC_PACKET_H
#define OPASNC_PACKET_H

#include <opasnc/snc.h>

struct opasnc_span {
	const u8 *data;
	u32 len;
};

/**
 * struct opasnc_packet - a view of one packet
 * @word: the PBC or the RHF
 * @span: its bytes, in order; there is always at least one span
 * @nr_spans: how many
 * @direction: an enum snc_direction
 * @len: its length on the wire, ICRC included
 * @known: how many of those bytes can be had. The ones that lie past the spans
 *	are zeros: padding, and what the chip fills in.
 */
struct opasnc_packet {
	u64 word;
	const struct opasnc_span *span;
	u32 nr_spans;
	u32 direction;
	u32 len;
	u32 known;
};

/* Copy @len bytes from @offset, with zeros for those that no span holds. */
static inline void opasnc_packet_copy(const struct opasnc_packet *pkt,
				      u32 offset, u8 *to, u32 len)
{
	const struct opasnc_span *span = pkt->span;
	const struct opasnc_span *end = span + pkt->nr_spans;

	for (; span < end && len; span++) {
		u32 n;

		if (offset && offset >= span->len) {
			offset -= span->len;
			continue;
		}
		n = min(len, span->len - offset);
		memcpy(to, span->data + offset, n);
		offset = 0;
		to += n;
		len -= n;
	}
	if (len)
		memset(to, 0, len);
}

/* The four bytes at @offset, which the caller has checked against @known. */
static inline u32 opasnc_packet_be32(const struct opasnc_packet *pkt,
				     u32 offset)
{
	__be32 word, gathered;

	/* The second test is one that a compiler can often answer. */
	if (likely(offset + 4 <= pkt->span->len) ||
	    pkt->known <= pkt->span->len) {
		__builtin_memcpy(&word, pkt->span->data + offset, 4);
		return __be32_to_cpu(word);
	}
	opasnc_packet_copy(pkt, offset, (u8 *)&gathered, 4);
	return __be32_to_cpu(gathered);
}

#endif /* OPASNC_PACKET_H */
