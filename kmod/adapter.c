// SPDX-License-Identifier: GPL-2.0
/* The list of adapters, which hotplug.c keeps up to date. */
#include <rdma/ib_verbs.h>

#include "adapter.h"

DEFINE_MUTEX(opasnc_lock); /* see adapter.h */
DEFINE_MUTEX(opasnc_adapters_lock); /* likewise */
HLIST_HEAD(opasnc_adapters);

struct opasnc_adapter *opasnc_adapter_by_id(u32 id)
{
	struct opasnc_adapter *adapter;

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
			  struct opasnc_path_counts *sum)
{
	int cpu, i;

	memset(sum, 0, sizeof(*sum));
	for_each_possible_cpu(cpu) {
		const u64 *packets = per_cpu_ptr(adapter->paths, cpu)->packets;

		for (i = 0; i < OPASNC_NR_PATHS; i++)
			sum->packets[i] += READ_ONCE(packets[i]);
	}
}
