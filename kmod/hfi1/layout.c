// SPDX-License-Identifier: GPL-2.0
#include <linux/netlink.h>
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

#include "layout.h"

/* Far beyond the largest structure, hfi1_devdata with lock debugging. */
#define MAX_OFFSET SZ_1M

struct hfi1_layout hfi1_layout __read_mostly;

/* These have not moved in the kernel's driver or in the vendor's. */
static const struct hfi1_layout built_in = { {
	[OPASNC_OFF_PACKET_EBUF] = 0,
	[OPASNC_OFF_PACKET_RCD] = 24,
	[OPASNC_OFF_PACKET_RHF_ADDR] = 32,
	[OPASNC_OFF_PACKET_RSIZE] = 107,
	[OPASNC_OFF_RCD_DD] = 24,
	[OPASNC_OFF_SDE_DD] = 0,
	[OPASNC_OFF_PBUF_SC] = 0,
	[OPASNC_OFF_SC_DD] = 0,
	[OPASNC_OFF_USER... OPASNC_NR_OFFSETS - 1] = OPASNC_OFF_UNKNOWN,
} };

void hfi1_layout_reset(void)
{
	hfi1_layout = built_in;
}

const u32 *opasnc_driver_layout(void)
{
	return hfi1_layout.offset;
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
	if (!memcmp(offsets, hfi1_layout.offset, sizeof(hfi1_layout.offset)))
		return 0;
	if (in_use) {
		NL_SET_ERR_MSG(extack, "a capture is using another layout");
		return -EBUSY;
	}
	hfi1_layout_reset();
	memcpy(hfi1_layout.offset, offsets, sizeof(hfi1_layout.offset));
	return 0;
}

bool hfi1_layout_has_user(void)
{
	int i;

	for (i = OPASNC_OFF_USER; i < OPASNC_NR_OFFSETS; i++)
		if (hfi1_layout.offset[i] == OPASNC_OFF_UNKNOWN)
			return false;
	return true;
}

static bool is_ram(const void *address)
{
	unsigned int level;
	pte_t *pte;

	if (!is_vmalloc_addr(address))
		return virt_addr_valid(address);
	pte = lookup_address((unsigned long)address, &level);
	return pte && pte_present(*pte) &&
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

struct opasnc_adapter *hfi1_prove_adapter(const void *dd, const char *what)
{
	struct opasnc_adapter *adapter = opasnc_adapter_find(dd);

	if (!adapter && !is_ib_device(dd))
		hfi1_layout_failed(what);
	return adapter;
}
