// SPDX-License-Identifier: GPL-2.0
/*
 * Where the driver keeps its contexts and their buffers moves with the kernel's
 * configuration and with the vendor. But it has told the chip where they are,
 * so offsets can be proved on the kernel's own contexts, which never go away.
 * Without a description we try each place until one passes that proof.
 */
#include <linux/log2.h>
#include <linux/sizes.h>

#include "context.h"
#include "dma.h"
#include "entry.h"
#include "layout.h"

/* The driver refuses to load with fewer. */
#define KERNEL_CONTEXTS 2

/* How far into hfi1_devdata and hfi1_ctxtdata to search. */
#define DEVICE_SEARCH SZ_64K
#define CONTEXT_SEARCH 512

#define OFFSET(member) hfi1_layout.offset[OPASNC_OFF_##member]

/* The end of the driver's ctxt_eager_bufs, as every known build has it. */
struct eager_buffers {
	const struct eager_buffer *table;
	u32 total_size;
	u32 size;
	u16 room;
	u16 allocations;
	u16 count;
	u16 threshold;
};

static const void *peek_context(const void *dd, u32 number)
{
	const void *const *table, *rcd;

	if (!hfi1_peek(&table, dd, DD_RCD) ||
	    !hfi1_read(&rcd, &table[number], sizeof(rcd)))
		return NULL;
	return rcd;
}

const void *hfi1_user_context(const struct opasnc_adapter *adapter, u32 number)
{
	if (!hfi1_chip_has_job(adapter->chip, number))
		return NULL;
	return peek_context(adapter->ibdev, number);
}

int hfi1_context_number(const void *rcd)
{
	const void *dd = hfi1_ptr(rcd, RCD_DD);
	int number;

	for (number = 0; number < CHIP_CONTEXTS; number++)
		if (peek_context(dd, number) == rcd)
			return number;
	return -ENOENT;
}

/* Do @data and @dma name the same page, at both ends of @len bytes? */
static bool is_same_memory(const struct opasnc_chip *chip, const u8 *data,
			   u64 dma, u32 len)
{
	return len && PAGE_ALIGNED(data) &&
	       hfi1_is_at(data, hfi1_dma_to_virt(chip->domain, dma)) &&
	       hfi1_is_at(data + len - 1,
			  hfi1_dma_to_virt(chip->domain, dma + len - 1));
}

static bool queue_fits(const struct opasnc_adapter *adapter, u32 number)
{
	const void *rcd = peek_context(adapter->ibdev, number);
	struct chip_queue set;
	const u8 *entries;

	if (hfi1_peek_device(rcd, OPASNC_OFF_RCD_DD) != adapter->ibdev ||
	    !hfi1_peek(&entries, rcd, RCD_HDRQ))
		return false;
	set = hfi1_chip_queue(adapter->chip, number);
	return hfi1_entry_len_is_valid(set.entry_len) &&
	       is_same_memory(adapter->chip, entries, set.dma,
			      set.nr_entries * set.entry_len);
}

static bool buffers_fit(const struct opasnc_adapter *adapter, u32 number)
{
	const struct chip_queue set = hfi1_chip_queue(adapter->chip, number);
	const void *rcd = peek_context(adapter->ibdev, number);
	const struct eager_buffer *table;
	struct eager_buffer buffer;
	u16 count;
	u32 size;

	if (!hfi1_peek(&table, rcd, RCD_EGR_TIDS) ||
	    !hfi1_peek(&count, rcd, RCD_EGR_ALLOCED) || !set.nr_buffers ||
	    round_down(count, 8) != set.nr_buffers ||
	    !hfi1_peek(&size, rcd, RCD_EGR_TID_SIZE) || size < PAGE_SIZE ||
	    !is_power_of_2(size) ||
	    (set.buffer_size && size != set.buffer_size))
		return false;
	while (count--)
		if (!hfi1_read(&buffer, &table[count], sizeof(buffer)) ||
		    !is_same_memory(adapter->chip, buffer.data, buffer.dma,
				    size))
			return false;
	return true;
}

