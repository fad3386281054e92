// SPDX-License-Identifier: GPL-2.0
/* Which adapters can be tapped, their settings, and memory as they see it. */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "chip.h"
#include "dma.h"
#include "hfi1.h"

#define PCI_VENDOR_CORNELIS 0x434e

/* Settings that the driver writes. Reading them changes nothing. */
#define CONTEXT_REGISTERS 0x1100000
#define CONTEXT_STRIDE 0x100
#define RCV_CTXT_CTRL 0x00
#define RCV_EGR_CTRL 0x10
#define RCV_KEY_CTRL 0x20
#define RCV_HDR_ADDR 0x28
#define RCV_HDR_CNT 0x30
#define RCV_HDR_ENT_SIZE 0x38

#define CTRL_BUFFER_ORDER GENMASK_ULL(10, 8)
#define EGR_GROUPS GENMASK_ULL(40, 32)
#define KEY_ENABLE BIT_ULL(33)
#define KEY_VALUE GENMASK_ULL(15, 0)
#define CNT_GROUPS GENMASK_ULL(8, 0)
#define ENT_SIZE_CODE GENMASK_ULL(2, 0)

/* The driver keeps these job keys for its own protocols. */
#define KERNEL_KEY_FIRST 32
#define KERNEL_KEY_LAST 63

static u64 read_context(const struct opasnc_chip *chip, u32 context, u32 reg)
{
	return readq(chip->contexts + context * CONTEXT_STRIDE + reg);
}

struct chip_queue hfi1_chip_queue(const struct opasnc_chip *chip, u32 context)
{
	u64 ctrl = read_context(chip, context, RCV_CTXT_CTRL);
	u64 eager = read_context(chip, context, RCV_EGR_CTRL);
	u64 count = read_context(chip, context, RCV_HDR_CNT);
	u64 size = read_context(chip, context, RCV_HDR_ENT_SIZE);
	u32 order = FIELD_GET(CTRL_BUFFER_ORDER, ctrl);

	return (struct chip_queue){
		.dma = read_context(chip, context, RCV_HDR_ADDR),
		.nr_entries = FIELD_GET(CNT_GROUPS, count) * 32,
		.entry_len = FIELD_GET(ENT_SIZE_CODE, size) * 32,
		.nr_buffers = FIELD_GET(EGR_GROUPS, eager) * 8,
		.buffer_size = order ? SZ_2K << order : 0,
	};
}

bool hfi1_chip_has_job(const struct opasnc_chip *chip, u32 context)
{
	u64 reg = read_context(chip, context, RCV_KEY_CTRL);
	u32 key = FIELD_GET(KEY_VALUE, reg);

	/* A chip that has left the bus reads as all ones. */
	return reg != U64_MAX && reg & KEY_ENABLE &&
	       (key < KERNEL_KEY_FIRST || key > KERNEL_KEY_LAST);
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
		found = hfi1_dma_to_virt(chip->domain, dma);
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
		goto free_chip;
	chip->contexts = ioremap(pci_resource_start(to_pci_dev(dev), 0) +
					 CONTEXT_REGISTERS,
				 CHIP_CONTEXTS * CONTEXT_STRIDE);
	if (!chip->contexts) {
		err = -ENOMEM;
		goto free_chip;
	}
	adapter->chip = chip;
	return 0;

free_chip:
	kvfree(chip);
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
	if (adapter->chip)
		iounmap(adapter->chip->contexts);
	kvfree(adapter->chip);
}
