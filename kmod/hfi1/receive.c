// SPDX-License-Identifier: GPL-2.0
/*
 * Packets that the kernel receives. Each goes to one of the driver's handlers,
 * once, and we read it as the handler is entered.
 */
#include "chip.h"
#include "entry.h"
#include "layout.h"

static bool rhf_fits_path(u64 rhf, enum opasnc_path path)
{
	static const u8 types[] = {
		[OPASNC_PATH_RX_VERBS] = BIT(RHF_IB),
		[OPASNC_PATH_RX_BYPASS] = BIT(RHF_BYPASS),
		[OPASNC_PATH_RX_ERROR] = BIT(RHF_ERROR),
		[OPASNC_PATH_RX_INVALID] =
			U8_MAX - BIT(RHF_IB) - BIT(RHF_ERROR),
		[OPASNC_PATH_RX_EAGER] = BIT(RHF_EAGER),
		[OPASNC_PATH_RX_EXPECTED] = BIT(RHF_EXPECTED),
		[OPASNC_PATH_RX_IPOIB] = BIT(RHF_IB),
		[OPASNC_PATH_RX_VNIC] = BIT(RHF_BYPASS),
	};

	return types[path] & BIT(rhf_type(rhf));
}

/* The length in the link header, which a sound packet's RHF repeats. */
static u32 link_len(const struct opasnc_packet *pkt)
{
	struct opasnc_layers layers;

	opasnc_locate(pkt, 0, &layers);
	if (layers.present & LAYER(9B))
		return (opasnc_packet_be32(pkt, 4) >> 16 & 0xfff) * 4;
	if (layers.present & LAYER(16B))
		return (swab32(opasnc_packet_be32(pkt, 0)) >> 20 & 0x7ff) * 8;
	return pkt->len;
}

/* What the layout leads to in a struct hfi1_packet. */
struct peeked {
	const u8 *rhf_addr;
	const u8 *ebuf;
	u64 rhf;
	u32 entry_len;
};

/* Fill in @got. Returns what is wrong with the layout; NULL if nothing. */
static const char *receive_peek(struct peeked *got, const void *packet,
				enum opasnc_path path)
{
	__le64 rhf;
	u8 rsize;

	if (!hfi1_peek(&got->rhf_addr, packet, PACKET_RHF_ADDR) ||
	    !hfi1_read(&rhf, got->rhf_addr, sizeof(rhf)) ||
	    !rhf_fits_path(le64_to_cpu(rhf), path))
		return "hfi1_packet.rhf_addr leads to no RHF that fits its handler";
	if (!hfi1_peek(&rsize, packet, PACKET_RSIZE) ||
	    !hfi1_entry_len_is_valid(rsize * 4) ||
	    !IS_ALIGNED((unsigned long)got->rhf_addr + RHF_LEN, rsize * 4))
		return "hfi1_packet.rsize is not the size of a queue entry";
	if (!hfi1_peek(&got->ebuf, packet, PACKET_EBUF))
		return "hfi1_packet.ebuf lies outside memory";
	got->rhf = le64_to_cpu(rhf);
	got->entry_len = rsize * 4;
	return NULL;
}

/* The same, going by the contents of a packet that is not damaged. */
static const char *receive_check(const struct peeked *got)
{
	struct opasnc_span span[2] = {};
	struct opasnc_packet pkt;
	u8 byte;

	if (!hfi1_inbound(&pkt, span, got->rhf_addr, got->rhf, got->entry_len))
		return "hfi1_packet.rsize leaves no room for the header";
	pkt.nr_spans = 1;
	if (link_len(&pkt) != pkt.len)
		return "hfi1_packet.rsize leads to no header that fits the RHF";
	if (span[1].len &&
	    (!PAGE_ALIGNED(got->ebuf - rhf_eager_offset(got->rhf)) ||
	     !hfi1_read(&byte, got->ebuf, 1) ||
	     !hfi1_read(&byte, got->ebuf + span[1].len - 1, 1)))
		return "hfi1_packet.ebuf leads to no eager buffer";
	return NULL;
}

static bool may_be_rhf_addr(const void *word, u32 entry_len)
{
	return IS_ALIGNED((unsigned long)word + RHF_LEN, entry_len);
}

static bool may_be_ebuf(const void *word, u32 eager_offset)
{
	return PAGE_ALIGNED(word - eager_offset);
}

/*
 * The structure is on a stack, and what is not yet set in it may be anything. So
 * an earlier word that fits is no fault, and only leaves the proof to a later packet.
 */
static bool is_proof(const struct opasnc_adapter *adapter, const void *packet,
		     const struct peeked *got)
{
	return rhf_eager_offset(got->rhf) &&
	       hfi1_is_first(packet, OPASNC_OFF_PACKET_RCD, hfi1_has_device,
			     hfi1_layout.offset[OPASNC_OFF_RCD_DD]) &&
	       hfi1_is_first(packet, OPASNC_OFF_PACKET_RHF_ADDR,
			     may_be_rhf_addr, got->entry_len) &&
	       hfi1_is_first(packet, OPASNC_OFF_PACKET_EBUF, may_be_ebuf,
			     rhf_eager_offset(got->rhf)) &&
	       got->entry_len == hfi1_chip_queue(adapter->chip, 0).entry_len;
}