static bool all_fit(const struct opasnc_adapter *adapter,
		    bool (*fits)(const struct opasnc_adapter *, u32))
{
	u32 number;

	for (number = 0; number < KERNEL_CONTEXTS; number++)
		if (!fits(adapter, number))
			return false;
	return true;
}

static void search_table(const struct opasnc_adapter *adapter)
{
	OFFSET(RCD_HDRQ) = 0;
	OFFSET(DD_RCD) = 0;
	while (OFFSET(DD_RCD) < DEVICE_SEARCH && !all_fit(adapter, queue_fits))
		OFFSET(DD_RCD) += sizeof(void *);
}

/* The counts beside ours are often equal to it, so check the whole shape. */
static bool is_eager_buffers(const void *address)
{
	struct eager_buffers all;

	return hfi1_read(&all, address, sizeof(all)) && all.count > 1 &&
	       all.total_size == (u64)all.count * all.size &&
	       all.allocations <= all.count && all.count <= all.room &&
	       all.threshold == rounddown_pow_of_two(all.count / 2);
}

static bool search_buffers(const struct opasnc_adapter *adapter)
{
	const void *rcd = peek_context(adapter->ibdev, 0);
	u32 at;

	for (at = 0; at < CONTEXT_SEARCH; at += sizeof(void *)) {
		OFFSET(RCD_EGR_TIDS) = at;
		OFFSET(RCD_EGR_TID_SIZE) =
			at + offsetof(struct eager_buffers, size);
		OFFSET(RCD_EGR_ALLOCED) =
			at + offsetof(struct eager_buffers, count);
		if (is_eager_buffers(rcd + at) && all_fit(adapter, buffers_fit))
			return true;
	}
	return false;
}

static bool is_described(void)
{
	const u32 *given = hfi1_layout.given;

	return given[OPASNC_OFF_DD_RCD] != OPASNC_OFF_UNKNOWN &&
	       given[OPASNC_OFF_RCD_HDRQ] != OPASNC_OFF_UNKNOWN &&
	       given[OPASNC_OFF_RCD_EGR_TIDS] != OPASNC_OFF_UNKNOWN &&
	       given[OPASNC_OFF_RCD_EGR_TID_SIZE] != OPASNC_OFF_UNKNOWN &&
	       given[OPASNC_OFF_RCD_EGR_ALLOCED] != OPASNC_OFF_UNKNOWN;
}

/* Nothing reads through the offsets until they are proved, so they may vary. */
static const char *unproved_member(const struct opasnc_adapter *adapter)
{
	bool search = !hfi1_layout.contexts_proved && !is_described();

	if (search)
		search_table(adapter);
	if (!all_fit(adapter, queue_fits))
		return "header queues";
	if (search ? !search_buffers(adapter) : !all_fit(adapter, buffers_fit))
		return "eager buffers";
	hfi1_layout.contexts_proved = true;
	return NULL;
}

void opasnc_driver_find_contexts(void)
{
	const struct opasnc_adapter *adapter;

	hlist_for_each_entry(adapter, &opasnc_adapters, node)
		if (adapter->chip && !hfi1_layout.contexts_proved)
			unproved_member(adapter);
}

int hfi1_contexts_check(const struct opasnc_adapter *adapter,
			struct opasnc_reason *why)
{
	/* Every context's queue has the sizes of this one. */
	const struct chip_queue set = hfi1_chip_queue(adapter->chip, 0);
	const char *member = unproved_member(adapter);

	if (member && !is_described())
		return opasnc_refuse(
			why, -ENODATA,
			"this hfi1 keeps its %s in an unknown way, and its layout was not supplied",
			member);
	if (member) {
		WRITE_ONCE(hfi1_layout.disproved, true);
		return opasnc_refuse(
			why, -EINVAL,
			"the layout does not lead to the %s that the chip has",
			member);
	}
	if (!(set.nr_entries % RHF_SEQUENCES))
		return opasnc_refuse(
			why, -EOPNOTSUPP,
			"user queues cannot be followed while hfi1's rcvhdrcnt is a multiple of 13; change it, or leave them out");
	return 0;
}
