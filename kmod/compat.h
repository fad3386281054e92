/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels, as found by probes.c. */
#ifndef OPASNC_COMPAT_H
#define OPASNC_COMPAT_H

#include <linux/filter.h>
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/security.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>

#include "probes.h"

#if !defined(CONFIG_X86_64) || !defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS) || \
	!defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_KALLSYMS)
#error "opasnc needs x86-64, dynamic ftrace, tracepoints and kallsyms"
#endif

#ifndef HAVE_FTRACE_REGS
#define ftrace_regs pt_regs
#endif

#ifndef ftrace_regs_get_argument
static __always_inline unsigned long
ftrace_regs_get_argument(const struct ftrace_regs *fregs, unsigned int n)
{
	const struct pt_regs *regs = (const struct pt_regs *)fregs;
	const unsigned long args[] = { regs->di, regs->si, regs->dx, regs->cx,
				       regs->r8 };

	return args[n];
}
#endif

/* Saving every register costs 26 instructions a hit, so only ask if we must. */
#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
#define OPASNC_FTRACE_ARGS 0
#else
#define OPASNC_FTRACE_ARGS FTRACE_OPS_FL_SAVE_REGS
#endif

#ifdef HAVE_FTRACE_PERMANENT
#define OPASNC_FTRACE_FLAGS (OPASNC_FTRACE_ARGS | FTRACE_OPS_FL_PERMANENT)
#else
#define OPASNC_FTRACE_FLAGS OPASNC_FTRACE_ARGS
#endif

/* Enterprise Linux 8 has it as a macro, which the probe cannot see. */
#if !defined(HAVE_COPY_NOFAULT) && !defined(copy_from_kernel_nofault)
#define copy_from_kernel_nofault probe_kernel_read
#endif

/* Wait for all code that runs with preemption or interrupts off. */
static inline void opasnc_synchronize(void)
{
#ifdef HAVE_SYNCHRONIZE_SCHED
	synchronize_sched();
#endif
	synchronize_rcu();
}

/* The same, but sooner, by interrupting the CPUs. */
static inline void opasnc_synchronize_expedited(void)
{
#ifdef HAVE_SYNCHRONIZE_SCHED
	synchronize_sched_expedited();
#endif
	synchronize_rcu_expedited();
}

#ifndef HAVE_TRACEPOINT_PTR
static inline struct tracepoint *
tracepoint_ptr_deref(struct tracepoint *const *p)
{
	return *p;
}
#endif

/* How many arguments a module's tracepoint has; 0 if the kernel does not say. */
static inline u32 opasnc_tracepoint_arguments(const struct module *mod,
					      const struct tracepoint *tp)
{
#ifdef HAVE_RAW_EVENTS
	u32 i;

	for (i = 0; i < mod->num_bpf_raw_events; i++)
		if (mod->bpf_raw_events[i].tp == tp)
			return mod->bpf_raw_events[i].num_args;
#endif
	return 0;
}

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

/* Before 5.12, a cgroup got back the charge for only the first piece. */
#ifdef HAVE_SPLIT_PAGE_MEMCG
#define OPASNC_CAN_SPLIT_PAGES true
#else
#define OPASNC_CAN_SPLIT_PAGES false
#endif

static inline int opasnc_map_pages(struct vm_area_struct *vma,
				   unsigned long address, struct page **pages,
				   unsigned long count)
{
#if defined(PG_kmemcg)
	/* Before 5.11 a page that is charged to a cgroup cannot be inserted. */
	int err = 0;

	for (; count && !err; count--, address += PAGE_SIZE)
		err = remap_pfn_range(vma, address, page_to_pfn(*pages++),
				      PAGE_SIZE, vma->vm_page_prot);
	return err;
#elif defined(HAVE_VM_INSERT_PAGES)
	return vm_insert_pages(vma, address, pages, &count);
#else
	int err = 0;

	for (; count && !err; count--, address += PAGE_SIZE)
		err = vm_insert_page(vma, address, *pages++);
	return err;
#endif
}

static inline bool opasnc_locked_down(void)
{
#if defined(HAVE_LOCKED_DOWN)
	return security_locked_down(LOCKDOWN_DEV_MEM);
#elif defined(CONFIG_LOCK_DOWN_KERNEL)
	return kernel_is_locked_down("opasnc layout");
#else
	return false;
#endif
}

#ifndef HAVE_BPF_PROG_RUN
#define bpf_prog_run BPF_PROG_RUN
#endif

#endif /* OPASNC_COMPAT_H */
