/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the rest of the module asks of the code that knows the driver.
 * Every call but init, exit and owns is made under opasnc_lock.
 */
#ifndef OPASNC_DRIVER_H
#define OPASNC_DRIVER_H

#include <linux/opasnc.h>
#include <linux/sched.h>

struct ib_device;
struct netlink_ext_ack;
struct opasnc_adapter;
struct opasnc_capture;

int opasnc_driver_init(void);
void opasnc_driver_exit(void);

/* Is this an Omni-Path adapter, whether or not it can be tapped? */
bool opasnc_driver_owns(const struct ib_device *ibdev);
/* Prepare an adapter for tapping, or fill in its problem. */
void opasnc_driver_adopt(struct opasnc_adapter *adapter);
void opasnc_driver_release(struct opasnc_adapter *adapter);

/* Why the driver cannot be tapped, or NULL. */
const char *opasnc_driver_problem(void);

/* The hooks exist between the first attach and the last detach. */
int opasnc_driver_attach(struct opasnc_reason *why);
void opasnc_driver_detach(void);

const u32 *opasnc_driver_layout(void);
int opasnc_driver_set_layout(const u32 *offsets,
			     struct netlink_ext_ack *extack);

/* The reader of user contexts' receive queues, one to a capture. */
struct opasnc_poller;

struct opasnc_poller *opasnc_poller_start(struct opasnc_capture *capture,
					  const struct opasnc_start *args,
					  struct opasnc_reason *why);
void opasnc_poller_stop(struct opasnc_poller *poller);

/**
 * struct opasnc_context - a user context
 * @number: the chip's number for it
 * @pid: who opened it, or 0 if that is not known
 * @comm: that process's name
 */
struct opasnc_context {
	u32 number;
	pid_t pid;
	char comm[TASK_COMM_LEN];
};

/* Find the adapter's first user context from @context->number on. */
bool opasnc_driver_context(const struct opasnc_adapter *adapter,
			   struct opasnc_context *context);

#endif /* OPASNC_DRIVER_H */
