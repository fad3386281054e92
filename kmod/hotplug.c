// SPDX-License-Identifier: GPL-2.0
/* Adding and removing adapters, as the RDMA core tells of them. */
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "capture.h"
#include "compat.h"
#include "driver.h"
#include "hotplug.h"

static struct ib_client opasnc_client;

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
	if (!adapter->paths) {
		kfree(adapter);
		return -ENOMEM;
	}
	adapter->ibdev = ibdev;
	ib_set_client_data(ibdev, &opasnc_client, adapter);

	mutex_lock(&opasnc_lock);
	adapter->id = ++last_id;
	opasnc_driver_add(adapter);
	mutex_lock(&opasnc_adapters_lock);
	hlist_add_tail_rcu(&adapter->node, &opasnc_adapters);
	mutex_unlock(&opasnc_adapters_lock);
	mutex_unlock(&opasnc_lock);
	return 0;
}

static void adapter_remove(struct ib_device *ibdev, void *data)
{
	struct opasnc_adapter *adapter = data;

	if (!adapter)
		return;

	mutex_lock(&opasnc_lock);
	opasnc_captures_end(adapter, "its driver was unloaded or unbound");
	mutex_lock(&opasnc_adapters_lock);
	hlist_del_rcu(&adapter->node);
	mutex_unlock(&opasnc_adapters_lock);
	opasnc_synchronize();
	opasnc_driver_remove(adapter);
	mutex_unlock(&opasnc_lock);

	free_percpu(adapter->paths);
	kfree(adapter);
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
