// SPDX-License-Identifier: GPL-2.0
/* BAR 0 and interrupts. A register without a trigger is plain storage. */
#include "model.h"

#include "hw/pci/msix.h"

#define FROZEN                                                      \
	(CCE_STATUS_SDMA_FROZE_SMASK | CCE_STATUS_RXE_FROZE_SMASK | \
	 CCE_STATUS_TXE_FROZE_SMASK | CCE_STATUS_TXE_PIO_FROZE_SMASK)
#define SBUS_READ_COMPLETE (4 << ASIC_STS_SBUS_RESULT_RESULT_CODE_SHIFT)
#define QSFP_ABSENT 0x1f

/* Stepping B0, and an RTL simulation: the driver leaves the SerDes alone. */
#define REVISION 0x03000710
#define IMPLEMENTATION 1

/* A source sends its message when it becomes both set and unmasked. */
static void irq_notify(struct adapter *a, u32 word, u64 sources)
{
	for (; sources; sources &= sources - 1) {
		u32 source = word * 64 + ctz64(sources);
		u64 map = CSR(a, CCE_INT_MAP + source);

		msix_notify(&a->pci, extract64(map, source % 8 * 8, 8));
	}
}

static void irq_set(struct adapter *a, u32 word, u64 sources, u64 old)
{
	u64 *status = &CSR(a, CCE_INT_STATUS + 8 * word);

	sources &= ~*status;
	*status |= sources;
	irq_notify(a, word, sources & CSR(a, CCE_INT_MASK + 8 * word));
}

static void irq_clear(struct adapter *a, u32 word, u64 sources, u64 old)
{
	CSR(a, CCE_INT_STATUS + 8 * word) &= ~sources;
}

static void irq_unmask(struct adapter *a, u32 word, u64 mask, u64 old)
{
	irq_notify(a, word, mask & ~old & CSR(a, CCE_INT_STATUS + 8 * word));
}

void irq_raise(struct adapter *a, u32 source)
{
	irq_set(a, source / 64, BIT_ULL(source % 64), 0);
}

bool irq_enabled(const struct adapter *a, u32 source)
{
	return CSR(a, CCE_INT_MASK + source / 64 * 8) & BIT_ULL(source % 64);
}

static void freeze(struct adapter *a, u32 n, u64 value, u64 old)
{
	if (value & CCE_CTRL_SPC_FREEZE_SMASK) {
		CSR(a, CCE_STATUS) = FROZEN;
		sdma_freeze(a);
	}
	if (value & CCE_CTRL_SPC_UNFREEZE_SMASK)
		CSR(a, CCE_STATUS) = 0;
}

static void finish_credit_reset(struct adapter *a, u32 n, u64 value, u64 old)
{
	CSR(a, SEND_CTRL) &= ~SEND_CTRL_CM_RESET_SMASK;
}

static void sbus_execute(struct adapter *a, u32 n, u64 value, u64 old)
{
	u64 result = SBUS_READ_COMPLETE;

	if (value & ASIC_CFG_SBUS_EXECUTE_EXECUTE_SMASK)
		result |= ASIC_STS_SBUS_RESULT_DONE_SMASK |
			  ASIC_STS_SBUS_RESULT_RCV_DATA_VALID_SMASK;
	CSR(a, ASIC_STS_SBUS_RESULT) = result;
}

static const struct trigger core_triggers[] = {
	{ CCE_INT_CLEAR, 8, CCE_NUM_INT_CSRS, irq_clear },
	{ CCE_INT_FORCE, 8, CCE_NUM_INT_CSRS, irq_set },
	{ CCE_INT_MASK, 8, CCE_NUM_INT_CSRS, irq_unmask },
	{ CCE_CTRL, 8, 1, freeze },
	{ SEND_CTRL, 8, 1, finish_credit_reset },
	{ ASIC_CFG_SBUS_EXECUTE, 8, 1, sbus_execute },
	{}
};

static const struct trigger *const triggers[] = {
	core_triggers, receive_triggers, sdma_triggers,
	pio_triggers,  link_triggers,	 counter_triggers,
};

static bool fire(struct adapter *a, const struct trigger *t, u32 offset,
		 u64 old)
{
	for (; t->written; t++) {
		u32 distance = offset - t->offset;

		if (distance >= t->stride * t->count || distance % t->stride)
			continue;
		t->written(a, distance / t->stride, CSR(a, offset), old);
		return true;
	}
	return false;
}

static void registers_write(void *opaque, hwaddr address, u64 value,
			    unsigned int size)
{
	u32 offset = ROUND_DOWN(address, 8);
	struct adapter *a = opaque;
	u64 old;

	if (address >= PIO_BASE) {
		pio_write(a, address - PIO_BASE, value, size);
		return;
	}

	old = CSR(a, offset);
	CSR(a, offset) = deposit64(old, address % 8 * 8, size * 8, value);
	for (u32 i = 0; i < ARRAY_SIZE(triggers); i++)
		if (fire(a, triggers[i], offset, old))
			return;
	expected_flow_written(a, offset);
}

static u64 registers_read(void *opaque, hwaddr address, unsigned int size)
{
	struct adapter *a = opaque;
	u64 value;

	if (address >= PIO_BASE)
		return 0;

	value = extract64(CSR(a, address), address % 8 * 8, size * 8);
	/* The driver clears the flag first, and then reads the messages. */
	if (address == DC_DC8051_DBG_ERR_INFO_SET_BY_8051)
		CSR(a, address) = 0;
	return value;
}

const MemoryRegionOps registers_ops = {
	.read = registers_read,
	.write = registers_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8 },
	.impl = { .min_access_size = 1, .max_access_size = 8 },
};

void registers_reset(struct adapter *a)
{
	CSR(a, CCE_REVISION) = REVISION;
	CSR(a, CCE_REVISION2) = IMPLEMENTATION << CCE_REVISION2_IMPL_CODE_SHIFT;
	CSR(a, RCV_CONTEXTS) = CONTEXTS;
	CSR(a, RCV_ARRAY_CNT) = RCV_ARRAY_ENTRIES;
	CSR(a, RCV_STATUS) = RCV_STATUS_RX_RBUF_INIT_DONE_SMASK;
	CSR(a, SEND_CONTEXTS) = CONTEXTS;
	CSR(a, SEND_DMA_ENGINES) = ENGINES;
	CSR(a, SEND_PIO_MEM_SIZE) = 1 * MiB;
	CSR(a, SEND_DMA_MEM_SIZE) = 392 * KiB;
	CSR(a, ASIC_QSFP1_IN) = QSFP_ABSENT;
	CSR(a, ASIC_QSFP2_IN) = QSFP_ABSENT;
	CSR(a, ASIC_STS_SBUS_RESULT) = SBUS_READ_COMPLETE;
}
