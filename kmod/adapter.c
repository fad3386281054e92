// SPDX-License-Identifier: GPL-2.0
/* The list of adapters, kept by the RDMA core's callbacks. */
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "adapter.h"
#include "capture.h"
#include "compat.h"
#include "driver.h"
#include "netlink.h"

DEFINE_MUTEX(opasnc_lock); /* see adapter.h */
HLIST_HEAD(opasnc_adapters);

static struct ib_client opasnc_client;

struct opasnc_adapter *opasnc_adapter_by_id(u32 id)
{
	struct opasnc_adapter *adapter;

	lockdep_assert_held(&opasnc_lock);
	hlist_for_each_entry(adapter, &opasnc_adapters, node)
		if (adapter->id == id)
			return adapter;
	return NULL;
}

/* The device's own name is freed when udev renames it; this copy is not. */
const char *opasnc_adapter_name(const struct opasnc_adapter *adapter)
{
	return adapter->ibdev->name;
}

const char *opasnc_adapter_bus(const struct opasnc_adapter *adapter)
{
	return dev_name(adapter->ibdev->dev.parent);
}

void opasnc_adapter_paths(const struct opasnc_adapter *adapter,
			  struct opasnc_paths *sum)
{
	int cpu, i;

	memset(sum, 0, sizeof(*sum));
	for_each_possible_cpu(cpu) {
		const u64 *packets = per_cpu_ptr(adapter->paths, cpu)->packets;

		for (i = 0; i < OPASNC_NR_PATHS; i++)
			sum->packets[i] += READ_ONCE(packets[i]);
	}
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
	adapter->paths = alloc_percpu(struct opasnc_paths);
	if (!adapter->paths) {
		kfree(adapter);
		return -ENOMEM;
	}
	adapter->ibdev = ibdev;
	ib_set_client_data(ibdev, &opasnc_client, adapter);

	mutex_lock(&opasnc_lock);
	adapter->id = ++last_id;
	opasnc_driver_adopt(adapter);
	hlist_add_tail_rcu(&adapter->node, &opasnc_adapters);
	mutex_unlock(&opasnc_lock);

	opasnc_netlink_event(OPASNC_CMD_ADAPTER_ADDED, adapter);
	return 0;
}

static void adapter_remove(struct ib_device *ibdev, void *data)
{
	struct opasnc_adapter *adapter = data;

	if (!adapter)
		return;

	mutex_lock(&opasnc_lock);
	opasnc_captures_end(adapter, "its driver was unloaded or unbound");
	hlist_del_rcu(&adapter->node);
	opasnc_synchronize();
	opasnc_driver_release(adapter);
	mutex_unlock(&opasnc_lock);

	opasnc_netlink_event(OPASNC_CMD_ADAPTER_REMOVED, adapter);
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

int opasnc_adapters_init(void)
{
	return ib_register_client(&opasnc_client);
}

void opasnc_adapters_exit(void)
{
	ib_unregister_client(&opasnc_client);
}
