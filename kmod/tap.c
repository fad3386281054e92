// SPDX-License-Identifier: GPL-2.0
/* Setting a tap up, and keeping its counts. */
#include "filter.h"
#include "tap.h"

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
	tap->message_start = args->flags & OPASNC_F_MESSAGE_START;
	tap->selects = filter || tap->headers;
	tap->snaplen = round_up(snaplen, 8);
	tap->erf_kind = type << 56 | flags << 48;
	tap->host.type = ERF_EXT_HOST;
	tap->host.source = erf_slot_source(slot);
	memcpy(tap->host.id, &host_id, sizeof(tap->host.id));
	tap->counts =
		alloc_percpu_gfp(struct opasnc_cpu_counts, GFP_KERNEL_ACCOUNT);
	return tap->counts ? 0 : -ENOMEM;
}

void opasnc_tap_destroy(struct opasnc_tap *tap)
{
	free_percpu(tap->counts);
}

static void choose_whole_tap(struct opasnc_adapter *adapter)
{
	struct opasnc_tap *tap, *whole = NULL;
	u32 count = 0;

	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node) {
		count++;
		if (opasnc_tap_keeps_all(tap))
			whole = tap;
	}
	/* A hook that finds the tap finds it set up. */
	smp_store_release(&adapter->whole_tap, count == 1 ? whole : NULL);
}

void opasnc_tap_join(struct opasnc_tap *tap)
{
	hlist_add_head_rcu(&tap->node, &tap->adapter->taps);
	choose_whole_tap(tap->adapter);
}

void opasnc_tap_leave(struct opasnc_tap *tap)
{
	hlist_del_rcu(&tap->node);
	choose_whole_tap(tap->adapter);
}

void opasnc_tap_lose(struct opasnc_tap *tap, u32 direction,
		     enum opasnc_loss reason, u64 packets)
{
	struct opasnc_cpu_counts *share = this_cpu_ptr(tap->counts);
	u64 now = opasnc_ring_now(tap->ring);

	if (!share->first_loss)
		WRITE_ONCE(share->first_loss, now);
	WRITE_ONCE(share->last_loss, now);
	__this_cpu_add(tap->counts->lost[direction][reason], packets);
	opasnc_ring_stir(tap->ring);
}

void opasnc_lose(struct opasnc_adapter *adapter, u32 direction,
		 enum opasnc_loss reason)
{
	struct opasnc_tap *tap;

	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node)
		opasnc_tap_lose(tap, direction, reason, 1);
}

/* Each counter is read once, so the sums agree even while packets flow. */
static void add_direction(struct opasnc_counts *counts,
			  const struct opasnc_cpu_counts *share, u32 direction)
{
	u64 captured = READ_ONCE(share->captured[direction]);
	u64 filtered = READ_ONCE(share->filtered[direction]);
	int reason;

	counts->captured += captured;
	counts->filtered += filtered;
	counts->seen[direction] += captured + filtered;
	for (reason = 0; reason < OPASNC_NR_LOSSES; reason++) {
		u64 lost = READ_ONCE(share->lost[direction][reason]);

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
		const struct opasnc_cpu_counts *share =
			per_cpu_ptr(tap->counts, cpu);
		u64 first = READ_ONCE(share->first_loss);
		u64 last = READ_ONCE(share->last_loss);

		add_direction(counts, share, SNC_OUTBOUND);
		add_direction(counts, share, SNC_INBOUND);
		counts->first_loss = min_not_zero(counts->first_loss, first);
		counts->last_loss = max(counts->last_loss, last);
		counts->cut += READ_ONCE(share->cut);
		counts->inexact += READ_ONCE(share->inexact);
		counts->backlog += READ_ONCE(share->backlog);
	}
}
