// SPDX-License-Identifier: GPL-2.0
/*
 * Sends by DMA, rebuilt from the descriptors that the driver writes. A packet's
 * descriptors come back to back, under their engine's lock.
 *
 * With automatic header generation (AHG) the chip stores a header, and later
 * packets carry only updates to it. We keep a copy of each stored header.
 */
#include <linux/bitfield.h>
#include <linux/hash.h>

#include "chip.h"
#include "dma.h"
#include "layout.h"

#define DESC0_LAST BIT_ULL(62)
#define DESC0_LEN GENMASK_ULL(61, 48)
#define DESC0_ADDRESS GENMASK_ULL(47, 0)
#define DESC1_MODE GENMASK_ULL(15, 13)
#define DESC1_SLOT GENMASK_ULL(12, 8)
#define DESC1_HEADER_DWORDS GENMASK_ULL(7, 4)
#define DESC1_GENERATION GENMASK_ULL(3, 2)

#define UPDATE_ENABLE BIT(31)
#define UPDATE_SHIFT GENMASK(28, 24)
#define UPDATE_WIDTH GENMASK(23, 20)
#define UPDATE_DWORD GENMASK(19, 16)
#define UPDATE_VALUE GENMASK(15, 0)

#define PBC_HEADER_CRC GENMASK_ULL(27, 26)
#define HEADER_CRC_NONE 2

#define NOT_IN_RING "the SDMA tracepoint is not given what is in the ring"

/* The probes have the tracepoint's very types, or kCFI would trap the call. */
struct sdma_engine;

enum ahg_mode {
	AHG_NONE,
	AHG_STORE,
	AHG_UPDATE, /* each mode above this adds a descriptor of updates */
};

static void ahg_update(struct sdma_shadow *shadow, u32 update)
{
	__le32 *dword = &shadow->header[FIELD_GET(UPDATE_DWORD, update)];
	u32 width = FIELD_GET(UPDATE_WIDTH, update) ?: 16;
	u32 shift = FIELD_GET(UPDATE_SHIFT, update);
	u32 mask = (BIT(width) - 1) << shift;
	u32 value = FIELD_GET(UPDATE_VALUE, update) << shift;

	if (update & UPDATE_ENABLE)
		*dword = cpu_to_le32((le32_to_cpu(*dword) & ~mask) |
				     (value & mask));
}

static noinline void ahg_update_four(struct sdma_shadow *shadow, u64 desc0,
				     u64 desc1)
{
	ahg_update(shadow, lower_32_bits(desc0));
	ahg_update(shadow, upper_32_bits(desc0));
	ahg_update(shadow, lower_32_bits(desc1));
	ahg_update(shadow, upper_32_bits(desc1));
	if (!--shadow->updates)
		shadow->next = SDMA_DATA;
}

/* Updates apply to a copy: the stored header stays as it was. */
static noinline void ahg_begin(struct sdma_shadow *shadow, u64 desc1)
{
	u32 dwords = FIELD_GET(DESC1_HEADER_DWORDS, desc1) ?: 16;

	memcpy(shadow->header, shadow->slots[shadow->slot], AHG_HEADER_LEN);
	ahg_update(shadow, upper_32_bits(desc1));
	shadow->updates = shadow->mode - AHG_UPDATE;
	if (shadow->updates)
		shadow->next = SDMA_UPDATES;
	hfi1_send_add(&shadow->pieces, shadow->header, dwords * 4);
}

/* Whatever the filters say of this packet, they may want the next. */
static noinline void ahg_store(struct sdma_shadow *shadow)
{
	const struct hfi1_send *pieces = &shadow->pieces;
	const struct opasnc_packet all =
		hfi1_outbound(0, pieces->span, pieces->nr_spans);

	opasnc_packet_copy(&all, 0, shadow->slots[shadow->slot],
			   AHG_HEADER_LEN);
	if (pieces->cut && pieces->bytes < AHG_HEADER_LEN)
		shadow->stored &= ~BIT(shadow->slot);
	else
		shadow->stored |= BIT(shadow->slot);
}

