/* SPDX-License-Identifier: GPL-2.0 */
/* What the RDMA core and sysfs say of the adapters. No module is needed. */
#ifndef LIVE_ADAPTER_H
#define LIVE_ADAPTER_H

#include "stream/stream.h"

/**
 * struct adapter - an Omni-Path adapter
 * @index: the RDMA core's number for it
 * @guid: its GUID, which is also its port's
 * @name: its RDMA device's name
 * @alias: the name that the driver gave it, before udev had its say
 * @bus: its PCI address
 * @firmware: the version of its firmware
 */
struct adapter {
	u32 index;
	u64 guid;
	char name[64];
	char alias[16];
	char bus[32];
	char firmware[64];
};

struct adapters {
	unsigned int count;
	struct adapter at[4 * OPASNC_MAX_ADAPTERS];
};

int adapters_list(struct adapters *all);
const struct adapter *adapters_find(const struct adapters *all,
				    const char *name);

/* By its number in the list, from 1, or by a network interface of its own. */
const struct adapter *adapters_find_indirect(const struct adapters *all,
					     const char *name);

/* These report no error: the adapter may have gone. */
int adapter_state(const struct adapter *adapter, struct port_state *state);
int adapter_open(const struct adapter *adapter, const char *file);

/* Fill in all of @port that is a fact about the adapter or its host. */
void adapter_describe(const struct adapter *adapter, struct port *port);

/* The first line of a small file, or "" if it cannot be read. */
char *read_line(const char *path, char *line, size_t size);

#endif /* LIVE_ADAPTER_H */
