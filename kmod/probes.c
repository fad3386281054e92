// SPDX-License-Identifier: GPL-2.0
/*
 * Compile probes for compat.h. Distributions backport, so a kernel's version
 * says little about its interfaces. This file is never linked.
 */

/* The control: every header below, so that no probe fails unnoticed on one. */
#ifdef PROBE_HEADERS
#include <linux/filter.h>
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/security.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <net/genetlink.h>
#include <rdma/ib_verbs.h>
#endif

#ifdef PROBE_FTRACE_REGS
#include <linux/ftrace.h>
static void __used probe(ftrace_func_t func, struct ftrace_regs *regs)
{
	func(0, 0, NULL, regs);
}
#endif

#ifdef PROBE_FTRACE_ARGUMENTS
#include <linux/ftrace.h>
static unsigned long __used probe(struct ftrace_regs *regs)
{
	return ftrace_regs_get_argument(regs, 0);
}
#endif

#ifdef PROBE_COPY_NOFAULT
#include <linux/uaccess.h>
static long __used probe(void *to, const void *from)
{
	return copy_from_kernel_nofault(to, from, 1);
}
#endif

#ifdef PROBE_SYNCHRONIZE_SCHED
#include <linux/rcupdate.h>
static void *probe __used = synchronize_sched;
#endif

#ifdef PROBE_TRACEPOINT_PTR
#include <linux/tracepoint.h>
static void *probe __used = tracepoint_ptr_deref;
#endif

#ifdef PROBE_VM_FLAGS_SET
#include <linux/mm.h>
static void *probe __used = vm_flags_set;
#endif

#ifdef PROBE_LOCKED_DOWN
#include <linux/security.h>
static int probe __used = LOCKDOWN_DEV_MEM;
#endif

#ifdef PROBE_BPF_PROG_RUN
#include <linux/filter.h>
static void *probe __used = bpf_prog_run;
#endif

#ifdef PROBE_GENL_FAMILY_POLICY
#include <net/genetlink.h>
static size_t probe __used = offsetof(struct genl_family, policy);
#endif

#ifdef PROBE_IB_CLIENT_ADD_INT
#include <rdma/ib_verbs.h>
static int __used probe(const struct ib_client *client)
{
	return client->add(NULL);
}
#endif

#ifdef PROBE_FTRACE_PERMANENT
#include <linux/ftrace.h>
static int probe __used = FTRACE_OPS_FL_PERMANENT;
#endif