/* How many bytes anyone wants of the packet that begins with @first. */
static u32 sdma_wanted_len(const struct opasnc_adapter *adapter,
			   struct opasnc_span first)
{
	const struct opasnc_tap *tap;
	u32 wanted = 0;
	__le64 pbc;

	if (unlikely(first.len < PBC_LEN))
		return U32_MAX;
	__builtin_memcpy(&pbc, first.data, PBC_LEN);
	first.data += PBC_LEN;
	first.len -= PBC_LEN;
	hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node)
		wanted = max(wanted,
			     opasnc_tap_wanted_len(tap, SNC_OUTBOUND,
						   le64_to_cpu(pbc), first));
	return PBC_LEN + wanted;
}

static noinline bool sdma_wants_more(const struct opasnc_adapter *adapter,
				     struct sdma_shadow *shadow)
{
	const struct hfi1_send *pieces = &shadow->pieces;

	if (!shadow->wanted)
		shadow->wanted = sdma_wanted_len(adapter, pieces->span[0]);
	return pieces->bytes < shadow->wanted ||
	       (shadow->mode == AHG_STORE && pieces->bytes < AHG_HEADER_LEN);
}

/*
 * Translating an address is dear, so stop where the captures' interest does.
 * With no IOMMU, asking that costs more than one page does.
 */
static __always_inline void sdma_add_page(const struct opasnc_adapter *adapter,
					  struct sdma_shadow *shadow, u64 dma,
					  u32 len)
{
	struct hfi1_send *pieces = &shadow->pieces;
	const void *data = NULL;

	if (!pieces->nr_spans || likely(READ_ONCE(adapter->whole_tap)) ||
	    (pieces->nr_spans == 1 && !adapter->chip->domain) ||
	    sdma_wants_more(adapter, shadow))
		data = hfi1_dma_to_virt(adapter->chip->domain, dma);
	if (likely(data))
		hfi1_send_add(pieces, data, len);
	else
		pieces->cut = true;
}

static noinline void sdma_add_pages(const struct opasnc_adapter *adapter,
				    struct sdma_shadow *shadow, u64 dma,
				    u32 left)
{
	while (left && !shadow->pieces.cut) {
		u32 len = min_t(u32, left, PAGE_SIZE - offset_in_page(dma));

		sdma_add_page(adapter, shadow, dma, len);
		dma += len;
		left -= len;
	}
}

static __always_inline void sdma_add_data(const struct opasnc_adapter *adapter,
					  struct sdma_shadow *shadow, u64 desc0)
{
	u64 dma = FIELD_GET(DESC0_ADDRESS, desc0);
	u32 len = FIELD_GET(DESC0_LEN, desc0);

	if (likely(len && offset_in_page(dma) + len <= PAGE_SIZE &&
		   !shadow->pieces.cut))
		sdma_add_page(adapter, shadow, dma, len);
	else
		sdma_add_pages(adapter, shadow, dma, len);
}

/* A header that crosses a page can leave the PBC in two pieces. */
static noinline u64 sdma_take_split_pbc(struct hfi1_send *pieces)
{
	struct opasnc_span *span = pieces->span;
	const struct opasnc_packet all =
		hfi1_outbound(0, span, pieces->nr_spans);
	u32 left = PBC_LEN;
	__le64 pbc;

	opasnc_packet_copy(&all, 0, (u8 *)&pbc, PBC_LEN);
	for (; left; span++) {
		u32 len = min(left, span->len);

		span->data += len;
		span->len -= len;
		left -= len;
	}
	return le64_to_cpu(pbc);
}

/* Take the PBC off the front of the pieces. */
static u64 sdma_take_pbc(struct hfi1_send *pieces)
{
	struct opasnc_span *first = pieces->span;
	__le64 pbc;

	pieces->bytes -= PBC_LEN;
	if (unlikely(first->len < PBC_LEN))
		return sdma_take_split_pbc(pieces);
	__builtin_memcpy(&pbc, first->data, PBC_LEN);
	first->data += PBC_LEN;
	first->len -= PBC_LEN;
	return le64_to_cpu(pbc);
}

