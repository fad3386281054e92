/* SPDX-License-Identifier: GPL-2.0 */
/* Memory as the chip sees it. This is inline, since SDMA needs it for each page. */
#ifndef OPASNC_HFI1_DMA_H
#define OPASNC_HFI1_DMA_H

#include <linux/io.h>
#include <linux/iommu.h>
#include <linux/mem_encrypt.h>
#include <linux/mm.h>

bool hfi1_reserved_is_ram(phys_addr_t phys);

/* A GPU's memory has no page, or a device's. */
static __always_inline bool hfi1_is_ram(phys_addr_t phys)
{
	struct page *page = pfn_to_page(PHYS_PFN(phys));

	if (unlikely(!pfn_valid(PHYS_PFN(phys)) || is_zone_device_page(page)))
		return false;
	return likely(!PageReserved(page)) || hfi1_reserved_is_ram(phys);
}

/* The byte that the chip reads at @dma, good to its page's end. NULL: no RAM. */
static __always_inline const void *hfi1_dma_to_virt(struct iommu_domain *domain,
						    u64 dma)
{
	phys_addr_t phys = __sme_clr(dma);

	if (domain) {
		phys = iommu_iova_to_phys(domain, dma);
		if (unlikely(!phys))
			return NULL;
	}
	return hfi1_is_ram(phys) ? phys_to_virt(phys) : NULL;
}

#endif /* OPASNC_HFI1_DMA_H */
