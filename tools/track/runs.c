// SPDX-License-Identifier: GPL-2.0
#include "stream/batch.h"
#include "track/runs.h"

#define MAX_RUN 64
#define LONGEST_RUN (10 * ERF_MILLISECOND)
#define NEXT_IS_BTH 2
#define CONGESTION_MARKS (3U << 30)
#define ACK_REQUEST BIT(31)

/* The record of a 9B packet that the kernel handled, up to its payload. */
struct middle {
	struct record rec;
	struct snc_header snc;
	u8 lrh[OPA_9B_LEN];
	u8 opcode;
	u8 flags;
	__be16 pkey;
	__be32 qp; /* with the marks of congestion */
	__be32 psn;
} __packed;

static bool is_sound(const struct middle *m)
{
	u64 word = __le64_to_cpu(m->snc.word);

	return !snc_is_bypass(m->snc.direction, word) &&
	       (m->snc.direction != SNC_INBOUND || !rhf_is_damaged(word));
}

/* One that asks for nothing, and shows nothing wrong. */
static bool is_plain_middle(const struct middle *m)
{
	return record_size(&m->rec) >= sizeof(*m) &&
	       (m->opcode == OP_WRITE_MIDDLE || m->opcode == OP_READ_MIDDLE ||
		m->opcode == OP_SEND_MIDDLE) &&
	       !record_marks(&m->rec) && !m->rec.erf.lctr && is_sound(m) &&
	       (m->lrh[1] & 3) == NEXT_IS_BTH &&
	       !(__be32_to_cpu(m->qp) & CONGESTION_MARKS) &&
	       !(__be32_to_cpu(m->psn) & ACK_REQUEST);
}

/* The records' headers come first, since they say that @m is long enough. */
static bool is_nth_after(const struct middle *m, const struct middle *first,
			 u32 nth)
{
	const size_t at = offsetof(struct record, erf.type);

	return !memcmp((const u8 *)m + at, (const u8 *)first + at,
		       sizeof(m->rec) - at) &&
	       (__be32_to_cpu(m->psn) & ~ACK_REQUEST) ==
		       __be32_to_cpu(first->psn) + nth &&
	       m->snc.direction == first->snc.direction && is_sound(m) &&
	       !memcmp(m->lrh, first->lrh, sizeof(m->lrh)) &&
	       m->qp == first->qp &&
	       (m->opcode == first->opcode || (m->opcode == first->opcode + 1 &&
					       m->opcode != OP_READ_LAST)) &&
	       record_time(&m->rec) - record_time(&first->rec) < LONGEST_RUN;
}

/* A message's last packet may end a run, if it is as long as the others. */
static bool ends_run(const struct middle *m, const struct middle *first)
{
	return m->opcode != first->opcode ||
	       __be32_to_cpu(m->psn) & ACK_REQUEST;
}

static noinline u32 skip_middles(struct knowledge *k, const struct batch *batch,
				 const struct record **rec)
{
	const struct record *last = *rec, *next = record_next(last);
	const struct middle *first = (const void *)last;
	struct glimpse g;
	u32 count = 1;

	for (; count < MAX_RUN && next != batch_end(batch) &&
	       !ends_run((const void *)last, first) &&
	       is_nth_after((const void *)next, first, count);
	     next = record_next(next), count++)
		last = next;
	if (count == 1 || !packet_glimpse(&g, *rec, batch->registry))
		return 1;
	/* The last response to a read acknowledges all that the others do. */
	if (g.opcode != OP_READ_MIDDLE &&
	    !flows_skip(&k->flows, &g, count - 1, record_time(last)))
		return 1;
	*rec = last;
	return count;
}

u32 run_skip(struct knowledge *k, const struct batch *batch,
	     const struct record **rec)
{
	return is_plain_middle((const void *)*rec) ?
		       skip_middles(k, batch, rec) :
		       1;
}
