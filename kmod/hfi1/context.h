/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the user contexts that exist, without a lock of the driver's. */
#ifndef OPASNC_HFI1_CONTEXT_H
#define OPASNC_HFI1_CONTEXT_H

#include "hfi1.h"

#define MAX_CONTEXTS 160

/* Can this adapter's user queues be read with the layout that we have? */
int hfi1_contexts_check(const void *dd, struct opasnc_reason *why);

/*
 * Context @number, if a process holds it and it has been enabled; else NULL. It
 * cannot be freed without a call of hfi1_rcvctrl() first.
 */
const void *hfi1_user_context(const void *dd, u32 number);

#endif /* OPASNC_HFI1_CONTEXT_H */
