// SPDX-License-Identifier: GPL-2.0
/* See dma.h. */
#include <linux/memory_hotplug.h>
#include <linux/sizes.h>

#include "compat.h"
#include "dma.h"

/*
 * A hole's page is reserved, but so are the kernel's image and KFENCE's pool,
 * from which any allocation may come. Above 1 MiB only RAM is mapped.
 */
bool hfi1_reserved_is_ram(phys_addr_t phys)
{
	struct page *page = pfn_to_online_page(PHYS_PFN(phys));
	u8 byte;

	return page && phys >= SZ_1M &&
	       !copy_from_kernel_nofault(&byte, page_address(page), 1);
}
