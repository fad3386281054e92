// SPDX-License-Identifier: GPL-2.0
/* Which adapters can be tapped, and seeing memory as their chip does. */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/mem_encrypt.h>
#include <linux/memory_hotplug.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "chip.h"
#include "hfi1.h"

#define PCI_VENDOR_CORNELIS 0x434e

const void *hfi1_dma_to_virt(const struct opasnc_chip *chip, u64 dma)
{
	phys_addr_t phys = __sme_clr(dma);
	struct page *page;

	if (chip->domain) {
		phys = iommu_iova_to_phys(chip->domain, dma);
		if (!phys)
			return NULL;
	}
	/* A GPU's memory has no online page, and a hole's page is reserved. */
	page = pfn_to_online_page(PHYS_PFN(phys));
	if (!page || (PageReserved(page) && page != ZERO_PAGE(0)))
		return NULL;
	return page_address(page) + offset_in_page(phys);
}

/* Some kernels translate behind the IOMMU API's back, so try it on a word. */
static int chip_check_dma(const struct opasnc_chip *chip, struct device *dev)
{
	u64 *word = kmalloc(sizeof(*word), GFP_KERNEL);
	int err = -ENOMEM;
	const u64 *found;
	dma_addr_t dma;

	if (!word)
		return err;
	*word = get_random_u64();
	dma = dma_map_single(dev, word, sizeof(*word), DMA_TO_DEVICE);
	if (!dma_mapping_error(dev, dma)) {
		found = hfi1_dma_to_virt(chip, dma);
		err = found && *found == *word ? 0 : -EFAULT;
		dma_unmap_single(dev, dma, sizeof(*word), DMA_TO_DEVICE);
	}
	kfree(word);
	return err;
}

static bool is_known_chip(const struct pci_dev *pdev)
{
	return pdev->vendor == PCI_VENDOR_ID_INTEL &&
	       (pdev->device == 0x24f0 || pdev->device == 0x24f1);
}

bool opasnc_driver_owns(const struct ib_device *ibdev)
{
	struct device *dev = ibdev->dev.parent;

	return dev && dev_is_pci(dev) &&
	       (is_known_chip(to_pci_dev(dev)) ||
		to_pci_dev(dev)->vendor == PCI_VENDOR_CORNELIS ||
		!strncmp(dev_driver_string(dev), "hfi", 3));
}

static int chip_create(struct opasnc_adapter *adapter, struct device *dev)
{
	struct opasnc_chip *chip = kvzalloc(sizeof(*chip), GFP_KERNEL);
	int err;

	if (!chip)
		return -ENOMEM;
	/* The domain cannot change while a driver is bound. */
	chip->domain = iommu_get_domain_for_dev(dev);
	if (chip->domain && chip->domain->type == IOMMU_DOMAIN_IDENTITY)
		chip->domain = NULL;
	err = chip_check_dma(chip, dev);
	if (err)
		kvfree(chip);
	else
		adapter->chip = chip;
	return err;
}

static int chip_add(struct opasnc_adapter *adapter, struct opasnc_reason *why)
{
	struct device *dev = adapter->ibdev->dev.parent;
	struct pci_dev *pdev = to_pci_dev(dev);
	int err;

	/* Some versions of either driver claim both generations of chip. */
	if (!is_known_chip(pdev) || strcmp(dev_driver_string(dev), "hfi1"))
		return opasnc_refuse(
			why, -EOPNOTSUPP,
			"it is chip %04x:%04x under %s, and only 8086:24f0 and 8086:24f1 under hfi1 are known",
			pdev->vendor, pdev->device, dev_driver_string(dev));
	if (pci_get_drvdata(pdev) != adapter->ibdev)
		return opasnc_refuse(
			why, -EOPNOTSUPP,
			"this hfi1's hfi1_devdata does not begin with its ib_device");

	err = chip_create(adapter, dev);
	if (err == -ENOMEM)
		return opasnc_refuse(why, err,
				     "memory ran out; load opasnc_tap again");
	if (err)
		return opasnc_refuse(
			why, err,
			"its DMA addresses cannot be translated; boot with iommu=pt");
	return 0;
}

void opasnc_driver_add(struct opasnc_adapter *adapter)
{
	chip_add(adapter, &adapter->problem);
}

void opasnc_driver_remove(struct opasnc_adapter *adapter)
{
	kvfree(adapter->chip);
}
