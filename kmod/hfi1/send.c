// SPDX-License-Identifier: GPL-2.0
/* See send.h. */
#include "send.h"

static noinline void send_to_all(struct opasnc_adapter *adapter, u64 pbc,
				 const struct hfi1_send *send, u32 sender)
{
	struct opasnc_packet pkt =
		hfi1_outbound(pbc, send->span, send->nr_spans);

	if (unlikely(send->cut))
		pkt.known = min(pkt.known, round_down(send->bytes, 4));
	opasnc_deliver_to_all(adapter, &pkt, sender);
}

static __always_inline bool send_whole(struct opasnc_tap *tap, u64 pbc,
				       const struct hfi1_send *send)
{
	u64 time = opasnc_ring_now(tap->ring);
	const struct opasnc_packet pkt =
		hfi1_outbound(pbc, send->span, send->nr_spans);

	return likely(send->bytes <= pkt.len) &&
	       opasnc_tap_record_whole(tap, &pkt, time);
}

void notrace hfi1_send_deliver(struct opasnc_adapter *adapter, u64 pbc,
			       const struct hfi1_send *send, u32 sender)
{
	struct opasnc_tap *tap = READ_ONCE(adapter->whole_tap);

	if (!tap || sender || unlikely(send->cut))
		send_to_all(adapter, pbc, send, sender);
	else if (unlikely(!send_whole(tap, pbc, send)))
		send_to_all(adapter, pbc, send, 0);
}
