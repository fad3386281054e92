// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>

#include "context.h"
#include "entry.h"
#include "layout.h"

/* The driver's context @number, which may be freed as we look; or NULL. */
static const void *peek_context(const void *dd, u32 number)
{
	const void *const *table, *rcd, *owner;
	u32 count;
	u8 ctxt;

	if (!hfi1_peek(&count, dd, DD_NUM_RCD) || number >= count ||
	    !hfi1_peek(&table, dd, DD_RCD) ||
	    !hfi1_read(&rcd, &table[number], sizeof(rcd)) ||
	    !hfi1_peek(&owner, rcd, RCD_DD) || owner != dd ||
	    !hfi1_peek(&ctxt, rcd, RCD_CTXT) || ctxt != number)
		return NULL;
	return rcd;
}

/* A context gets its timeout when it is enabled. */
const void *hfi1_user_context(const void *dd, u32 number)
{
	const void *rcd = peek_context(dd, number);
	u8 in_use, timeout;

	if (!rcd || !hfi1_peek(&timeout, rcd, RCD_TIMEOUT) || !timeout ||
	    !hfi1_peek(&in_use, rcd, RCD_IN_USE) || !in_use)
		return NULL;
	/* What we read was not freed memory if it is still in the table. */
	smp_rmb();
	return peek_context(dd, number) == rcd ? rcd : NULL;
}

/* Try the layout on context 0, which is the kernel's and is always there. */
static bool layout_fits(const void *dd)
{
	const void *rcd = peek_context(dd, 0);
	const u8 *entries, *const *buffers, *buffer;
	u8 entry_dwords, in_use, byte;
	u16 nr_entries, nr_buffers;
	u32 size;

	return rcd && hfi1_peek(&in_use, rcd, RCD_IN_USE) && !in_use &&
	       hfi1_peek(&entries, rcd, RCD_HDRQ) && PAGE_ALIGNED(entries) &&
	       hfi1_peek(&nr_entries, rcd, RCD_HDRQ_CNT) && nr_entries &&
	       IS_ALIGNED(nr_entries, 32) &&
	       hfi1_peek(&entry_dwords, rcd, RCD_HDRQ_ENTSIZE) &&
	       hfi1_entry_len_is_valid(entry_dwords * 4) &&
	       hfi1_read(&byte, entries + nr_entries * entry_dwords * 4 - 1,
			 1) &&
	       hfi1_peek(&size, rcd, RCD_EGR_TID_SIZE) && size >= PAGE_SIZE &&
	       is_power_of_2(size) &&
	       hfi1_peek(&nr_buffers, rcd, RCD_EGR_ALLOCED) && nr_buffers &&
	       hfi1_peek(&buffers, rcd, RCD_EGR_TIDS) &&
	       hfi1_read(&buffer, &buffers[2 * (nr_buffers - 1)],
			 sizeof(buffer)) &&
	       PAGE_ALIGNED(buffer) && hfi1_read(&byte, buffer + size - 1, 1);
}

int hfi1_contexts_check(const void *dd, struct opasnc_reason *why)
{
	if (!hfi1_layout_has_user())
		return opasnc_refuse(
			why, -ENODATA,
			"the layout of user contexts is not known");
	if (!layout_fits(dd)) {
		WRITE_ONCE(hfi1_layout.disproved, true);
		return opasnc_refuse(
			why, -EINVAL,
			"the layout of hfi1_ctxtdata does not fit this hfi1");
	}
	/* Every context's queue is as long as this one. */
	if (!(hfi1_get(u16, peek_context(dd, 0), RCD_HDRQ_CNT) % RHF_SEQUENCES))
		return opasnc_refuse(
			why, -EOPNOTSUPP,
			"user queues cannot be followed while hfi1's rcvhdrcnt is a multiple of 13; change it, or leave them out");
	return 0;
}
