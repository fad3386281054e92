// SPDX-License-Identifier: GPL-2.0
/* Choosing what to keep of a packet, and writing its record. */
#include "filter.h"
#include "record.h"

u32 opasnc_tap_wanted_len(const struct opasnc_tap *tap, u32 direction, u64 word,
			  struct opasnc_span first)
{
	u32 layers;

	if (!tap->selects)
		return tap->snaplen;
	layers = opasnc_possible_layers(direction, word, first);
	if (!(layers & tap->needs))
		return 0;
	if (tap->filter || layers & LAYER(MAD))
		return OPA_MAX_LEN;
	if (tap->message_start && !(layers & LAYER(KDETH)))
		return OPA_MAX_HEADERS + OPASNC_MESSAGE_START;
	return OPA_MAX_HEADERS;
}

static __always_inline u32 tap_select(struct opasnc_tap *tap,
				      const struct opasnc_packet *pkt)
{
	struct opasnc_layers layers;
	u32 len;

	if (!tap->selects)
		return tap->snaplen;

	opasnc_locate(pkt, LAYER(IPOIB), &layers);
	if (tap->filter && !opasnc_filter_match(tap->filter, pkt, &layers)) {
		opasnc_tap_filtered(tap, pkt->direction);
		return 0;
	}
	if (!tap->headers)
		return tap->snaplen;
	len = opasnc_headers_len(pkt, &layers);
	if (tap->message_start && len == layers.payload &&
	    opasnc_begins_message(pkt, &layers))
		len += OPASNC_MESSAGE_START;
	return clamp(round_up(len, 8), 8U, tap->snaplen);
}

u32 opasnc_tap_select(struct opasnc_tap *tap, const struct opasnc_packet *pkt)
{
	return tap_select(tap, pkt);
}

u64 opasnc_tap_record(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
		      u32 want, const struct erf_marks *marks, u64 time)
{
	return __opasnc_tap_record(tap, pkt, want, marks, time);
}

void opasnc_tap_deliver(struct opasnc_tap *tap, const struct opasnc_packet *pkt,
			const struct erf_marks *marks)
{
	u32 want = tap_select(tap, pkt);

	if (want)
		__opasnc_tap_record(tap, pkt, want, marks,
				    opasnc_ring_now(tap->ring));
}

void opasnc_deliver_to_all(struct opasnc_adapter *adapter,
			   const struct opasnc_packet *pkt, u32 sender)
{
	const struct erf_marks marks = { ERF_EXT_MARKS, ERF_MARK_SENDER,
					 .pid = cpu_to_be32(sender) };
	struct opasnc_tap *tap;

	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node)
		opasnc_tap_deliver(tap, pkt,
				   sender && tap->sees_pids ? &marks : NULL);
}