/* Until the layout is proved, each packet is checked and then read as checked. */
static noinline void receive_unproved(const void *packet, enum opasnc_path path)
{
	struct opasnc_span span[2] = {};
	struct opasnc_adapter *adapter;
	const void *rcd, *dd = NULL;
	struct opasnc_packet pkt;
	const char *fault;
	struct peeked got;

	if (hfi1_peek(&rcd, packet, PACKET_RCD))
		dd = hfi1_peek_device(rcd, OPASNC_OFF_RCD_DD);
	adapter = hfi1_prove_adapter(dd, "hfi1_packet.rcd->dd is no adapter");
	if (!adapter || !adapter->chip)
		return;
	fault = receive_peek(&got, packet, path);
	if (!fault && !rhf_is_damaged(got.rhf))
		fault = receive_check(&got);
	if (fault) {
		hfi1_layout_failed(fault);
		return;
	}

	opasnc_count_path(adapter, path);
	span[1].data = got.ebuf;
	if (hfi1_inbound(&pkt, span, got.rhf_addr, got.rhf, got.entry_len))
		opasnc_deliver_to_all(adapter, &pkt, 0);
	else
		opasnc_lose(adapter, SNC_INBOUND, OPASNC_LOST_UNREADABLE);
	/* Only a packet with a payload puts every offset to the test. */
	if (span[1].len && is_proof(adapter, packet, &got))
		WRITE_ONCE(hfi1_layout.entry_len, got.entry_len);
}

static __always_inline bool receive_view(const void *packet,
					 struct opasnc_packet *pkt,
					 struct opasnc_span *span)
{
	const u8 *rhf_addr = hfi1_ptr(packet, PACKET_RHF_ADDR);

	span[1].data = hfi1_ptr(packet, PACKET_EBUF);
	return hfi1_inbound(pkt, span, rhf_addr,
			    le64_to_cpup((const __le64 *)rhf_addr),
			    READ_ONCE(hfi1_layout.entry_len));
}

/* Can the filter be seen to reject the packet, at a glance at its header? */
static __always_inline bool receive_is_unwanted(const struct opasnc_tap *tap,
						const void *packet)
{
	const u8 *rhf_addr = hfi1_ptr(packet, PACKET_RHF_ADDR);
	u64 rhf = le64_to_cpup((const __le64 *)rhf_addr);
	struct opasnc_span header = {};

	return hfi1_header(&header, rhf_addr, rhf,
			   READ_ONCE(hfi1_layout.entry_len)) &&
	       !(opasnc_possible_layers(SNC_INBOUND, rhf, header) & tap->needs);
}

/*
 * Each of the next three makes its own view. Where no call is given one, it
 * stays in registers, and the compiler works out only the parts that are used.
 */
static noinline void receive_deliver(struct opasnc_tap *tap, const void *packet)
{
	struct opasnc_span span[2] = {};
	struct opasnc_packet pkt;

	if (receive_view(packet, &pkt, span))
		opasnc_tap_deliver(tap, &pkt, NULL);
	else
		opasnc_tap_lose(tap, SNC_INBOUND, OPASNC_LOST_UNREADABLE, 1);
}

static noinline void receive_record(struct opasnc_tap *tap, const void *packet)
{
	u64 time = opasnc_ring_now(tap->ring);
	struct opasnc_span span[2] = {};
	struct opasnc_packet pkt;

	if (likely(receive_view(packet, &pkt, span)))
		__opasnc_tap_record(tap, &pkt, tap->snaplen, NULL, time);
	else
		receive_deliver(tap, packet);
}

static __always_inline bool receive_whole(struct opasnc_tap *tap,
					  const void *packet)
{
	u64 time = opasnc_ring_now(tap->ring);
	struct opasnc_span span[2] = {};
	struct opasnc_packet pkt;

	return likely(receive_view(packet, &pkt, span)) &&
	       opasnc_tap_record_whole(tap, &pkt, time);
}

static __always_inline void receive(const void *packet, enum opasnc_path path)
{
	struct opasnc_adapter *adapter;
	struct opasnc_tap *tap;

	if (unlikely(!READ_ONCE(hfi1_layout.entry_len))) {
		receive_unproved(packet, path);
		return;
	}
	adapter = opasnc_adapter_find(
		hfi1_ptr(hfi1_ptr(packet, PACKET_RCD), RCD_DD));
	if (unlikely(!adapter))
		return;

	opasnc_count_path(adapter, path);
	tap = READ_ONCE(adapter->whole_tap);
	if (tap && likely(receive_whole(tap, packet)))
		return;
	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node) {
		if (tap->needs != U32_MAX && receive_is_unwanted(tap, packet))
			opasnc_tap_filtered(tap, SNC_INBOUND);
		else if (tap->selects)
			receive_deliver(tap, packet);
		else
			receive_record(tap, packet);
	}
}

void notrace hfi1_on_receive(const void *packet, enum opasnc_path path)
{
	unsigned long flags;

	local_irq_save(flags);
	receive(packet, path);
	local_irq_restore(flags);
}
