// SPDX-License-Identifier: GPL-2.0
/*
 * Programmed I/O sends. pio_copy() takes a whole packet. A segmented one comes
 * as start, any number of mids, and end: on one CPU and with preemption off, but
 * an interrupt may send other packets in between.
 */
#include "layout.h"
#include "send.h"

/* A task, a softirq and a hard interrupt. */
#define PIO_MAX_DEPTH 3

struct pio_send {
	const void *pbuf;
	struct opasnc_adapter *adapter; /* NULL once it is delivered */
	struct pio_send *outer; /* the send that it has interrupted, or NULL */
	u64 pbc;
	u32 len; /* what the driver gives: the chip adds a 9B packet's ICRC */
	struct hfi1_send pieces;
};

/*
 * An interrupt leaves the stack as it found it, and touches no send but its own.
 * So a send's later pieces are noted with interrupts on.
 */
struct pio_stack {
	struct pio_send *top;
	struct pio_send level[PIO_MAX_DEPTH];
};

static struct pio_stack __percpu *stacks __read_mostly;

static void pio_count(struct opasnc_adapter *adapter, enum opasnc_path path,
		      const struct pio_send *outer)
{
	opasnc_count_path(adapter, path);
	if (unlikely(outer))
		opasnc_count_path(adapter, OPASNC_PATH_PIO_NESTED);
}

static void pio_whole(struct opasnc_adapter *adapter, u64 pbc, const void *data,
		      u32 len)
{
	const struct opasnc_span span = { data, min(len, pbc_packet_len(pbc)) };
	const struct opasnc_packet pkt = hfi1_outbound(pbc, &span, 1);

	pio_count(adapter, OPASNC_PATH_PIO, __this_cpu_read(stacks->top));
	opasnc_deliver(adapter, &pkt);
}

void notrace hfi1_on_pio_copy(const void *dd, u64 pbc, const void *data,
			      size_t dwords)
{
	struct opasnc_adapter *adapter;
	unsigned long flags;

	local_irq_save(flags);
	adapter = opasnc_adapter_find(dd);
	if (likely(adapter))
		pio_whole(adapter, pbc, data, dwords * 4);
	else
		hfi1_prove_adapter(dd, "pio_copy() is given no adapter");
	local_irq_restore(flags);
}

static noinline struct opasnc_adapter *pio_prove(const void *pbuf)
{
	struct opasnc_adapter *adapter;
	const void *sc, *dd = NULL;

	if (hfi1_peek(&sc, pbuf, PBUF_SC))
		dd = hfi1_peek_device(sc, OPASNC_OFF_SC_DD);
	if (dd && !hfi1_is_first(pbuf, OPASNC_OFF_PBUF_SC, hfi1_has_device,
				 hfi1_layout.offset[OPASNC_OFF_SC_DD]))
		dd = NULL;
	adapter = hfi1_prove_adapter(dd, "pio_buf.sc->dd is no adapter");
	if (adapter)
		WRITE_ONCE(hfi1_layout.pio_proved, true);
	return adapter;
}

static struct opasnc_adapter *pio_adapter(const void *pbuf)
{
	if (unlikely(!READ_ONCE(hfi1_layout.pio_proved)))
		return pio_prove(pbuf);
	return opasnc_adapter_find(hfi1_ptr(hfi1_ptr(pbuf, PBUF_SC), SC_DD));
}

static noinline void notrace pio_deliver(struct pio_send *send)
{
	struct opasnc_adapter *adapter = send->adapter;
	unsigned long flags;

	if (!adapter)
		return;
	send->adapter = NULL;
	local_irq_save(flags);
	hfi1_send_deliver(adapter, send->pbc, &send->pieces, 0);
	local_irq_restore(flags);
}

/*
 * A packet that fills whole blocks leaves with its last piece, before the call
 * that ends it. A stamp taken only there could follow that of its ACK.
 */
static __always_inline void pio_add(struct pio_send *send, const void *data,
				    size_t len)
{
	hfi1_send_add(&send->pieces, data, len);
	if (send->pieces.bytes >= send->len)
		pio_deliver(send);
}

/* Interrupts are off. NULL if the send is not to be followed. */
static __always_inline struct pio_send *pio_push(const void *pbuf)
{
	struct opasnc_adapter *adapter = pio_adapter(pbuf);
	struct pio_stack *stack = this_cpu_ptr(stacks);
	struct pio_send *outer = stack->top, *send = stack->level;

	if (unlikely(!adapter))
		return NULL;
	pio_count(adapter, OPASNC_PATH_PIO_SEGMENTED, outer);
	if (unlikely(outer)) {
		send = outer + 1;
		if (send == stack->level + PIO_MAX_DEPTH) {
			opasnc_lose(adapter, SNC_OUTBOUND,
				    OPASNC_LOST_UNREADABLE);
			return NULL;
		}
	}
	send->pbuf = pbuf;
	send->adapter = adapter;
	send->outer = outer;
	stack->top = send;
	return send;
}

void notrace hfi1_on_pio_start(const void *pbuf, u64 pbc, const void *data,
			       size_t len)
{
	struct pio_send *send;
	unsigned long flags;

	if (unlikely(!READ_ONCE(hfi1_armed)))
		return;
	local_irq_save(flags);
	send = pio_push(pbuf);
	local_irq_restore(flags);
	if (unlikely(!send))
		return;
	send->pbc = pbc;
	send->len = pbc_packet_len(pbc) - (pbc & PBC_BYPASS ? 0 : OPA_ICRC_LEN);
	hfi1_send_begin(&send->pieces);
	pio_add(send, data, len);
}

void notrace hfi1_on_pio_mid(const void *pbuf, const void *data, size_t len)
{
	struct pio_send *send = this_cpu_read(stacks->top);

	if (likely(send && send->pbuf == pbuf))
		pio_add(send, data, len);
}

/* Not inline: most sends have been delivered, and then need no stack frame. */
static noinline void pio_deliver_and_pop(struct pio_send *send)
{
	pio_deliver(send);
	this_cpu_write(stacks->top, send->outer);
}

void notrace hfi1_on_pio_end(const void *pbuf)
{
	struct pio_send *send = this_cpu_read(stacks->top);

	if (unlikely(!send || send->pbuf != pbuf))
		return;
	if (send->adapter)
		pio_deliver_and_pop(send);
	else
		this_cpu_write(stacks->top, send->outer);
}

int hfi1_pio_init(struct opasnc_reason *why)
{
	stacks = alloc_percpu(struct pio_stack);
	return stacks ? 0 : -ENOMEM;
}

void hfi1_pio_exit(void)
{
	free_percpu(stacks);
}
