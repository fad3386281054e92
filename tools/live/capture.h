/* SPDX-License-Identifier: GPL-2.0 */
/* Starting a capture: one open of the device. */
#ifndef LIVE_CAPTURE_H
#define LIVE_CAPTURE_H

#include "live/adapter.h"
#include "live/live.h"
#include "live/module.h"

/**
 * struct capture - a capture that has started
 * @fd: the device
 * @ring: its mapping
 * @args: what was asked for, and what the module answered
 * @adapters: by slot
 * @names: what the user calls each of them
 */
struct capture {
	int fd;
	void *ring;
	struct opasnc_start args;
	struct adapter adapters[OPASNC_MAX_ADAPTERS];
	char names[OPASNC_MAX_ADAPTERS][PORT_NAME_LEN];
};

int capture_open(struct capture *capture, const struct live_config *config);
/* The device and all adapters, with nothing started. It may fail in silence. */
int capture_open_idle(struct capture *capture, struct module *module);
void capture_close(struct capture *capture);

/* Now, as the module would stamp it. */
u64 capture_time(const struct capture *capture);

/* Why it could not start, or why it ended; "" if the module has no reason. */
const char *capture_reason(const struct capture *capture,
			   struct opasnc_reason *reason);

#endif /* LIVE_CAPTURE_H */
