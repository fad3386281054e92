/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Put ahead of the tap's source on the KASAN kernel. Fault injection does not
 * reach the per-CPU allocator, so each call first makes an allocation that it
 * does reach.
 */
#include <linux/percpu.h>
#include <linux/slab.h>

static inline bool may_allocate(void)
{
	void *token = kmalloc(1, GFP_KERNEL | __GFP_NOWARN);
	bool granted = token;

	kfree(token);
	return granted;
}

#define pcpu_alloc_noprof(...) \
	(may_allocate() ? pcpu_alloc_noprof(__VA_ARGS__) : NULL)
