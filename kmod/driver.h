/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the core and hfi1/ meet. hfi1/ may use what this file includes: it finds
 * an adapter, and gives packets to its taps. That is inline or a direct call.
 *
 * The core asks only what is declared here. Every call but init, exit, owns and
 * context_owner is made under opasnc_lock.
 */
#ifndef OPASNC_DRIVER_H
#define OPASNC_DRIVER_H

#include <linux/opasnc.h>

#include "owner.h"
#include "reason.h"
#include "record.h"

struct ib_device;
struct netlink_ext_ack;

/* Called under opasnc_lock, with no adapter, when no capture can go on. */
typedef void opasnc_end_captures_t(const struct opasnc_adapter *adapter,
				   const char *why);

int opasnc_driver_init(opasnc_end_captures_t *end);
void opasnc_driver_exit(void);

/* Is this an Omni-Path adapter, whether or not it can be tapped? */
bool opasnc_driver_owns(const struct ib_device *ibdev);
/* Prepare an adapter for tapping, or fill in its problem. */
void opasnc_driver_add(struct opasnc_adapter *adapter);
void opasnc_driver_remove(struct opasnc_adapter *adapter);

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

/* There is one of @taps for each adapter in @args. */
struct opasnc_poller *opasnc_poller_start(struct opasnc_tap *taps,
					  const struct opasnc_start *args,
					  struct opasnc_reason *why);
void opasnc_poller_stop(struct opasnc_poller *poller);

/* The number of the adapter's first user context from @from on, or -ENOENT. */
int opasnc_driver_next_context(const struct opasnc_adapter *adapter, u32 from);
/* Try to prove where the driver keeps them, as attaching does. */
void opasnc_driver_find_contexts(void);
/* Then: who has the first share, from @owner's number and subcontext on? */
int opasnc_driver_context_owner(const struct opasnc_adapter *adapter,
				struct opasnc_owner *owner);

#endif /* OPASNC_DRIVER_H */
