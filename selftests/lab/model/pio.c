// SPDX-License-Identifier: GPL-2.0
/*
 * Programmed I/O. A send context is a ring of blocks, which processors may
 * fill in any order. Packets leave in ring order, once they are whole.
 */
#include "model.h"

#define CREDIT_BITS 11
#define RETURNED_BY_FORCE BIT_ULL(15)

static void return_credits(struct adapter *a, u32 n, u64 cause, bool interrupt)
{
	u64 address = KERNEL_CSR(a, n, SEND_CTXT_CREDIT_RETURN_ADDR);
	u64 freed = extract32(a->chip->send[n].freed, 0, CREDIT_BITS);

	KERNEL_CSR(a, n, SEND_CTXT_CREDIT_STATUS) =
		freed << SEND_CTXT_CREDIT_STATUS_CURRENT_FREE_COUNTER_SHIFT |
		freed;
	if (address)
		stq_le_pci_dma(&a->pci, address + 8 * (n % 8), freed | cause,
			       MEMTXATTRS_UNSPECIFIED);
	if (interrupt || KERNEL_CSR(a, n, SEND_CTXT_CREDIT_CTRL) &
				 SEND_CTXT_CREDIT_CTRL_CREDIT_INTR_SMASK)
		irq_raise(a, IRQ_CREDIT + n);
}

/* The driver limits the opcodes of user contexts only. */
static const char *path(const struct adapter *a, u32 n)
{
	return KERNEL_CSR(a, n, SEND_CTXT_CHECK_OPCODE) ? "user-pio" : "pio";
}

static bool send_next(struct adapter *a, u32 n, u32 depth)
{
	struct send_context *c = &a->chip->send[n];
	u64 pbc = ldq_le_p(c->ring + c->head * BLOCK);
	u32 blocks = MAX(DIV_ROUND_UP(PBC_DWORDS(pbc) * 4, BLOCK), 1);
	u8 buffer[SEND_MAX];

	/* From the end, which is usually what is missing. */
	for (u32 i = blocks; i--;)
		if (c->filled[(c->head + i) % depth] < BLOCK)
			return false;

	for (u32 i = 0; i < blocks; i++) {
		memcpy(buffer + i * BLOCK, c->ring + c->head * BLOCK, BLOCK);
		c->filled[c->head] = 0;
		c->head = (c->head + 1) % depth;
	}
	c->freed += blocks;
	if (a->chip->interrupted == n + 1)
		a->chip->interrupted = 0;
	cable_send(a, buffer, path(a, n), n);
	return_credits(a, n, 0, pbc & PBC_INTERRUPT);
	return true;
}

/* The start-of-packet alias of a buffer is taken for the buffer itself. */
void pio_write(struct adapter *a, u32 offset, u64 value, u32 size)
{
	u32 n = extract32(offset, 16, 8), at = offset % PIO_WINDOW;
	struct send_context *c;
	u32 depth;
	u64 ctrl;

	if (n >= CONTEXTS)
		return;
	c = &a->chip->send[n];
	ctrl = KERNEL_CSR(a, n, SEND_CTXT_CTRL);
	depth = MIN(FIELD_OF(ctrl, SEND_CTXT_CTRL_CTXT_DEPTH),
		    PIO_WINDOW / BLOCK);
	if (!(ctrl & SEND_CTXT_CTRL_CTXT_ENABLE_SMASK) || at / BLOCK >= depth)
		return;

	stn_le_p(c->ring + at, size, value);
	c->filled[at / BLOCK] += size;
	if (c->filled[at / BLOCK] < BLOCK)
		return;
	while (send_next(a, n, depth))
		;

	if (a->held.head && c->filled[c->head] && !a->chip->interrupted) {
		a->chip->interrupted = n + 1;
		cable_release(a);
	}
}

static void init_context(struct adapter *a, u32 unused, u64 value, u64 old)
{
	u32 chosen = FIELD_OF(value, SEND_PIO_INIT_CTXT_PIO_CTXT_NUM);
	bool all = value & SEND_PIO_INIT_CTXT_PIO_ALL_CTXT_INIT_SMASK;

	for (u32 n = 0; n < CONTEXTS; n++) {
		if (!all && n != chosen)
			continue;
		memset(&a->chip->send[n], 0,
		       offsetof(struct send_context, ring));
		KERNEL_CSR(a, n, SEND_CTXT_CREDIT_STATUS) = 0;
	}
}

static void force_credits(struct adapter *a, u32 n, u64 value, u64 old)
{
	if (value & SEND_CTXT_CREDIT_FORCE_FORCE_RETURN_SMASK)
		return_credits(a, n, RETURNED_BY_FORCE, false);
}

const struct trigger pio_triggers[] = {
	{ SEND_CTXT_CREDIT_FORCE, KERNEL_STRIDE, CONTEXTS, force_credits },
	{ SEND_PIO_INIT_CTXT, 8, 1, init_context },
	{}
};