/*
 * Only KDETH packets get a header CRC. A job's are put in the ring by its own
 * system call, even after a wait for room; the others are TID RDMA's.
 */
static u32 sdma_sender(u64 pbc)
{
	if (FIELD_GET(PBC_HEADER_CRC, pbc) == HEADER_CRC_NONE || !in_task() ||
	    current->flags & PF_KTHREAD)
		return 0;
	return task_tgid_nr(current);
}

/* False if the packet's header is unknown. */
static noinline bool ahg_finish(struct opasnc_adapter *adapter,
				struct sdma_shadow *shadow)
{
	if (shadow->mode == AHG_STORE) {
		opasnc_count_path(adapter, OPASNC_PATH_SDMA_AHG_STORE);
		ahg_store(shadow);
		return true;
	}
	opasnc_count_path(adapter, OPASNC_PATH_SDMA_AHG_UPDATE);
	return shadow->stored & BIT(shadow->slot);
}

static __always_inline void sdma_finish(struct opasnc_adapter *adapter,
					struct sdma_shadow *shadow)
{
	struct hfi1_send *pieces = &shadow->pieces;
	u64 pbc;

	if (likely(shadow->mode == AHG_NONE)) {
		opasnc_count_path(adapter, OPASNC_PATH_SDMA);
	} else if (!ahg_finish(adapter, shadow)) {
		opasnc_lose(adapter, SNC_OUTBOUND, OPASNC_LOST_NO_HEADER);
		return;
	}
	if (unlikely(pieces->bytes < PBC_LEN)) {
		opasnc_lose(adapter, SNC_OUTBOUND, OPASNC_LOST_UNREADABLE);
		return;
	}
	pbc = sdma_take_pbc(pieces);
	hfi1_send_deliver(adapter, pbc, pieces, sdma_sender(pbc));
}

static __always_inline void sdma_begin(const struct opasnc_adapter *adapter,
				       struct sdma_shadow *shadow, u64 desc0,
				       u64 desc1)
{
	if (unlikely(!READ_ONCE(hfi1_armed))) {
		shadow->next = SDMA_UNFOLLOWED;
		return;
	}
	shadow->next = SDMA_DATA;
	shadow->wanted = 0;
	shadow->mode = FIELD_GET(DESC1_MODE, desc1);
	shadow->slot = FIELD_GET(DESC1_SLOT, desc1);
	hfi1_send_begin(&shadow->pieces);
	if (unlikely(shadow->mode >= AHG_UPDATE))
		ahg_begin(shadow, desc1);
	else
		sdma_add_data(adapter, shadow, desc0);
}

/*
 * A descriptor of updates can look like a first one but never like a last one,
 * so packets are told apart by their ends.
 */
static __always_inline void sdma_descriptor(struct opasnc_adapter *adapter,
					    struct sdma_shadow *shadow,
					    u64 desc0, u64 desc1)
{
	if (shadow->next == SDMA_FIRST)
		sdma_begin(adapter, shadow, desc0, desc1);
	else if (likely(shadow->next == SDMA_DATA))
		sdma_add_data(adapter, shadow, desc0);
	else if (shadow->next == SDMA_UPDATES)
		ahg_update_four(shadow, desc0, desc1);
	if (!(desc0 & DESC0_LAST))
		return;
	if (likely(shadow->next != SDMA_UNFOLLOWED))
		sdma_finish(adapter, shadow);
	shadow->next = SDMA_FIRST;
}

static noinline struct sdma_shadow *sdma_new_shadow(struct opasnc_chip *chip)
{
	u32 number = atomic_inc_return(&chip->nr_shadows);

	if (number <= CHIP_ENGINES)
		return &chip->shadows[number - 1];
	hfi1_layout_failed("an adapter has more than 16 SDMA engines");
	return NULL;
}

