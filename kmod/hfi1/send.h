/* SPDX-License-Identifier: GPL-2.0 */
/* A packet that the driver gives to the chip in pieces. */
#ifndef OPASNC_HFI1_SEND_H
#define OPASNC_HFI1_SEND_H

#include "driver.h"

/* A send has up to 96 scatter elements, and each may cross a page. */
#define SEND_MAX_SPANS 200

/**
 * struct hfi1_send - the pieces so far, which stay put until the last is known
 * @nr_spans: how many
 * @bytes: their total length
 * @cut: a piece could not be noted, and so none after it is
 * @span: the pieces
 */
struct hfi1_send {
	u32 nr_spans;
	u32 bytes;
	bool cut;
	struct opasnc_span span[SEND_MAX_SPANS];
};

static inline void hfi1_send_begin(struct hfi1_send *send)
{
	send->nr_spans = 0;
	send->bytes = 0;
	send->cut = false;
}

static inline void hfi1_send_add(struct hfi1_send *send, const void *data,
				 u32 len)
{
	if (unlikely(send->nr_spans == SEND_MAX_SPANS))
		send->cut = true;
	if (unlikely(send->cut))
		return;
	send->span[send->nr_spans++] = (struct opasnc_span){ data, len };
	send->bytes += len;
}

/* The PBC gives the length: the pieces may leave out padding and trailer. */
static inline struct opasnc_packet
hfi1_outbound(u64 pbc, const struct opasnc_span *span, u32 nr_spans)
{
	return (struct opasnc_packet){
		.word = pbc,
		.span = span,
		.nr_spans = nr_spans,
		.direction = SNC_OUTBOUND,
		.len = pbc_packet_len(pbc),
		.known = pbc_packet_len(pbc),
	};
}

/* Give it to all of the adapter's taps. @sender is the process of a job, or 0. */
void hfi1_send_deliver(struct opasnc_adapter *adapter, u64 pbc,
		       const struct hfi1_send *send, u32 sender);

#endif /* OPASNC_HFI1_SEND_H */
