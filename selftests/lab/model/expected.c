// SPDX-License-Identifier: GPL-2.0
/* Expected (TID) receive: the payload goes straight to its destination. */
#include "model.h"

#define SEQUENCE_BITS 11
#define GENERATION(psn) extract64(psn, SEQUENCE_BITS, 20)
#define SEQUENCE(psn) extract64(psn, 0, SEQUENCE_BITS)

#define FLOW_VALID BIT_ULL(32)
#define FLOW_SUPPRESS BIT_ULL(33)
#define FLOW_KEEP_AFTER_SEQUENCE_ERROR BIT_ULL(34)
#define FLOW_KEEP_ON_GENERATION_ERROR BIT_ULL(35)
#define FLOW_SEQUENCE_MISMATCH BIT_ULL(37)
#define FLOW_GENERATION_MISMATCH BIT_ULL(38)

#define SEQUENCE_ERROR RHF_TYPE_ERROR(2)
#define GENERATION_ERROR RHF_TYPE_ERROR(4)

#define KDETH_LARGE_OFFSET BIT(15)

/* Setting up a flow clears its mismatch bits. Other offsets are ignored. */
void expected_flow_written(struct adapter *a, u32 offset)
{
	u32 distance = offset - RCV_TID_FLOW_TABLE;

	if (distance < CONTEXTS * USER_STRIDE &&
	    distance % USER_STRIDE < 8 * RXE_NUM_TID_FLOWS)
		CSR(a, offset) &=
			~(FLOW_SEQUENCE_MISMATCH | FLOW_GENERATION_MISMATCH);
}

/* Returns false if the payload does not fit the entries that it names. */
static bool write_payload(struct adapter *a, u32 n, const struct packet *p)
{
	u64 tids = KERNEL_CSR(a, n, RCV_TID_CTRL);
	u32 kdeth = packet_kdeth(p), pair = extract32(kdeth, 16, 10);
	u32 index = 8 * FIELD_OF(tids, RCV_TID_CTRL_TID_BASE_INDEX) + 2 * pair;
	u32 offset =
		extract32(kdeth, 0, 15) * (kdeth & KDETH_LARGE_OFFSET ? 64 : 4);
	u32 pad = extract32(p->data[p->bth + 1], 4, 2);
	u32 len = packet_payload_len(p) - MIN(pad, packet_payload_len(p));
	const u8 *data = p->data + packet_header_len(p);

	if (pair >= 4 * FIELD_OF(tids, RCV_TID_CTRL_TID_PAIR_CNT))
		return false;

	for (u32 half = 0; half < 2 && len; half++) {
		struct buffer buffer = receive_buffer(a, index + half);
		u32 part;

		if (!(KDETH_TID_CTRL(kdeth) & BIT(half)))
			continue;
		if (offset >= buffer.size) {
			offset -= buffer.size;
			continue;
		}
		part = MIN(len, buffer.size - offset);
		pci_dma_write(&a->pci, buffer.address + offset, data, part);
		data += part;
		len -= part;
		offset = 0;
	}
	return !len;
}

static void place(struct adapter *a, u32 n, struct packet *p)
{
	if (!write_payload(a, n, p))
		p->errors |= RHF_TID_ERROR;
}

static enum verdict wrong_generation(struct packet *p, u64 *flow)
{
	*flow |= FLOW_GENERATION_MISMATCH;
	p->errors |= GENERATION_ERROR;
	return *flow & FLOW_KEEP_ON_GENERATION_ERROR ? DELIVER_HEADER :
						       DROP_PACKET;
}

/* The flow stays where it is, and software follows the sequence from here. */
static enum verdict wrong_sequence(struct adapter *a, u32 n, struct packet *p,
				   u64 *flow)
{
	if (*flow & FLOW_SEQUENCE_MISMATCH &&
	    !(*flow & FLOW_KEEP_AFTER_SEQUENCE_ERROR))
		return DROP_PACKET;

	*flow |= FLOW_SEQUENCE_MISMATCH;
	p->errors |= SEQUENCE_ERROR;
	place(a, n, p);
	return DELIVER_HEADER;
}

static enum verdict follow_flow(struct adapter *a, u32 n, struct packet *p,
				u64 *flow)
{
	u32 psn = packet_psn(p);

	if (GENERATION(*flow) != GENERATION(psn))
		return wrong_generation(p, flow);
	if (SEQUENCE(*flow) != SEQUENCE(psn))
		return wrong_sequence(a, n, p, flow);

	place(a, n, p);
	if (p->errors)
		return DELIVER_HEADER;

	*flow = deposit64(*flow, 0, SEQUENCE_BITS, psn + 1);
	if (*flow & FLOW_SUPPRESS && packet_kdeth(p) & KDETH_SUPPRESS)
		return SUPPRESS_HEADER;
	return DELIVER_HEADER;
}

/*
 * A flow that is not valid checks nothing. OPX zeroes its flows and still takes
 * expected packets, and PSM2 keeps a flow valid in order to have them dropped.
 */
enum verdict expected_place(struct adapter *a, u32 n, struct packet *p)
{
	u32 index = extract32(packet_qp(p), 11, 5);
	u64 *flow = &USER_CSR(a, n, RCV_TID_FLOW_TABLE + 8 * index);

	if (p->errors || p->wrong_type)
		return DELIVER_HEADER;
	if (KERNEL_CSR(a, n, RCV_CTXT_CTRL) &
		    RCV_CTXT_CTRL_TID_FLOW_ENABLE_SMASK &&
	    *flow & FLOW_VALID)
		return follow_flow(a, n, p, flow);

	place(a, n, p);
	return DELIVER_HEADER;
}
