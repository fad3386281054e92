// SPDX-License-Identifier: GPL-2.0
/* Receive contexts: the header queue and the eager buffers. */
#include "model.h"

#define SEQUENCE_PERIOD 13
#define RCV_EGR_INDEX_TAIL (RCV_HDR_TAIL + 0x10)

static u64 control(const struct adapter *a, u32 n)
{
	return KERNEL_CSR(a, n, RCV_CTXT_CTRL);
}

/* In dwords, as are the queue's size, head and tail. */
static u32 entry_size(const struct adapter *a, u32 n)
{
	return 8 * FIELD_OF(KERNEL_CSR(a, n, RCV_HDR_ENT_SIZE),
			    RCV_HDR_ENT_SIZE_ENT_SIZE);
}

static u32 next_tail(const struct adapter *a, u32 n)
{
	u32 count = FIELD_OF(KERNEL_CSR(a, n, RCV_HDR_CNT), RCV_HDR_CNT_CNT);
	u32 tail = a->chip->receive[n].tail + entry_size(a, n);

	return tail < 32 * count * entry_size(a, n) ? tail : 0;
}

static bool queue_is_full(const struct adapter *a, u32 n)
{
	return next_tail(a, n) ==
	       FIELD_OF(USER_CSR(a, n, RCV_HDR_HEAD), RCV_HDR_HEAD_HEAD);
}

struct buffer receive_buffer(const struct adapter *a, u32 index)
{
	u64 entry = CSR(a, RCV_ARRAY + 8 * (index % RCV_ARRAY_ENTRIES));
	u32 order = extract64(entry, RCV_ARRAY_RT_BUF_SIZE_SHIFT, 4);

	return (struct buffer){
		.address = FIELD_OF(entry, RCV_ARRAY_RT_ADDR) << 12,
		.size = order ? 2 * KiB << order : 0,
	};
}

static struct buffer eager_buffer(const struct adapter *a, u32 n)
{
	u32 base = FIELD_OF(KERNEL_CSR(a, n, RCV_EGR_CTRL),
			    RCV_EGR_CTRL_EGR_BASE_INDEX);

	return receive_buffer(a, 8 * base + a->chip->receive[n].eager_index);
}

/* Move on if @len bytes do not fit here. False if no buffer is free. */
static bool eager_make_room(struct adapter *a, u32 n, u32 len)
{
	struct receive_context *c = &a->chip->receive[n];
	u32 count = 8 * FIELD_OF(KERNEL_CSR(a, n, RCV_EGR_CTRL),
				 RCV_EGR_CTRL_EGR_CNT);
	u32 next = c->eager_index + 1 < count ? c->eager_index + 1 : 0;
	bool share = !(control(a, n) &
		       RCV_CTXT_CTRL_ONE_PACKET_PER_EGR_BUFFER_SMASK);

	if (!c->eager_offset ||
	    (share && c->eager_offset + len <= eager_buffer(a, n).size))
		return true;
	if (next == FIELD_OF(USER_CSR(a, n, RCV_EGR_INDEX_HEAD),
			     RCV_EGR_INDEX_HEAD_HEAD))
		return false;

	c->eager_index = next;
	c->eager_offset = 0;
	USER_CSR(a, n, RCV_EGR_INDEX_TAIL) = next;
	return true;
}

/* Returns the RHF bits that say where the payload went. */
static u64 eager_place(struct adapter *a, u32 n, const struct packet *p)
{
	struct receive_context *c = &a->chip->receive[n];
	struct buffer buffer = eager_buffer(a, n);
	u32 len = packet_payload_len(p);
	u64 offset = c->eager_offset;

	if (offset + len > buffer.size)
		return RHF_TID_ERROR;

	pci_dma_write(&a->pci, buffer.address + offset,
		      p->data + packet_header_len(p), len);
	c->eager_offset += ROUND_UP(len, BLOCK);
	return RHF_EAGER | (u64)c->eager_index << 16 | offset / BLOCK << 32;
}

/* The driver asks for urgent interrupts from user contexts only. */
static const char *path(const struct adapter *a, u32 n)
{
	return irq_enabled(a, IRQ_URGENT + n) ? "user-receive" : "receive";
}

static u64 describe(const struct packet *p)
{
	u64 type = p->wrong_type ?: p->type;

	return (p->claim ?: p->len) / 4 | type << 12 | p->errors |
	       (p->pbc & PBC_SC4 ? RHF_SC4 : 0);
}

