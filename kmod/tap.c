// SPDX-License-Identifier: GPL-2.0
#include "filter.h"
#include "record.h"

int opasnc_tap_init(struct opasnc_tap *tap, struct opasnc_ring *ring,
		    const struct opasnc_filter *filter,
		    const struct opasnc_start *args, u32 slot)
{
	const u64 type = ERF_TYPE_OPA_SNC | ERF_MORE;
	const u64 flags = ERF_FLAG_VARYING | erf_slot_interface(slot);
	__be64 host_id = cpu_to_be64(args->host_id << 16);
	u32 snaplen = min_not_zero(args->snaplen, (u32)OPA_MAX_LEN);

	tap->ring = ring;
	tap->filter = filter;
	tap->needs = filter ? filter->needs : U32_MAX;
	tap->headers = args->flags & OPASNC_F_HEADERS;
	tap->selects = filter || tap->headers;
	tap->snaplen = round_up(snaplen, 8);
	tap->erf_kind = type << 56 | flags << 48;
	tap->host.type = ERF_EXT_HOST;
	tap->host.source = erf_slot_source(slot);
	memcpy(tap->host.id, &host_id, sizeof(tap->host.id));
	tap->tally = alloc_percpu_gfp(struct opasnc_tally, GFP_KERNEL_ACCOUNT);
	return tap->tally ? 0 : -ENOMEM;
}

void opasnc_tap_destroy(struct opasnc_tap *tap)
{
	free_percpu(tap->tally);
}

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

u32 opasnc_tap_reach(const struct opasnc_tap *tap, u32 direction, u64 word,
		     struct opasnc_span first)
{
	u32 layers;

	if (!tap->selects)
		return tap->snaplen;
	layers = opasnc_glance(direction, word, first);
	if (!(layers & tap->needs))
		return 0;
	return tap->filter || layers & LAYER(MAD) ? OPA_MAX_LEN :
						    OPA_MAX_HEADERS;
}

u32 opasnc_tap_select(struct opasnc_tap *tap, const struct opasnc_packet *pkt)
{
	struct opasnc_layers layers;

	if (!tap->selects)
		return tap->snaplen;

	opasnc_locate(pkt, LAYER(IPOIB), &layers);
	if (tap->filter && !opasnc_filter_match(tap->filter, pkt, &layers)) {
		opasnc_tap_filtered(tap, pkt->direction);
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
	__opasnc_tap_record(tap, pkt, want, marks, opasnc_ring_now(tap->ring));
}

void opasnc_tap_offer(struct opasnc_tap *tap, const struct opasnc_packet *pkt)
{
	u32 want = opasnc_tap_select(tap, pkt);

	if (want)
		opasnc_tap_record(tap, pkt, want, NULL);
}

void opasnc_deliver(struct opasnc_adapter *adapter,
		    const struct opasnc_packet *pkt)
{
	struct opasnc_tap *tap;

	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node) {
		if (likely(!tap->selects))
			__opasnc_tap_record(tap, pkt, tap->snaplen, NULL,
					    opasnc_ring_now(tap->ring));
		else
			opasnc_tap_offer(tap, pkt);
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
