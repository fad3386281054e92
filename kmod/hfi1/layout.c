// SPDX-License-Identifier: GPL-2.0
#include <linux/netlink.h>
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

#include "layout.h"

/* Far beyond the largest structure, hfi1_devdata with lock debugging. */
#define MAX_OFFSET SZ_1M

struct hfi1_layout hfi1_layout __read_mostly;

/* These have not moved in the kernel's driver or in the vendor's. */
static const u32 built_in[OPASNC_NR_OFFSETS] = {
	[OPASNC_OFF_PACKET_EBUF] = 0,
	[OPASNC_OFF_PACKET_RCD] = 24,
	[OPASNC_OFF_PACKET_RHF_ADDR] = 32,
	[OPASNC_OFF_PACKET_RSIZE] = 107,
	[OPASNC_OFF_RCD_DD] = 24,
	[OPASNC_OFF_SDE_DD] = 0,
	[OPASNC_OFF_PBUF_SC] = 0,
	[OPASNC_OFF_SC_DD] = 0,
	[OPASNC_OFF_USER... OPASNC_NR_OFFSETS - 1] = OPASNC_OFF_UNKNOWN,
};

static void layout_begin(const u32 *offsets)
{
	memset(&hfi1_layout, 0, sizeof(hfi1_layout));
	memcpy(hfi1_layout.offset, offsets, sizeof(hfi1_layout.offset));
	memcpy(hfi1_layout.given, offsets, sizeof(hfi1_layout.given));
}

void hfi1_layout_reset(void)
{
	layout_begin(built_in);
}

const u32 *opasnc_driver_layout(void)
{
	return hfi1_layout.given;
}

int hfi1_layout_set(const u32 *offsets, bool in_use,
		    struct netlink_ext_ack *extack)
{
	int i;

	for (i = 0; i < OPASNC_NR_OFFSETS; i++) {
		if (offsets[i] < MAX_OFFSET ||
		    (i >= OPASNC_OFF_USER && offsets[i] == OPASNC_OFF_UNKNOWN))
			continue;
		NL_SET_ERR_MSG(extack, "an offset in the layout is too large");
		return -ERANGE;
	}
	if (!memcmp(offsets, hfi1_layout.given, sizeof(hfi1_layout.given)))
		return 0;
	if (in_use) {
		NL_SET_ERR_MSG(extack, "a capture is using another layout");
		return -EBUSY;
	}
	layout_begin(offsets);
	return 0;
}

static bool is_ram(const void *address)
{
	unsigned int level;
	pte_t *pte;

	if (!is_vmalloc_addr(address))
		return virt_addr_valid(address);
	pte = lookup_address((unsigned long)address, &level);
	/* Registers can have a valid frame number, but are never cached. */
	return pte && pte_present(*pte) &&
	       !(pte_flags(*pte) & (_PAGE_PCD | _PAGE_PWT)) &&
	       pfn_valid(PHYS_PFN(slow_virt_to_phys((void *)address)));
}

/*
 * A wrong offset can yield a pointer to the chip's registers, of which the
 * driver keeps many, and reading some of those changes them.
 */
bool hfi1_read(void *to, const void *from, size_t len)
{
	return is_ram(from) && !copy_from_kernel_nofault(to, from, len);
}

bool hfi1_is_at(const void *address, const void *direct)
{
	u8 byte;

	return direct && hfi1_read(&byte, address, 1) &&
	       slow_virt_to_phys((void *)address) == __pa(direct);
}

/* Hooks also run for an adapter that is still coming, or already going. */
static bool is_ib_device(const struct ib_device *ibdev)
{
	const struct opasnc_adapter *known;
	const void *class;

	if (!hfi1_read(&class, &ibdev->dev.class, sizeof(class)))
		return false;
	hlist_for_each_entry_rcu_notrace(known, &opasnc_adapters, node)
		if (class == known->ibdev->dev.class)
			return true;
	return false;
}

bool hfi1_is_first(const void *base, enum opasnc_offset member,
		   bool (*fits)(const void *word, u32 arg), u32 arg)
{
	const void *word;
	u32 at;

	for (at = 0; at < hfi1_layout.offset[member]; at += sizeof(word))
		if (!hfi1_read(&word, base + at, sizeof(word)) ||
		    fits(word, arg))
			return false;
	return true;
}

bool hfi1_has_device(const void *base, u32 offset)
{
	const void *dd;

	return hfi1_read(&dd, base + offset, sizeof(dd)) && is_ib_device(dd);
}

static bool may_be_device(const void *word, u32 unused)
{
	return is_ib_device(word);
}

const void *hfi1_peek_device(const void *base, enum opasnc_offset member)
{
	const void *dd;

	if (!hfi1_read(&dd, base + hfi1_layout.offset[member], sizeof(dd)) ||
	    !is_ib_device(dd) || !hfi1_is_first(base, member, may_be_device, 0))
		return NULL;
	return dd;
}

struct opasnc_adapter *hfi1_prove_adapter(const void *dd, const char *what)
{
	struct opasnc_adapter *adapter = opasnc_adapter_find(dd);

	if (!adapter && !is_ib_device(dd))
		hfi1_layout_failed(what);
	return adapter;
}
