/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tap joins one adapter to one capture. It takes a packet view and either
 * writes a record or counts why not. All of that runs with interrupts off.
 */
#ifndef OPASNC_TAP_H
#define OPASNC_TAP_H

#include <opasnc/layers.h>

#include "adapter.h"
#include "ring.h"

/* One CPU's share of struct opasnc_counts. The pairs go by direction. */
struct opasnc_tally {
	u64 captured[2];
	u64 filtered[2];
	u64 lost[2][OPASNC_NR_LOSSES];
	u64 first_loss;
	u64 last_loss;
	u64 cut;
	u64 inexact;
	u64 backlog;
};

/**
 * struct opasnc_tap - one adapter of one capture
 * @node: in the adapter's list, while the capture runs
 * @ring: the capture's
 * @tally: what became of the packets
 * @host: each record's host id extension
 * @erf_kind: each record's type and flags, in the top two bytes
 * @selects: there is a @filter, or @headers is set
 * @headers: see OPASNC_F_HEADERS
 * @snaplen: the most to keep of a packet, a multiple of 8
 * @needs: the filter passes no packet that has none of these layers
 * @filter: the capture's, or NULL
 * @adapter: good while the capture runs
 */
struct opasnc_tap {
	struct hlist_node node;
	struct opasnc_ring *ring;
	struct opasnc_tally __percpu *tally;
	struct erf_host host;
	u64 erf_kind;
	bool selects;
	bool headers;
	u32 snaplen;
	u32 needs;
	const struct opasnc_filter *filter;
	struct opasnc_adapter *adapter;
};

/* For entry @slot of @args->adapters. Destroy it whether or not this succeeds. */
int opasnc_tap_init(struct opasnc_tap *tap, struct opasnc_ring *ring,
		    const struct opasnc_filter *filter,
		    const struct opasnc_start *args, u32 slot);
void opasnc_tap_destroy(struct opasnc_tap *tap);

void opasnc_tap_counts(const struct opasnc_tap *tap,
		       struct opasnc_counts *counts);
void opasnc_tap_lose(struct opasnc_tap *tap, u32 direction,
		     enum opasnc_loss reason, u64 packets);

static __always_inline void opasnc_tap_filtered(struct opasnc_tap *tap,
						u32 direction)
{
	__this_cpu_inc(tap->tally->filtered[direction]);
}

/* The layers that a packet may have, going by its first bytes alone. */
static __always_inline u32 opasnc_glance(u32 direction, u64 word,
					 struct opasnc_span first)
{
	const struct opasnc_packet pkt = { word,      &first,	 1,
					   direction, first.len, first.len };
	struct opasnc_layers layers;

	opasnc_locate(&pkt, 0, &layers);
	if (unlikely(!(layers.present & LAYER(PAYLOAD))))
		return U32_MAX;
	return layers.present | LAYER(IPOIB);
}

/* How far into a packet that begins with @first the tap will look or copy. */
u32 opasnc_tap_reach(const struct opasnc_tap *tap, u32 direction, u64 word,
		     struct opasnc_span first);

/* How many bytes the capture wants, or 0 for a packet counted as filtered. */
u32 opasnc_tap_select(struct opasnc_tap *tap, const struct opasnc_packet *pkt);

/* Write a record of up to @want bytes, with @marks unless that is NULL. */
void opasnc_tap_record(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
		       u32 want, const struct erf_marks *marks);

/* Both of those. */
void opasnc_tap_offer(struct opasnc_tap *tap, const struct opasnc_packet *pkt);

/* Give a packet, or the news that one was lost, to all of an adapter's taps. */
void opasnc_deliver(struct opasnc_adapter *adapter,
		    const struct opasnc_packet *pkt);
void opasnc_lose(struct opasnc_adapter *adapter, u32 direction,
		 enum opasnc_loss reason);

#endif /* OPASNC_TAP_H */
