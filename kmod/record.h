/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a packet's view to its record. The writing is inline, so that a hook whose
 * packets have a fixed shape keeps the view in registers.
 */
#ifndef OPASNC_RECORD_H
#define OPASNC_RECORD_H

#include "tap.h"

/* The layers that a packet may have, going by its first bytes alone. */
static __always_inline u32 opasnc_possible_layers(u32 direction, u64 word,
						  struct opasnc_span first)
{
	const struct opasnc_packet pkt = { word,      &first,	 1,
					   direction, first.len, first.len };
	struct opasnc_layers layers;

	opasnc_locate(&pkt, 0, &layers);
	if (unlikely(!(layers.present & LAYER(PAYLOAD))))
		return U32_MAX;
	return layers.present | IPOIB_LAYERS;
}

/* How far into a packet that begins with @first the tap will look or copy. */
u32 opasnc_tap_wanted_len(const struct opasnc_tap *tap, u32 direction, u64 word,
			  struct opasnc_span first);

/* How many bytes the capture wants, or 0 for a packet counted as filtered. */
u32 opasnc_tap_select(struct opasnc_tap *tap, const struct opasnc_packet *pkt);

/* Write a record of up to @want bytes, with @marks unless that is NULL. */
void opasnc_tap_record(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
		       u32 want, const struct erf_marks *marks);

/* Both of those. */
void opasnc_tap_deliver(struct opasnc_tap *tap,
			const struct opasnc_packet *pkt);

/* Give a packet to all of an adapter's taps. */
void opasnc_deliver(struct opasnc_adapter *adapter,
		    const struct opasnc_packet *pkt);

/* The same, for one that the process @pid has sent. */
void opasnc_deliver_from(struct opasnc_adapter *adapter,
			 const struct opasnc_packet *pkt, u32 pid);

/* The same @size bytes at each end, which overlap in the middle. */
static __always_inline void copy_ends(u8 *to, const u8 *from, size_t len,
				      size_t size)
{
	__builtin_memcpy(to, from, size);
	__builtin_memcpy(to + len - size, from + len - size, size);
}

/* For a header, starting a string instruction takes longer than the copy. */
static __always_inline void copy_span(u8 *to, const u8 *from, size_t len)
{
	if (len - 16 <= 16)
		copy_ends(to, from, len, 16);
	else if (len - 32 <= 32)
		copy_ends(to, from, len, 32);
	else if (len)
		memcpy(to, from, len);
}

/* Copy @keep bytes of the packet to @to, and fill up to @end with zeros. */
static __always_inline void record_data(const struct opasnc_packet *pkt, u8 *to,
					u32 keep, u8 *end)
{
	const struct opasnc_span *span = pkt->span;
	u32 len = min(keep, span->len), i;

	copy_span(to, span->data, len);
	for (i = 1; i < pkt->nr_spans; i++) {
		to += len;
		keep -= len;
		len = min(keep, span[i].len);
		copy_span(to, span[i].data, len);
	}
	/* The caller has zeroed the last word, which is mostly enough. */
	to += len;
	if (unlikely(end - to > 8))
		memset(to, 0, end - to);
}

static __always_inline struct snc_header *
record_extensions(const struct opasnc_tap *tap, struct erf_host *host,
		  const struct erf_marks *marks)
{
	struct erf_marks *after = (struct erf_marks *)(host + 1);

	*host = tap->host;
	if (marks) {
		host->type |= ERF_MORE;
		*after++ = *marks;
	}
	return (struct snc_header *)after;
}

/* As one store, the ERF header's type, flags, rlen, lctr and wlen. */
static __always_inline void record_header(const struct opasnc_tap *tap,
					  struct erf_header *erf, u32 rlen,
					  u32 wlen)
{
	__be64 word = cpu_to_be64(tap->erf_kind | (u64)rlen << 32 | wlen);

	__builtin_memcpy((u8 *)erf + offsetof(struct erf_header, type), &word,
			 sizeof(word));
}

/*
 * As opasnc_tap_record(). A caller that reads the clock for @time before it
 * makes the view need not save the view across that call.
 */
static __always_inline void
__opasnc_tap_record(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
		    u32 want, const struct erf_marks *marks, u64 time)
{
	const u32 headers =
		sizeof(struct erf_header) + sizeof(struct erf_host) +
		(marks ? sizeof(*marks) : 0) + sizeof(struct snc_header);
	u32 keep = pkt->len, size = (headers + keep + 7) & ~7;
	struct erf_header *erf;
	struct snc_header *snc;

	if (unlikely(want < keep || pkt->known < keep)) {
		keep = min(want, pkt->known);
		size = headers + keep;
	}
	if (unlikely(!opasnc_ring_reserve(tap->ring, size, &time))) {
		opasnc_tap_lose(tap, pkt->direction, OPASNC_LOST_RING_FULL, 1);
		return;
	}
	erf = opasnc_ring_append(tap->ring, size, time);
	__this_cpu_inc(tap->counts->captured[pkt->direction]);
	if (unlikely(keep < pkt->len && keep < want))
		__this_cpu_inc(tap->counts->cut);

	/* First, since in a very short record it overlaps the SnC header. */
	__builtin_memset((u8 *)erf + size - 8, 0, 8);
	record_header(tap, erf, size, sizeof(*snc) + pkt->len);
	if (unlikely(pkt->direction == SNC_INBOUND && pkt->word & RHF_ERRORS))
		erf->flags |= ERF_FLAG_RX_ERROR;
	snc = record_extensions(tap, (struct erf_host *)(erf + 1), marks);
	*snc = (struct snc_header){
		.port = SNC_PORT,
		.direction = pkt->direction,
		.word = cpu_to_le64(pkt->word),
	};
	record_data(pkt, (u8 *)(snc + 1), keep, (u8 *)erf + size);
}

#endif /* OPASNC_RECORD_H */
