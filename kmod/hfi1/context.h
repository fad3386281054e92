/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the driver's receive contexts, without a lock of the driver's. */
#ifndef OPASNC_HFI1_CONTEXT_H
#define OPASNC_HFI1_CONTEXT_H

#include "chip.h"
#include "hfi1.h"

/* Can this adapter's user queues be read? The rest needs that to have passed. */
int hfi1_contexts_check(const struct opasnc_adapter *adapter,
			struct opasnc_reason *why);

/*
 * Context @number, if it is ready for a job that has not closed it; else NULL.
 * It cannot be freed without a call of hfi1_free_ctxt() first.
 */
const void *hfi1_user_context(const struct opasnc_adapter *adapter, u32 number);

/* The chip's number for a context that has its adapter, or a negative. */
int hfi1_context_number(const void *rcd);

#endif /* OPASNC_HFI1_CONTEXT_H */
