// SPDX-License-Identifier: GPL-2.0
/* Adding and removing adapters, as the RDMA core tells of them. */
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "capture.h"
#include "compat.h"
#include "driver.h"
#include "hotplug.h"

static struct ib_client opasnc_client;

static void port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	const struct opasnc_adapter *adapter;
	struct opasnc_tap *tap;
	unsigned long flags;

	local_irq_save(flags);
	adapter = opasnc_adapter_find(event->device);
	if (adapter)
		hlist_for_each_entry_rcu_notrace(tap, &adapter->taps, node)
			opasnc_ring_stir(tap->ring);
	local_irq_restore(flags);
}

static void adapter_free(struct opasnc_adapter *adapter)
{
	kfree(adapter->events);
	free_percpu(adapter->paths);
	kfree(adapter);
}

static int adapter_add(struct ib_device *ibdev)
{
	struct opasnc_adapter *adapter;
	static u32 last_id;

	if (!opasnc_driver_owns(ibdev))
		return -EOPNOTSUPP;

	adapter = kzalloc(sizeof(*adapter), GFP_KERNEL);
	if (!adapter)
		return -ENOMEM;
	adapter->paths = alloc_percpu(struct opasnc_path_counts);
	adapter->events = kzalloc(sizeof(*adapter->events), GFP_KERNEL);
	if (!adapter->paths || !adapter->events) {
		adapter_free(adapter);
		return -ENOMEM;
	}
	INIT_IB_EVENT_HANDLER(adapter->events, ibdev, port_event);
	adapter->ibdev = ibdev;
	ib_set_client_data(ibdev, &opasnc_client, adapter);

	mutex_lock(&opasnc_lock);
	adapter->id = ++last_id;
	opasnc_driver_add(adapter);
	mutex_lock(&opasnc_adapters_lock);
	hlist_add_tail_rcu(&adapter->node, &opasnc_adapters);
	mutex_unlock(&opasnc_adapters_lock);
	mutex_unlock(&opasnc_lock);
	ib_register_event_handler(adapter->events);
	return 0;
}

static void adapter_remove(struct ib_device *ibdev, void *data)
{
	struct opasnc_adapter *adapter = data;

	if (!adapter)
		return;

	ib_unregister_event_handler(adapter->events);
	mutex_lock(&opasnc_lock);
	opasnc_captures_end(adapter, "its driver was unloaded or unbound");
	mutex_lock(&opasnc_adapters_lock);
	hlist_del_rcu(&adapter->node);
	mutex_unlock(&opasnc_adapters_lock);
	opasnc_synchronize();
	opasnc_driver_remove(adapter);
	mutex_unlock(&opasnc_lock);

	adapter_free(adapter);
}

#ifndef HAVE_IB_CLIENT_ADD_INT
static void adapter_add_void(struct ib_device *ibdev)
{
	adapter_add(ibdev);
}

#define adapter_add adapter_add_void
#endif

static struct ib_client opasnc_client = {
	.name = KBUILD_MODNAME,
	.add = adapter_add,
	.remove = adapter_remove,
};

int opasnc_hotplug_init(void)
{
	return ib_register_client(&opasnc_client);
}

void opasnc_hotplug_exit(void)
{
	ib_unregister_client(&opasnc_client);
}
