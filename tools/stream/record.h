/* SPDX-License-Identifier: GPL-2.0 */
/* One packet's record in a batch. Its source has checked the lengths. */
#ifndef STREAM_RECORD_H
#define STREAM_RECORD_H

#include <opasnc/erf.h>
#include <opasnc/layers.h>

struct record {
	struct erf_header erf;
	struct erf_host host;
} __packed;

static inline u64 record_time(const struct record *rec)
{
	return __le64_to_cpu(rec->erf.time);
}

static inline u32 record_size(const struct record *rec)
{
	return __be16_to_cpu(rec->erf.rlen);
}

static inline const struct record *record_next(const struct record *rec)
{
	return (const void *)((const u8 *)rec + record_size(rec));
}

/* NULL unless the packet was read from a user context's queue. */
static inline const struct erf_marks *record_marks(const struct record *rec)
{
	return rec->host.type & ERF_MORE ? (const void *)(rec + 1) : NULL;
}

/* The process that sent a job's packet, or 0. */
static inline u32 record_sender(const struct record *rec)
{
	const struct erf_marks *marks = record_marks(rec);

	return marks && marks->marks & ERF_MARK_SENDER ?
		       __be32_to_cpu(marks->pid) :
		       0;
}

static inline const struct snc_header *record_snc(const struct record *rec)
{
	const struct erf_marks *marks = record_marks(rec);

	return marks ? (const void *)(marks + 1) : (const void *)(rec + 1);
}

/* View the record as a packet, whose one span is @span. */
static inline void record_packet(const struct record *rec,
				 struct opasnc_span *span,
				 struct opasnc_packet *pkt)
{
	const struct snc_header *snc = record_snc(rec);
	u32 len = __be16_to_cpu(rec->erf.wlen) - sizeof(*snc);

	span->data = (const u8 *)(snc + 1);
	span->len = min(len, (u32)((const u8 *)record_next(rec) - span->data));
	*pkt = (struct opasnc_packet){
		.word = __le64_to_cpu(snc->word),
		.span = span,
		.nr_spans = 1,
		.direction = snc->direction,
		.len = len,
		.known = span->len,
	};
}

/* The LRH, the BTH, and the word after them; for a datagram, after its DETH. */
#define USUAL_LEN (OPA_9B_LEN + OPA_BTH_LEN + 4)
#define USUAL_DATAGRAM_LEN (USUAL_LEN + 8)

static inline bool record_holds(const struct record *rec, u32 len)
{
	len += sizeof(struct snc_header);
	return record_size(rec) >= sizeof(*rec) + len &&
	       __be16_to_cpu(rec->erf.wlen) >= len;
}

/*
 * Every packet of a live capture is looked at twice on its way to a file. Most
 * are 9B packets of verbs with no GRH, marks or immediate data, and need no search
 * for their layers. For those, set @bytes and return one of the lengths above.
 * Else return 0.
 */
static __always_inline u32 record_usual(const struct record *rec,
					const u8 **bytes)
{
	const struct snc_header *snc = (const void *)(rec + 1);
	const u8 *data = (const u8 *)(snc + 1);
	u32 layers;

	if (record_marks(rec) || !record_holds(rec, USUAL_LEN) ||
	    snc_is_bypass(snc->direction, __le64_to_cpu(snc->word)) ||
	    (data[1] & 3) != 2)
		return 0;
	*bytes = data;
	layers = opasnc_opcode(data[OPA_9B_LEN])->layers;
	if (likely(!(layers & (LAYER(DETH) | LAYER(KDETH) | LAYER(IMM)))))
		return USUAL_LEN;
	return layers == LAYER(DETH) && record_holds(rec, USUAL_DATAGRAM_LEN) ?
		       USUAL_DATAGRAM_LEN :
		       0;
}

/*
 * At the highest rates, packets come in runs. Is @rec like the usual record
 * @model, of which record_usual() returned @len, in all but its time, its PSN, its
 * payload, and what its PBC or RHF says besides the format?
 */
static __always_inline bool record_is_like(const struct record *rec,
					   const struct record *model, u32 len)
{
	const struct snc_header *a = (const void *)(rec + 1);
	const struct snc_header *b = (const void *)(model + 1);
	const size_t kind = offsetof(struct erf_header, type);
	const u64 format = b->direction == SNC_INBOUND ? 7 << RHF_TYPE_SHIFT :
							 PBC_BYPASS;
	const size_t psn = OPA_9B_LEN + 8, deth = OPA_9B_LEN + OPA_BTH_LEN;

	return !memcmp((const u8 *)rec + kind, (const u8 *)model + kind,
		       sizeof(*rec) - kind +
			       offsetof(struct snc_header, word)) &&
	       !(__le64_to_cpu(a->word ^ b->word) & format) &&
	       !memcmp(a + 1, b + 1, psn) &&
	       (len == USUAL_LEN || !memcmp((const u8 *)(a + 1) + deth,
					    (const u8 *)(b + 1) + deth, 8));
}

static inline const struct record *record_at(const u8 *data)
{
	return (const void *)data;
}

#endif /* STREAM_RECORD_H */
