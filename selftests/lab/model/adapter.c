// SPDX-License-Identifier: GPL-2.0
/* The PCI function: -device opa-adapter,unit=N,wire=FOLDER */
#include "model.h"

#include "hw/pci/msix.h"
#include "hw/pci/pcie.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"

#define BAR_SIZE (64 * MiB)
#define EXPRESS_CAPABILITY 0x70

struct adapter *adapters[ADAPTERS];

static struct adapter *to_adapter(PCIDevice *pci)
{
	return container_of(pci, struct adapter, pci);
}

static void adapter_reset(DeviceState *dev)
{
	struct adapter *a = to_adapter(PCI_DEVICE(dev));

	if (!a->peer) {
		error_setg(&error_fatal, "opa-adapter needs units 0 and 1");
		return;
	}
	for (u32 n = 0; n < CONTEXTS; n++)
		receive_discard(a, n);

	/* Fresh pages cost nothing until touched, and most never are. */
	g_free(a->chip);
	a->chip = g_new0(struct chip, 1);
	registers_reset(a);
	link_reset(a);
}

static void adapter_config_write(PCIDevice *pci, u32 address, u32 value,
				 int len)
{
	pci_default_write_config(pci, address, value, len);
	pcie_cap_flr_write_config(pci, address, value, len);
	control_written(to_adapter(pci), address, len);
}

static void adapter_plug(struct adapter *a)
{
	a->release = timer_new_ms(QEMU_CLOCK_VIRTUAL, cable_release, a);
	adapters[a->unit] = a;
	a->peer = adapters[!a->unit];
	if (a->peer)
		a->peer->peer = a;
}

static void adapter_realize(PCIDevice *pci, Error **errp)
{
	struct adapter *a = to_adapter(pci);

	if (a->unit >= ADAPTERS || adapters[a->unit] || !a->wire) {
		error_setg(errp, "give each adapter a wire and its own unit");
		return;
	}
	if (!wirelog_open(a, errp))
		return;

	memory_region_init_io(&a->bar, OBJECT(pci), &registers_ops, a,
			      "opa-adapter", BAR_SIZE);
	pci_register_bar(pci, 0, PCI_BASE_ADDRESS_MEM_TYPE_64, &a->bar);
	pcie_endpoint_cap_init(pci, EXPRESS_CAPABILITY);
	pcie_cap_flr_init(pci);

	/* After its reset, the driver restores no other BAR. */
	if (msix_init(pci, CCE_NUM_MSIX_VECTORS, &a->bar, 0,
		      CCE_MSIX_TABLE_LOWER, &a->bar, 0, CCE_MSIX_PBA_OFFSET,
		      PCI_CFG_MSIX0, errp))
		return;
	for (u32 vector = 0; vector < CCE_NUM_MSIX_VECTORS; vector++)
		msix_vector_use(pci, vector);

	a->chip = g_new0(struct chip, 1);
	adapter_plug(a);
}

static Property adapter_properties[] = {
	DEFINE_PROP_UINT32("unit", struct adapter, unit, 0),
	DEFINE_PROP_STRING("wire", struct adapter, wire),
	DEFINE_PROP_END_OF_LIST(),
};

static void adapter_class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);
	DeviceClass *dev = DEVICE_CLASS(class);

	pci->realize = adapter_realize;
	pci->config_write = adapter_config_write;
	pci->vendor_id = PCI_VENDOR_ID_INTEL;
	pci->device_id = 0x24f0;
	pci->revision = 0x10;
	pci->class_id = 0x0208;
	dev->desc = "Omni-Path adapter";
	dev->reset = adapter_reset;
	dev->hotpluggable = false;
	device_class_set_props(dev, adapter_properties);
}

static InterfaceInfo adapter_interfaces[] = { { INTERFACE_PCIE_DEVICE }, {} };

static const TypeInfo adapter_type = {
	.name = "opa-adapter",
	.parent = TYPE_PCI_DEVICE,
	.instance_size = sizeof(struct adapter),
	.class_init = adapter_class_init,
	.interfaces = adapter_interfaces,
};

static void adapter_register(void)
{
	type_register_static(&adapter_type);
}

type_init(adapter_register);
