// SPDX-License-Identifier: GPL-2.0
#include "filter.h"
#include "tap.h"

void opasnc_tap_lose(struct opasnc_tap *tap, u32 direction,
		     enum opasnc_loss reason, u64 packets)
{
	struct opasnc_tally *tally = this_cpu_ptr(tap->tally);
	u64 now = opasnc_ring_now(tap->ring);

	if (!tally->first_loss)
		WRITE_ONCE(tally->first_loss, now);
	WRITE_ONCE(tally->last_loss, now);
	__this_cpu_add(tap->tally->lost[direction][reason], packets);
}

u32 opasnc_tap_select(struct opasnc_tap *tap, const struct opasnc_packet *pkt)
{
	struct opasnc_layers layers;

	if (!tap->selects)
		return tap->snaplen;

	opasnc_locate(pkt, LAYER(IPOIB), &layers);
	if (tap->filter && !opasnc_filter_match(tap->filter, pkt, &layers)) {
		__this_cpu_inc(tap->tally->filtered[pkt->direction]);
		return 0;
	}
	if (!tap->headers)
		return tap->snaplen;
	return clamp(round_up(opasnc_headers_len(pkt, &layers), 8), 8U,
		     tap->snaplen);
}

void opasnc_tap_record(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
		       u32 want, const struct erf_marks *marks)
{
	u32 keep = min(want, pkt->known);
	u32 padded = keep == pkt->len ? round_up(keep, 8) : keep;
	u32 size = sizeof(struct erf_header) + sizeof(struct erf_host) +
		   (marks ? sizeof(*marks) : 0) + sizeof(struct snc_header) +
		   padded;
	struct erf_header *erf = opasnc_ring_append(tap->ring, size);
	struct snc_header *snc;
	struct erf_host *host;

	if (unlikely(!erf)) {
		opasnc_tap_lose(tap, pkt->direction, OPASNC_LOST_RING_FULL, 1);
		return;
	}

	erf->type = ERF_TYPE_OPA_SNC | ERF_MORE;
	erf->flags = tap->erf_flags;
	if (pkt->direction == SNC_INBOUND && pkt->word & RHF_ERRORS)
		erf->flags |= ERF_FLAG_RX_ERROR;
	erf->rlen = cpu_to_be16(size);
	erf->lctr = 0;
	erf->wlen = cpu_to_be16(sizeof(*snc) + pkt->len);
	host = (struct erf_host *)(erf + 1);
	*host = tap->host;
	snc = (struct snc_header *)(host + 1);
	if (marks) {
		host->type |= ERF_MORE;
		*(struct erf_marks *)snc = *marks;
		snc = (void *)snc + sizeof(*marks);
	}
	*snc = (struct snc_header){
		.port = SNC_PORT,
		.direction = pkt->direction,
		.word = cpu_to_le64(pkt->word),
	};
	opasnc_packet_copy(pkt, 0, (u8 *)(snc + 1), keep);
	memset((u8 *)(snc + 1) + keep, 0, padded - keep);

	__this_cpu_inc(tap->tally->captured[pkt->direction]);
	if (unlikely(keep < min(want, pkt->len)))
		__this_cpu_inc(tap->tally->cut);
}

void opasnc_deliver(struct opasnc_adapter *adapter,
		    const struct opasnc_packet *pkt)
{
	struct opasnc_tap *tap;

	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node) {
		u32 want = opasnc_tap_select(tap, pkt);

		if (want)
			opasnc_tap_record(tap, pkt, want, NULL);
	}
}

void opasnc_lose(struct opasnc_adapter *adapter, u32 direction,
		 enum opasnc_loss reason)
{
	struct opasnc_tap *tap;

	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node)
		opasnc_tap_lose(tap, direction, reason, 1);
}

/* Each counter is read once, so the sums agree even while packets flow. */
static void tally_add(struct opasnc_counts *counts,
		      const struct opasnc_tally *tally, u32 direction)
{
	u64 captured = READ_ONCE(tally->captured[direction]);
	u64 filtered = READ_ONCE(tally->filtered[direction]);
	int reason;

	counts->captured += captured;
	counts->filtered += filtered;
	counts->seen[direction] += captured + filtered;
	for (reason = 0; reason < OPASNC_NR_LOSSES; reason++) {
		u64 lost = READ_ONCE(tally->lost[direction][reason]);

		counts->lost[reason] += lost;
		counts->seen[direction] += lost;
	}
}

void opasnc_tap_counts(const struct opasnc_tap *tap,
		       struct opasnc_counts *counts)
{
	int cpu;

	memset(counts, 0, sizeof(*counts));
	for_each_possible_cpu(cpu) {
		const struct opasnc_tally *tally = per_cpu_ptr(tap->tally, cpu);
		u64 first = READ_ONCE(tally->first_loss);
		u64 last = READ_ONCE(tally->last_loss);

		tally_add(counts, tally, SNC_OUTBOUND);
		tally_add(counts, tally, SNC_INBOUND);
		counts->first_loss = min_not_zero(counts->first_loss, first);
		counts->last_loss = max(counts->last_loss, last);
		counts->cut += READ_ONCE(tally->cut);
		counts->inexact += READ_ONCE(tally->inexact);
		counts->backlog += READ_ONCE(tally->backlog);
	}
}
