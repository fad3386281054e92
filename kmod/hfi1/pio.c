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
	u64 pbc;
	u32 len; /* what the driver gives: the chip adds a 9B packet's ICRC */
	struct hfi1_send pieces;
};

struct pio_stack {
	unsigned int depth;
	struct pio_send level[PIO_MAX_DEPTH];
};

static struct pio_stack __percpu *stacks __read_mostly;
static struct ftrace_ops pio_ops;

static void pio_count(struct opasnc_adapter *adapter, enum opasnc_path path)
{
	opasnc_count_path(adapter, path);
	if (unlikely(__this_cpu_read(stacks->depth)))
		opasnc_count_path(adapter, OPASNC_PATH_PIO_NESTED);
}

static noinline void pio_whole(const void *dd, u64 pbc, const void *data,
			       size_t dwords)
{
	struct opasnc_adapter *adapter = opasnc_adapter_find(dd);
	const struct opasnc_span span = { data, dwords * 4 };
	const struct opasnc_packet pkt = hfi1_outbound(pbc, &span, 1);

	if (unlikely(!adapter)) {
		hfi1_prove_adapter(dd, "pio_copy() is given no adapter");
		return;
	}
	pio_count(adapter, OPASNC_PATH_PIO);
	opasnc_deliver(adapter, &pkt);
}

static noinline struct opasnc_adapter *pio_prove(const void *pbuf)
{
	struct opasnc_adapter *adapter;
	const void *sc, *dd;

	if (!hfi1_peek(&sc, pbuf, PBUF_SC) || !hfi1_peek(&dd, sc, SC_DD))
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

static noinline void pio_deliver(struct pio_send *send)
{
	if (send->adapter)
		hfi1_send_deliver(send->adapter, send->pbc, &send->pieces, 0);
	send->adapter = NULL;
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

static void pio_start(const void *pbuf, u64 pbc, const void *data, size_t len)
{
	struct pio_stack *stack = this_cpu_ptr(stacks);
	struct opasnc_adapter *adapter;
	struct pio_send *send;

	if (unlikely(!READ_ONCE(hfi1_armed)))
		return;
	adapter = pio_adapter(pbuf);
	if (!adapter)
		return;
	pio_count(adapter, OPASNC_PATH_PIO_SEGMENTED);
	if (unlikely(stack->depth == PIO_MAX_DEPTH)) {
		opasnc_lose(adapter, SNC_OUTBOUND, OPASNC_LOST_UNREADABLE);
		return;
	}

	send = &stack->level[stack->depth++];
	send->pbuf = pbuf;
	send->adapter = adapter;
	send->pbc = pbc;
	send->len = pbc_packet_len(pbc) - (pbc & PBC_BYPASS ? 0 : OPA_ICRC_LEN);
	hfi1_send_begin(&send->pieces);
	pio_add(send, data, len);
}

/* The innermost send on this CPU, if that is the one in @pbuf. */
static struct pio_send *pio_current(const void *pbuf)
{
	struct pio_stack *stack = this_cpu_ptr(stacks);

	if (!stack->depth || stack->level[stack->depth - 1].pbuf != pbuf)
		return NULL;
	return &stack->level[stack->depth - 1];
}

static void pio_mid(const void *pbuf, const void *data, size_t len)
{
	struct pio_send *send = pio_current(pbuf);

	if (send)
		pio_add(send, data, len);
}

static void pio_end(const void *pbuf)
{
	struct pio_send *send = pio_current(pbuf);

	if (!send)
		return;
	pio_deliver(send);
	__this_cpu_dec(stacks->depth);
}

#define ARG(n) ftrace_regs_get_argument(regs, n)
#define PTR(n) ((const void *)ARG(n))

static void notrace pio_hook(unsigned long ip, unsigned long parent_ip,
			     struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	unsigned long flags;

	local_irq_save(flags);
	if (hfi1_ip_is(ip, HFI1_PIO_MID))
		pio_mid(PTR(0), PTR(1), ARG(2));
	else if (hfi1_ip_is(ip, HFI1_PIO_START))
		pio_start(PTR(0), ARG(1), PTR(2), ARG(3));
	else if (hfi1_ip_is(ip, HFI1_PIO_END))
		pio_end(PTR(0));
	else
		pio_whole(PTR(0), ARG(2), PTR(3), ARG(4));
	local_irq_restore(flags);
}

int hfi1_pio_attach(struct opasnc_reason *why)
{
	int err;

	stacks = alloc_percpu(struct pio_stack);
	if (!stacks)
		return -ENOMEM;
	err = hfi1_hook(&pio_ops, pio_hook, HFI1_PIO_COPY, HFI1_PIO_END, why);
	if (err)
		free_percpu(stacks);
	return err;
}

void hfi1_pio_detach(void)
{
	hfi1_unhook(&pio_ops);
	free_percpu(stacks);
}