/* The header ends at the RHF, whose low half, the sequence, comes last. */
static void write_entry(struct adapter *a, u32 n, const struct packet *p,
			u64 rhf)
{
	struct receive_context *c = &a->chip->receive[n];
	u32 room = 4 * entry_size(a, n) - RHF_SIZE;
	u32 len = MIN(packet_header_len(p), room);
	u64 at = KERNEL_CSR(a, n, RCV_HDR_ADDR) + 4 * c->tail + room;

	rhf |= describe(p) | (u64)(c->entries + 1) << 28 |
	       (u64)(room - len) / 4 << 44;
	wirelog_received(a, p, rhf, path(a, n), n);

	pci_dma_write(&a->pci, at - len, p->data, len);
	stl_le_pci_dma(&a->pci, at + 4, rhf >> 32, MEMTXATTRS_UNSPECIFIED);
	stl_le_pci_dma(&a->pci, at, rhf, MEMTXATTRS_UNSPECIFIED);
	c->entries = (c->entries + 1) % SEQUENCE_PERIOD;
	c->tail = next_tail(a, n);
}

static void announce(struct adapter *a, u32 n, const struct packet *p)
{
	u32 tail = a->chip->receive[n].tail;

	USER_CSR(a, n, RCV_HDR_TAIL) = tail;
	if (control(a, n) & RCV_CTXT_CTRL_TAIL_UPD_SMASK)
		stq_le_pci_dma(&a->pci, KERNEL_CSR(a, n, RCV_HDR_TAIL_ADDR),
			       tail, MEMTXATTRS_UNSPECIFIED);
	if (control(a, n) & RCV_CTXT_CTRL_INTR_AVAIL_SMASK)
		irq_raise(a, IRQ_RECEIVE + n);
	if (p->type <= TYPE_EAGER && packet_kdeth(p) & KDETH_INTERRUPT)
		irq_raise(a, IRQ_URGENT + n);
}

/*
 * Returns false if the packet has to wait, which the driver asks for in its own
 * contexts. A job's full queue drops the packet, and its full eager buffers
 * drop the payload.
 */
static bool deliver(struct adapter *a, u32 n, struct packet *p)
{
	enum verdict verdict = DELIVER_HEADER;
	u64 rhf = 0;

	if (queue_is_full(a, n)) {
		if (control(a, n) & RCV_CTXT_CTRL_DONT_DROP_RHQ_FULL_SMASK)
			return false;
		KERNEL_CSR(a, n, RCV_HDR_OVFL_CNT)++;
		wirelog_no_entry(a, "dropped", n);
		return true;
	}

	if (p->type == TYPE_EXPECTED) {
		verdict = expected_place(a, n, p);
	} else if (packet_payload_len(p)) {
		bool room = eager_make_room(a, n, packet_payload_len(p));

		if (!room &&
		    control(a, n) & RCV_CTXT_CTRL_DONT_DROP_EGR_FULL_SMASK)
			return false;
		rhf = room ? eager_place(a, n, p) : RHF_TID_ERROR;
	}

	if (verdict == SUPPRESS_HEADER)
		wirelog_no_entry(a, "suppressed", n);
	if (verdict == DELIVER_HEADER) {
		write_entry(a, n, p, rhf);
		announce(a, n, p);
	}
	return true;
}

static void drain(struct adapter *a, u32 n, u64 value, u64 old)
{
	GQueue *waiting = &a->chip->receive[n].waiting;

	while (waiting->head && deliver(a, n, waiting->head->data))
		g_free(g_queue_pop_head(waiting));
}

/* Takes over the packet. */
void receive(struct adapter *a, struct packet *p)
{
	u32 n = steer(a, p);

	count_received(a, p);
	if (!(CSR(a, RCV_CTRL) & RCV_CTRL_RCV_PORT_ENABLE_SMASK) ||
	    n >= CONTEXTS || !(control(a, n) & RCV_CTXT_CTRL_ENABLE_SMASK)) {
		g_free(p);
		return;
	}
	g_queue_push_tail(&a->chip->receive[n].waiting, p);
	drain(a, n, 0, 0);
}

void receive_discard(struct adapter *a, u32 n)
{
	GQueue *waiting = &a->chip->receive[n].waiting;

	while (waiting->head)
		g_free(g_queue_pop_head(waiting));
}

static void control_context(struct adapter *a, u32 n, u64 value, u64 old)
{
	if (!((value ^ old) & RCV_CTXT_CTRL_ENABLE_SMASK))
		return;

	receive_discard(a, n);
	a->chip->receive[n] = (struct receive_context){};
	USER_CSR(a, n, RCV_HDR_TAIL) = 0;
	USER_CSR(a, n, RCV_EGR_INDEX_TAIL) = 0;
}

/* The driver fills write-combining buffers with words that must not count. */
static void array_written(struct adapter *a, u32 n, u64 value, u64 old)
{
	if (!(value & RCV_ARRAY_RT_WRITE_ENABLE_SMASK))
		CSR(a, RCV_ARRAY + 8 * n) = old;
}

const struct trigger receive_triggers[] = {
	{ RCV_HDR_HEAD, USER_STRIDE, CONTEXTS, drain },
	{ RCV_EGR_INDEX_HEAD, USER_STRIDE, CONTEXTS, drain },
	{ RCV_ARRAY, 8, RCV_ARRAY_ENTRIES, array_written },
	{ RCV_CTXT_CTRL, KERNEL_STRIDE, CONTEXTS, control_context },
	{}
};
