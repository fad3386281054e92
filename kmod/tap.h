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
struct opasnc_cpu_counts {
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
 * @counts: what became of the packets
 * @host: each record's host id extension
 * @erf_kind: each record's type and flags, in the top two bytes
 * @selects: there is a @filter, or @headers is set
 * @headers: see OPASNC_F_HEADERS
 * @sees_pids: its reader is in the initial PID namespace
 * @message_start: see OPASNC_F_MESSAGE_START
 * @snaplen: the most to keep of a packet, a multiple of 8
 * @needs: the filter passes no packet that has none of these layers
 * @filter: the capture's, or NULL
 * @adapter: good while the capture runs
 * @owners: the capture's, or NULL until its reader asks
 */
struct opasnc_tap {
	struct hlist_node node;
	struct opasnc_ring *ring;
	struct opasnc_cpu_counts __percpu *counts;
	struct erf_host host;
	u64 erf_kind;
	bool selects;
	bool headers;
	bool sees_pids;
	bool message_start;
	u32 snaplen;
	u32 needs;
	const struct opasnc_filter *filter;
	struct opasnc_adapter *adapter;
	struct opasnc_owner_queue *owners;
};

/* For entry @slot of @args->adapters. Destroy it whether or not this succeeds. */
int opasnc_tap_init(struct opasnc_tap *tap, struct opasnc_ring *ring,
		    const struct opasnc_filter *filter,
		    const struct opasnc_start *args, u32 slot);
void opasnc_tap_destroy(struct opasnc_tap *tap);

/* Under opasnc_lock. Hooks may use a tap for a grace period after it has left. */
void opasnc_tap_join(struct opasnc_tap *tap);
void opasnc_tap_leave(struct opasnc_tap *tap);

void opasnc_tap_counts(const struct opasnc_tap *tap,
		       struct opasnc_counts *counts);
void opasnc_tap_lose(struct opasnc_tap *tap, u32 direction,
		     enum opasnc_loss reason, u64 packets);

static inline bool opasnc_tap_keeps_all(const struct opasnc_tap *tap)
{
	return !tap->selects && tap->snaplen >= OPA_MAX_LEN;
}

static __always_inline void opasnc_tap_filtered(struct opasnc_tap *tap,
						u32 direction)
{
	__this_cpu_inc(tap->counts->filtered[direction]);
}

/* Tell all of an adapter's taps that a packet was lost. */
void opasnc_lose(struct opasnc_adapter *adapter, u32 direction,
		 enum opasnc_loss reason);

#endif /* OPASNC_TAP_H */
