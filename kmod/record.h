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

/*
 * Write a record of up to @want bytes, with @marks unless that is NULL. Returns
 * its time: @time, or a later one if a block had to be opened.
 */
u64 opasnc_tap_record(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
		      u32 want, const struct erf_marks *marks, u64 time);

/* Both of those, now. */
void opasnc_tap_deliver(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
			const struct erf_marks *marks);

/* The same for all of an adapter's taps. @sender is the process of a job, or 0. */
void opasnc_deliver_to_all(struct opasnc_adapter *adapter,
			   const struct opasnc_packet *pkt, u32 sender);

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
	else if (len >= 16)
		memcpy(to, from, len);
	else if (len >= 8)
		copy_ends(to, from, len, 8);
	else if (len >= 4)
		copy_ends(to, from, len, 4);
	else if (len)
		memcpy(to, from, len);
}

#define KEEP_ALL U32_MAX /* the spans hold no more than the packet's length */

/* Copy @keep bytes of the packet to @to, and fill up to @end with zeros. */
static __always_inline void record_data(const struct opasnc_packet *pkt, u8 *to,
					u32 keep, u8 *end)
{
	const bool all = __builtin_constant_p(keep) && keep == KEEP_ALL;
	const struct opasnc_span *span = pkt->span;
	u32 len = all ? span->len : min(keep, span->len), i;

	copy_span(to, span->data, len);
	for (i = 1; i < pkt->nr_spans; i++) {
		to += len;
		keep -= len;
		len = all ? span[i].len : min(keep, span[i].len);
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
		host->type = ERF_EXT_HOST | ERF_MORE;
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

static __always_inline u32 record_overhead(const struct erf_marks *marks)
{
	return sizeof(struct erf_header) + sizeof(struct erf_host) +
	       (marks ? sizeof(*marks) : 0) + sizeof(struct snc_header);
}

/* Only a record of a whole packet is padded: see <opasnc/erf.h>. */
static __always_inline u32 record_whole_size(const struct opasnc_packet *pkt,
					     const struct erf_marks *marks)
{
	return (record_overhead(marks) + pkt->len + 7) & ~7;
}

/* All of a record of @size bytes but the packet's. Returns where those go. */
static __always_inline u8 *record_begin(const struct opasnc_tap *tap,
					const struct opasnc_packet *pkt, u8 *at,
					u32 size, const struct erf_marks *marks,
					u64 time)
{
	const __le64 port = cpu_to_le64(SNC_PORT | pkt->direction << 8);
	struct erf_header *erf = (struct erf_header *)at;
	struct snc_header *snc;

	/* First, since in a very short record it overlaps the SnC header. */
	__builtin_memset(at + size - 8, 0, 8);
	erf->time = cpu_to_le64(time);
	record_header(tap, erf, size, sizeof(*snc) + pkt->len);
	if (unlikely(pkt->direction == SNC_INBOUND && pkt->word & RHF_ERRORS))
		erf->flags |= ERF_FLAG_RX_ERROR;
	snc = record_extensions(tap, (struct erf_host *)(erf + 1), marks);
	__builtin_memcpy(snc, &port, sizeof(port));
	snc->word = cpu_to_le64(pkt->word);
	return (u8 *)(snc + 1);
}

static __always_inline void record_append(struct opasnc_tap *tap,
					  struct opasnc_ring_cpu *rc,
					  u32 direction, u32 size, u64 time)
{
	opasnc_ring_append(rc, size, time);
	__this_cpu_inc(tap->counts->captured[direction]);
}

/* Is all of the packet at hand, with room for it in the open block? */
static __always_inline bool record_fits_whole(const struct opasnc_ring_cpu *rc,
					      const struct opasnc_packet *pkt,
					      const struct erf_marks *marks)
{
	return likely(pkt->known == pkt->len) &&
	       likely(record_whole_size(pkt, marks) <= rc->room);
}

/*
 * The usual case, for an adapter's whole_tap and a packet whose spans are no
 * longer than it is. It does nothing, and returns false, in any other. A caller
 * that reads the clock before it makes the view need not save the view across that.
 */
static __always_inline bool
opasnc_tap_record_whole(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
			u64 time)
{
	struct opasnc_ring_cpu *rc = opasnc_ring_here(tap->ring);
	u32 size = record_whole_size(pkt, NULL);
	u8 *at = rc->pos, *to;

	if (!record_fits_whole(rc, pkt, NULL))
		return false;
	to = record_begin(tap, pkt, at, size, NULL, time);
	record_append(tap, rc, pkt->direction, size, time);
	record_data(pkt, to, KEEP_ALL, at + size);
	return true;
}

/* Give such a packet to all of an adapter's taps. */
static __always_inline void opasnc_deliver(struct opasnc_adapter *adapter,
					   const struct opasnc_packet *pkt)
{
	struct opasnc_tap *tap = READ_ONCE(adapter->whole_tap);

	if (!tap ||
	    !opasnc_tap_record_whole(tap, pkt, opasnc_ring_now(tap->ring)))
		opasnc_deliver_to_all(adapter, pkt, 0);
}

/* opasnc_tap_record(), inline. */
static __always_inline u64 __opasnc_tap_record(struct opasnc_tap *tap,
					       const struct opasnc_packet *pkt,
					       u32 want,
					       const struct erf_marks *marks,
					       u64 time)
{
	struct opasnc_ring_cpu *rc = opasnc_ring_here(tap->ring);
	u32 keep = pkt->len, size = record_whole_size(pkt, marks);
	u8 *at, *to;

	if (want < keep || unlikely(pkt->known < keep)) {
		keep = min(want, pkt->known);
		size = record_overhead(marks) + keep;
	}
	if (unlikely(size > rc->room)) {
		if (!opasnc_ring_next_block(tap->ring)) {
			opasnc_tap_lose(tap, pkt->direction,
					OPASNC_LOST_RING_FULL, 1);
			return time;
		}
		time = opasnc_ring_now(tap->ring);
	}
	if (unlikely(keep < pkt->len && keep < want))
		__this_cpu_inc(tap->counts->cut);
	at = rc->pos;
	to = record_begin(tap, pkt, at, size, marks, time);
	record_append(tap, rc, pkt->direction, size, time);
	record_data(pkt, to, keep, at + size);
	return time;
}

#endif /* OPASNC_RECORD_H */
