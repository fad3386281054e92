/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_HFI1_CHIP_H
#define OPASNC_HFI1_CHIP_H

#include "send.h"

#define CHIP_CONTEXTS 160
#define CHIP_ENGINES 16
#define ENGINE_HASH_BITS 6
#define AHG_SLOTS 32
#define AHG_HEADER_LEN 64

enum sdma_next {
	SDMA_FIRST,
	SDMA_DATA,
	SDMA_UPDATES,
	SDMA_UNFOLLOWED, /* of a packet that began before the hooks were armed */
};

/**
 * struct sdma_shadow - what we know of one SDMA engine
 * @next: what its next descriptor is
 * @mode: the AHG mode of the packet in hand
 * @slot: its AHG slot
 * @updates: descriptors of updates that are still to come
 * @wanted: bytes of it that the captures want; 0 until that is asked
 * @stored: a bit for each of @slots that we saw filled
 * @header: the packet's header, PBC first, where the chip builds it
 * @slots: the chip's stored headers
 * @pieces: the packet's pieces, PBC first
 *
 * The driver holds the engine's lock whenever we touch this.
 */
struct sdma_shadow {
	enum sdma_next next;
	u8 mode;
	u8 slot;
	u8 updates;
	u32 wanted;
	u32 stored;
	__le32 header[AHG_HEADER_LEN / 4];
	u8 slots[AHG_SLOTS][AHG_HEADER_LEN];
	struct hfi1_send pieces;
} ____cacheline_aligned;

struct sdma_engine_slot {
	const void *sde;
	struct sdma_shadow *shadow;
};

/**
 * struct opasnc_chip - our state for an adapter that can be tapped
 * @domain: the IOMMU domain that translates its DMA addresses, or NULL
 * @contexts: its receive contexts' registers, which we only read
 * @engines: a hash table, from the driver's structure to one of @shadows
 * @nr_shadows: how many of those are in use
 * @shadows: one for each engine
 */
struct opasnc_chip {
	struct iommu_domain *domain;
	void __iomem *contexts;
	struct sdma_engine_slot engines[1 << ENGINE_HASH_BITS];
	atomic_t nr_shadows;
	struct sdma_shadow shadows[CHIP_ENGINES];
};

/**
 * struct chip_queue - what the driver has told the chip of a receive context
 * @dma: where its header queue is, once it has been enabled
 * @nr_entries: that queue's length
 * @entry_len: bytes in an entry
 * @nr_buffers: its eager buffers, rounded down to a multiple of 8
 * @buffer_size: bytes in each; 0 if each takes one packet
 */
struct chip_queue {
	u64 dma;
	u32 nr_entries;
	u32 entry_len;
	u32 nr_buffers;
	u32 buffer_size;
};

struct chip_queue hfi1_chip_queue(const struct opasnc_chip *chip, u32 context);

/* True from when a job's context has its buffers until the job closes it. */
bool hfi1_chip_has_job(const struct opasnc_chip *chip, u32 context);

#endif /* OPASNC_HFI1_CHIP_H */