/* Only the holder of an engine's lock touches that engine's slot. */
static noinline struct sdma_shadow *sdma_find_shadow(struct opasnc_chip *chip,
						     const void *sde)
{
	u32 at = hash_ptr(sde, ENGINE_HASH_BITS), tries;

	for (tries = 0; tries < ARRAY_SIZE(chip->engines); tries++, at++) {
		struct sdma_engine_slot *slot =
			&chip->engines[at % ARRAY_SIZE(chip->engines)];
		const void *owner = READ_ONCE(slot->sde);

		if (likely(owner == sde))
			return slot->shadow;
		if (!owner && !cmpxchg(&slot->sde, NULL, sde)) {
			slot->shadow = sdma_new_shadow(chip);
			return slot->shadow;
		}
	}
	return NULL;
}

/* The driver has just put these words in its ring, with a generation added. */
static bool sdma_is_in_ring(u64 desc0, u64 desc1, u16 index, const void *slot)
{
	__le64 words[2];

	return PAGE_ALIGNED(slot - index * sizeof(words)) &&
	       hfi1_read(words, slot, sizeof(words)) &&
	       le64_to_cpu(words[0]) == desc0 &&
	       !((le64_to_cpu(words[1]) ^ desc1) & ~DESC1_GENERATION);
}

/* May the tracepoint's arguments, and the engine's adapter, be trusted? */
static noinline bool sdma_prove(const void *sde, u64 desc0, u64 desc1,
				u16 index, const void *slot)
{
	const void *dd = hfi1_peek_device(sde, OPASNC_OFF_SDE_DD);
	const struct opasnc_adapter *adapter;

	adapter = hfi1_prove_adapter(dd, "sdma_engine.dd is no adapter");
	if (!adapter || !adapter->chip)
		return false;
	if (!sdma_is_in_ring(desc0, desc1, index, slot)) {
		hfi1_layout_failed(NOT_IN_RING);
		return false;
	}
	WRITE_ONCE(hfi1_layout.sdma_proved, true);
	return true;
}

static __always_inline void sdma_trace(const void *sde, u64 desc0, u64 desc1)
{
	struct opasnc_adapter *adapter =
		opasnc_adapter_find(hfi1_ptr(sde, SDE_DD));
	const struct sdma_engine_slot *slot;
	struct sdma_shadow *shadow;

	if (unlikely(!adapter || !adapter->chip))
		return;
	slot = &adapter->chip->engines[hash_ptr(sde, ENGINE_HASH_BITS)];
	shadow = likely(READ_ONCE(slot->sde) == sde) ?
			 slot->shadow :
			 sdma_find_shadow(adapter->chip, sde);
	if (likely(shadow))
		sdma_descriptor(adapter, shadow, desc0, desc1);
}

static noinline void notrace sdma_words_probe(void *data,
					      struct sdma_engine *sde,
					      u64 desc0, u64 desc1, u16 index,
					      void *slot)
{
	unsigned long flags;

	local_irq_save(flags);
	if (likely(READ_ONCE(hfi1_layout.sdma_proved)) ||
	    sdma_prove(sde, desc0, desc1, index, slot))
		sdma_trace(sde, desc0, desc1);
	local_irq_restore(flags);
}

/* The form of Cornelis' builds that also drive CN5000. */
static void sdma_pointer_probe(void *data, struct sdma_engine *sde, u64 *desc,
			       u16 index, void *slot)
{
	u64 words[2];

	if (likely(READ_ONCE(hfi1_layout.sdma_proved)))
		sdma_words_probe(data, sde, desc[0], desc[1], index, slot);
	else if (hfi1_read(words, desc, sizeof(words)))
		sdma_words_probe(data, sde, words[0], words[1], index, slot);
	else
		hfi1_layout_failed(NOT_IN_RING);
}

int hfi1_sdma_attach(struct opasnc_reason *why)
{
	struct opasnc_adapter *adapter;

	/* The chip has gone on storing headers while we were not looking. */
	hlist_for_each_entry(adapter, &opasnc_adapters, node) {
		struct opasnc_chip *chip = adapter->chip;

		if (!chip)
			continue;
		memset(chip->engines, 0, sizeof(chip->engines));
		memset(chip->shadows, 0, sizeof(chip->shadows));
		atomic_set(&chip->nr_shadows, 0);
	}
	return hfi1_hook_sdma(sdma_words_probe, sdma_pointer_probe, why);
}
