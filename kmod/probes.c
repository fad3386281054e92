// SPDX-License-Identifier: GPL-2.0
/*
 * Compile probes for compat.h. Distributions backport, so a kernel's version
 * says little about its interfaces. This file is never linked.
 *
 * Warnings are off, so a probe must be an error where the kernel lacks what it
 * asks for, and the error must lie in this file. Any other stops the build.
 */

#ifdef PROBE_FTRACE_REGS
#include <linux/ftrace.h>
typedef void (*probe)(unsigned long, unsigned long, struct ftrace_ops *,
		      struct ftrace_regs *);
char same[__same_type(probe, ftrace_func_t) ? 1 : -1];
#endif

#ifdef PROBE_FTRACE_PERMANENT
#include <linux/ftrace.h>
int probe = FTRACE_OPS_FL_PERMANENT;
#endif

#ifdef PROBE_COPY_NOFAULT
#include <linux/uaccess.h>
void *probe = copy_from_kernel_nofault;
#endif

#ifdef PROBE_SYNCHRONIZE_SCHED
#include <linux/rcupdate.h>
void *probe = synchronize_sched;
#endif

#ifdef PROBE_TRACEPOINT_PTR
#include <linux/tracepoint.h>
void *probe = tracepoint_ptr_deref;
#endif

#ifdef PROBE_RAW_EVENTS
#include <linux/module.h>
int probe = sizeof(((struct module *)0)->bpf_raw_events);
#endif

#ifdef PROBE_VM_FLAGS_SET
#include <linux/mm.h>
void *probe = vm_flags_set;
#endif

#ifdef PROBE_VM_INSERT_PAGES
#include <linux/mm.h>
void *probe = vm_insert_pages;
#endif

#ifdef PROBE_SPLIT_PAGE_MEMCG
#include <linux/memcontrol.h>
void *probe = split_page_memcg;
#endif

#ifdef PROBE_LOCKED_DOWN
#include <linux/security.h>
int probe = LOCKDOWN_DEV_MEM;
#endif

#ifdef PROBE_BPF_PROG_RUN
#include <linux/filter.h>
void *probe = bpf_prog_run;
#endif

#ifdef PROBE_GENL_FAMILY_POLICY
#include <net/genetlink.h>
int probe = sizeof(((struct genl_family *)0)->policy);
#endif

#ifdef PROBE_IB_CLIENT_ADD_INT
#include <rdma/ib_verbs.h>
char probe[__same_type(((struct ib_client *)0)->add(NULL), int) ? 1 : -1];
#endif
