/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that needs the module or an adapter. */
#ifndef LIVE_LIVE_H
#define LIVE_LIVE_H

#include <stdio.h>
#include <linux/filter.h>

#include "stream/stream.h"

/**
 * struct live_config - what to capture
 * @registry: where to register the ports
 * @names: adapters, by either name, or "any"
 * @nr_names: how many; none means the only adapter, or all of several
 * @ring_bytes: size of the ring
 * @snaplen: packet bytes to keep, or 0 for all
 * @headers: keep only management packets whole
 * @insns: the filter, or NULL
 * @nr_insns: its length
 * @layout: a BTF file that describes hfi1, or NULL to use the kernel's
 * @no_user: leave out user contexts' receive queues
 * @backlog: begin with what those queues still hold
 * @poll_cpu: a CPU to spin on while reading them, or -1
 * @immediate: hand over each packet within milliseconds
 * @early_counts: yield ITEM_EARLY_COUNTS ahead of the packets
 * @needs_ticks: something goes by the clock, so tick even on a silent link
 * @drops_privilege: so look at the jobs that are there before returning
 * @interval: an ERF time, or 0. A tick ends each one, and the capture.
 * @quiet: print nothing but errors
 */
struct live_config {
	struct registry *registry;
	const char *const *names;
	unsigned int nr_names;
	u64 ring_bytes;
	u32 snaplen;
	bool headers;
	const struct sock_filter *insns;
	unsigned int nr_insns;
	const char *layout;
	bool no_user;
	bool backlog;
	int poll_cpu;
	bool immediate;
	bool early_counts;
	bool needs_ticks;
	bool drops_privilege;
	u64 interval;
	bool quiet;
};

/*
 * On return the hooks are live, the ports are registered, and no privilege is
 * needed any more. A signal makes the source yield a tick at once.
 */
struct source *live_open(const struct live_config *config);

/* Call @fn for each adapter, module or no module. Returns how many, or -1. */
int live_list(void (*fn)(const char *name, const char *description));

/* Print the module's adapters, captures and counters. */
int live_status(FILE *out);

#endif /* LIVE_LIVE_H */
