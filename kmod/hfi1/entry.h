/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An entry of a receive header queue. The RHF is its last 8 bytes, and the
 * packet's header ends there. The rest of the packet is in an eager buffer, or
 * went straight to its destination.
 */
#ifndef OPASNC_HFI1_ENTRY_H
#define OPASNC_HFI1_ENTRY_H

#include <opasnc/packet.h>

#define ENTRY_MAX_LEN 128

/* A row of a context's table of eager buffers, which an RHF indexes. */
struct eager_buffer {
	const u8 *data;
	u64 dma;
};

static inline bool hfi1_entry_len_is_valid(u32 len)
{
	return len == 64 || len == ENTRY_MAX_LEN;
}

/* A sound packet of this type, with a payload. */
static __always_inline bool rhf_is_usual(u64 rhf, enum rhf_type type)
{
	return (rhf & (RHF_ERRORS | RHF_USES_EAGER | 7 << RHF_TYPE_SHIFT)) ==
	       (RHF_USES_EAGER | type << RHF_TYPE_SHIFT);
}

/* The header of the entry whose RHF is at @rhf_addr. False if it lies outside. */
static __always_inline bool hfi1_header(struct opasnc_span *span,
					const u8 *rhf_addr, u64 rhf,
					u32 entry_len)
{
	int len = entry_len - RHF_LEN - rhf_header_offset(rhf);

	if (unlikely(len < 0))
		return false;
	span->data = rhf_addr - len;
	span->len = len;
	return true;
}

/**
 * hfi1_inbound() - view an entry as a packet
 * @pkt: the view
 * @span: room for two spans. The second one's length is filled in, and its
 *	data is left to the caller.
 * @rhf_addr: where the RHF lies
 * @rhf: its value
 * @entry_len: bytes in an entry
 *
 * A damaged packet's length is only a claim, and what lies past its real end
 * belongs to other packets, so it is taken to have its header alone.
 *
 * Return: false if the RHF puts the header outside the entry.
 */
static __always_inline bool hfi1_inbound(struct opasnc_packet *pkt,
					 struct opasnc_span *span,
					 const u8 *rhf_addr, u64 rhf,
					 u32 entry_len)
{
	int len = rhf_packet_len(rhf), header, rest;

	if (!hfi1_header(span, rhf_addr, rhf, entry_len))
		return false;

	header = span->len;
	rest = len - header - OPA_ICRC_LEN;
	span[1].len = 0;
	*pkt = (struct opasnc_packet){ rhf, span, 2, SNC_INBOUND, len, len };
	if (likely((rhf_is_usual(rhf, RHF_IB) ||
		    rhf_is_usual(rhf, RHF_EAGER)) &&
		   rest >= 0)) {
		span[1].len = rest;
	} else if (rhf_is_damaged(rhf) || rest < 0) {
		pkt->len = max(len, header + OPA_ICRC_LEN);
		pkt->known = header;
	} else if (rhf & RHF_USES_EAGER) {
		/* A 9B packet's ICRC may not have been written to memory. */
		span[1].len = rhf_type(rhf) == RHF_BYPASS ? len - header : rest;
	} else if (rest) {
		pkt->known = header;
	}
	return true;
}

#endif /* OPASNC_HFI1_ENTRY_H */
