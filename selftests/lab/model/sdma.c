// SPDX-License-Identifier: GPL-2.0
/* The send DMA engines, with automatic header generation (AHG). */
#include "model.h"

#define DESCRIPTOR_LAST BIT_ULL(62)
#define UPDATE_ENABLE BIT(31)

enum ahg_mode { AHG_NONE, AHG_STORE, AHG_APPLY };

struct descriptor {
	u64 word[2];
};

/* One packet on its way out of an engine's ring. */
struct gather {
	struct adapter *a;
	u32 engine;
	u32 len;
	u8 buffer[SEND_MAX];
};

static bool stalled;

static u32 ring_size(const struct adapter *a, u32 n)
{
	return extract64(KERNEL_CSR(a, n, SEND_DMA_LEN_GEN), 0, 16);
}

static bool has_work(const struct adapter *a, u32 n)
{
	u64 tail = KERNEL_CSR(a, n, SEND_DMA_TAIL);

	return tail < ring_size(a, n) &&
	       tail != KERNEL_CSR(a, n, SEND_DMA_HEAD);
}

static struct descriptor fetch(const struct gather *g)
{
	u64 base = KERNEL_CSR(g->a, g->engine, SEND_DMA_BASE_ADDR);
	u64 *head = &KERNEL_CSR(g->a, g->engine, SEND_DMA_HEAD);
	struct descriptor d;

	pci_dma_read(&g->a->pci, base + *head * sizeof(d), &d, sizeof(d));
	le64_to_cpus(&d.word[0]);
	le64_to_cpus(&d.word[1]);
	*head = (*head + 1) % ring_size(g->a, g->engine);
	return d;
}

static void append(struct gather *g, struct descriptor d)
{
	u32 len = MIN(extract64(d.word[0], 48, 14), SEND_MAX - g->len);

	pci_dma_read(&g->a->pci, extract64(d.word[0], 0, 48),
		     g->buffer + g->len, len);
	g->len += len;
}

static void apply_update(struct gather *g, u32 update)
{
	u8 *dword = g->buffer + 4 * extract32(update, 16, 4);
	u32 width = extract32(update, 20, 4) ?: 16;
	u32 start = extract32(update, 24, 5);

	if (update & UPDATE_ENABLE)
		stl_le_p(dword, deposit32(ldl_le_p(dword), start,
					  MIN(width, 32 - start), update));
}

/* The mode says how many descriptors of four more updates follow. */
static void generate_header(struct gather *g, const u8 *slot, u64 word,
			    u32 mode)
{
	memcpy(g->buffer, slot, BLOCK);
	g->len = 4 * (extract64(word, 4, 4) ?: 16);
	apply_update(g, word >> 32);

	for (; mode > AHG_APPLY && has_work(g->a, g->engine); mode--) {
		struct descriptor d = fetch(g);

		for (u32 i = 0; i < 4; i++)
			apply_update(g, d.word[i / 2] >> (i % 2 * 32));
	}
}

static void send_packet(struct adapter *a, u32 n)
{
	struct gather g = { .a = a, .engine = n };
	struct descriptor d = fetch(&g);
	u8 *slot = a->chip->ahg[n][extract64(d.word[1], 8, 5)];
	u32 mode = extract64(d.word[1], 13, 3);

	if (mode >= AHG_APPLY)
		generate_header(&g, slot, d.word[1], mode);
	else
		append(&g, d);
	while (!(d.word[0] & DESCRIPTOR_LAST) && has_work(a, n)) {
		d = fetch(&g);
		append(&g, d);
	}

	if (mode == AHG_STORE)
		memcpy(slot, g.buffer, BLOCK);
	cable_send(a, g.buffer, mode >= AHG_APPLY ? "sdma-ahg" : "sdma", n);
}

static void report_idle(struct adapter *a, u32 n)
{
	if (!stalled && KERNEL_CSR(a, n, SEND_DMA_CTRL) &
				SEND_DMA_CTRL_SDMA_INT_ENABLE_SMASK)
		irq_raise(a, IRQ_SDMA_IDLE + n);
}

/* Stalled engines send but report no progress, so the driver's rings fill. */
void sdma_stall(bool stall)
{
	stalled = stall;
	for (u32 unit = 0; unit < ADAPTERS; unit++)
		for (u32 n = 0; n < ENGINES; n++)
			report_idle(adapters[unit], n);
}

static void run_engine(struct adapter *a, u32 n, u64 value, u64 old)
{
	u64 ctrl = KERNEL_CSR(a, n, SEND_DMA_CTRL);

	if (!(ctrl & SEND_DMA_CTRL_SDMA_ENABLE_SMASK) || !has_work(a, n))
		return;
	while (has_work(a, n))
		send_packet(a, n);

	stq_le_pci_dma(&a->pci, KERNEL_CSR(a, n, SEND_DMA_HEAD_ADDR),
		       KERNEL_CSR(a, n, SEND_DMA_HEAD), MEMTXATTRS_UNSPECIFIED);
	report_idle(a, n);
}

static void empty_ring(struct adapter *a, u32 n)
{
	KERNEL_CSR(a, n, SEND_DMA_HEAD) = 0;
	KERNEL_CSR(a, n, SEND_DMA_TAIL) = 0;
}

void sdma_freeze(struct adapter *a)
{
	for (u32 n = 0; n < ENGINES; n++)
		empty_ring(a, n);
}

static void halt(struct adapter *a, u32 n)
{
	KERNEL_CSR(a, n, SEND_DMA_STATUS) = SEND_DMA_STATUS_ENG_HALTED_SMASK;
	KERNEL_CSR(a, n, SEND_DMA_ENG_ERR_STATUS) |=
		SEND_DMA_ENG_ERR_STATUS_SDMA_HALT_ERR_SMASK;
	irq_raise(a, IRQ_SDMA_ERROR + n);

	/* Starting the engines, with a halt, is the probe's last step. */
	link_registered(a);
}

static void control_engine(struct adapter *a, u32 n, u64 value, u64 old)
{
	if (value & ~old & SEND_DMA_CTRL_SDMA_HALT_SMASK)
		halt(a, n);
	if (value & SEND_DMA_CTRL_SDMA_CLEANUP_SMASK) {
		KERNEL_CSR(a, n, SEND_DMA_STATUS) =
			SEND_DMA_STATUS_ENG_CLEANED_UP_SMASK;
		empty_ring(a, n);
	}
	run_engine(a, n, 0, 0);
}

static void clear_errors(struct adapter *a, u32 n, u64 value, u64 old)
{
	KERNEL_CSR(a, n, SEND_DMA_ENG_ERR_STATUS) &= ~value;
}

const struct trigger sdma_triggers[] = {
	{ SEND_DMA_TAIL, KERNEL_STRIDE, ENGINES, run_engine },
	{ SEND_DMA_CTRL, KERNEL_STRIDE, ENGINES, control_engine },
	{ SEND_DMA_ENG_ERR_CLEAR, KERNEL_STRIDE, ENGINES, clear_errors },
	{}
};
