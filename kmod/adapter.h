/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_ADAPTER_H
#define OPASNC_ADAPTER_H

#include <linux/mutex.h>
#include <linux/opasnc.h>
#include <linux/percpu.h>
#include <linux/rculist.h>

struct opasnc_path_counts {
	u64 packets[OPASNC_NR_PATHS];
};

/**
 * struct opasnc_adapter - an Omni-Path adapter
 * @node: in opasnc_adapters, oldest first
 * @ibdev: its RDMA device, which is also how hooks know it
 * @taps: the captures that it feeds
 * @whole_tap: the only one of those, if it keeps every packet whole; else NULL.
 *	It is read as @taps is, and spares the usual capture all choices.
 * @paths: how often each way through the driver was taken
 * @chip: the driver code's own state; NULL if there is a @problem
 * @events: how the RDMA core tells us of changes in its port
 * @id: its number in the user API, never reused
 * @problem: why it cannot be tapped; empty if it can
 */
struct opasnc_adapter {
	struct hlist_node node;
	struct ib_device *ibdev;
	struct hlist_head taps;
	struct opasnc_tap *whole_tap;
	struct opasnc_path_counts __percpu *paths;
	struct opasnc_chip *chip;
	struct ib_event_handler *events;
	u32 id;
	struct opasnc_reason problem;
};

/*
 * opasnc_lock guards the lists of adapters, taps and captures, and the hooks'
 * coming and going. Hooks read the lists with interrupts off, and
 * opasnc_synchronize() waits for them. The driver's removal needs the lock, so
 * user memory is never touched under it. System calls take it killably; see the
 * workqueue in capture.c.
 */
extern struct mutex opasnc_lock;
/*
 * Changing the list of adapters takes this too. It is for a capture's reader,
 * whose ring would fill while opasnc_lock is held to add or remove hooks.
 */
extern struct mutex opasnc_adapters_lock;
extern struct hlist_head opasnc_adapters;

/* Under either lock. */
struct opasnc_adapter *opasnc_adapter_by_id(u32 id);
const char *opasnc_adapter_name(const struct opasnc_adapter *adapter);
const char *opasnc_adapter_bus(const struct opasnc_adapter *adapter);
void opasnc_adapter_paths(const struct opasnc_adapter *adapter,
			  struct opasnc_path_counts *sum);

/* For hooks, which also run before an adapter is known and after it has gone. */
static __always_inline struct opasnc_adapter *
opasnc_adapter_find(const void *ibdev)
{
	struct opasnc_adapter *adapter;

	hlist_for_each_entry_rcu_notrace(adapter, &opasnc_adapters, node)
		if (adapter->ibdev == ibdev)
			return adapter;
	return NULL;
}

static __always_inline void opasnc_count_paths(struct opasnc_adapter *adapter,
					       enum opasnc_path path,
					       u32 packets)
{
	__this_cpu_add(adapter->paths->packets[path], packets);
}

static __always_inline void opasnc_count_path(struct opasnc_adapter *adapter,
					      enum opasnc_path path)
{
	opasnc_count_paths(adapter, path, 1);
}

#endif /* OPASNC_ADAPTER_H */
