// SPDX-License-Identifier: GPL-2.0
/* Finding the driver's functions and its tracepoint, and hooking them. */
#include <linux/module.h>

#include "hfi1.h"

#define SDMA_TRACEPOINT "hfi1_sdma_descriptor"
#define SDMA_WORDS_ARGUMENTS 5
#define SDMA_POINTER_ARGUMENTS 4

/* The driver's functions that are hooked. Receive handlers go by their path. */
enum hfi1_function {
	HFI1_RECEIVE_FIRST = OPASNC_PATH_RX_VERBS,
	HFI1_RECEIVE_LAST = OPASNC_PATH_RX_VNIC,
	HFI1_PIO_COPY,
	HFI1_PIO_START,
	HFI1_PIO_MID,
	HFI1_PIO_END,
	HFI1_RCVCTRL,
	HFI1_FREE_CONTEXT,
	HFI1_MODIFY_QP,
	HFI1_RESET_QP,
	HFI1_OPEN_SHARE, /* of a user context, by each process that has one */
	HFI1_CLOSE_SHARE,
	HFI1_NR_FUNCTIONS
};

static const char *const function_names[HFI1_NR_FUNCTIONS] = {
	[OPASNC_PATH_RX_VERBS] = "process_receive_ib",
	[OPASNC_PATH_RX_BYPASS] = "process_receive_bypass",
	[OPASNC_PATH_RX_ERROR] = "process_receive_error",
	[OPASNC_PATH_RX_INVALID] = "process_receive_invalid",
	[OPASNC_PATH_RX_EAGER] = "kdeth_process_eager",
	[OPASNC_PATH_RX_EXPECTED] = "kdeth_process_expected",
	[OPASNC_PATH_RX_IPOIB] = "hfi1_ipoib_ib_rcv",
	[OPASNC_PATH_RX_VNIC] = "hfi1_vnic_bypass_rcv",
	[HFI1_PIO_COPY] = "pio_copy",
	[HFI1_PIO_START] = "seg_pio_copy_start",
	[HFI1_PIO_MID] = "seg_pio_copy_mid",
	[HFI1_PIO_END] = "seg_pio_copy_end",
	[HFI1_RCVCTRL] = "hfi1_rcvctrl",
	[HFI1_FREE_CONTEXT] = "hfi1_free_ctxt",
	[HFI1_MODIFY_QP] = "hfi1_modify_qp",
	[HFI1_RESET_QP] = "notify_qp_reset",
	[HFI1_OPEN_SHARE] = "hfi1_user_sdma_alloc_queues",
	[HFI1_CLOSE_SHARE] = "hfi1_user_sdma_free_queues",
};

/* Their addresses while hfi1 is loaded; 0 for one that it lacks. */
static unsigned long addresses[HFI1_NR_FUNCTIONS] __read_mostly;
static struct ftrace_ops function_ops;
static struct tracepoint *sdma_tracepoint;
static u32 sdma_arguments;
static void *sdma_probe;

/* The first symbol that is @name, or with @prefix, that begins with it. */
static unsigned long symbol_value(const struct module *mod, const char *name,
				  bool prefix)
{
	const struct mod_kallsyms *syms = &mod->core_kallsyms;
	size_t len = strlen(name) + !prefix;
	unsigned int i;

	for (i = 0; i < syms->num_symtab; i++)
		if (!strncmp(syms->strtab + syms->symtab[i].st_name, name, len))
			return syms->symtab[i].st_value;
	return 0;
}

/* A handler may be missing only if all of its feature is. */
static bool is_needed(const struct module *mod, int function)
{
	if (function == OPASNC_PATH_RX_VNIC)
		return symbol_value(mod, "hfi1_vnic_", true);
	if (function == OPASNC_PATH_RX_IPOIB)
		return symbol_value(mod, "hfi1_ipoib_", true);
	return true;
}

/* This only chooses the probe, which still has to prove what it is given. */
static int count_sdma_arguments(const struct module *mod,
				struct opasnc_reason *why)
{
	sdma_arguments = opasnc_tracepoint_arguments(mod, sdma_tracepoint) ?:
				 SDMA_WORDS_ARGUMENTS;
	if (sdma_arguments == SDMA_WORDS_ARGUMENTS ||
	    sdma_arguments == SDMA_POINTER_ARGUMENTS)
		return 0;
	return opasnc_refuse(why, -EOPNOTSUPP,
			     "this hfi1's tracepoint %s has %u arguments",
			     SDMA_TRACEPOINT, sdma_arguments);
}

int hfi1_find_hooks(const struct module *mod, struct opasnc_reason *why)
{
	int i;

	for (i = 0; i < HFI1_NR_FUNCTIONS; i++) {
		addresses[i] = symbol_value(mod, function_names[i], false);
		if (!addresses[i] && is_needed(mod, i))
			return opasnc_refuse(why, -EOPNOTSUPP,
					     "this hfi1 has no function %s",
					     function_names[i]);
	}
	for (i = 0; i < mod->num_tracepoints; i++) {
		sdma_tracepoint =
			tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]);
		if (!strcmp(sdma_tracepoint->name, SDMA_TRACEPOINT))
			return count_sdma_arguments(mod, why);
	}
	return opasnc_refuse(why, -EOPNOTSUPP,
			     "this hfi1 has no tracepoint " SDMA_TRACEPOINT);
}

/* With indirect branch tracking, the hook lies 4 bytes into the function. */
static __always_inline bool ip_is(unsigned long ip, enum hfi1_function function)
{
	return ip - addresses[function] <= 4;
}

#define ARG(n) ftrace_regs_get_argument(regs, n)
#define PTR(n) ((void *)ARG(n))

static noinline void notrace on_other_function(unsigned long ip,
					       struct ftrace_regs *regs)
{
	int path;

	for (path = HFI1_RECEIVE_FIRST + 1; path <= HFI1_RECEIVE_LAST; path++) {
		if (ip_is(ip, path)) {
			hfi1_on_receive(PTR(0), path);
			return;
		}
	}
	if (ip_is(ip, HFI1_RCVCTRL))
		hfi1_on_rcvctrl(ARG(1), PTR(2));
	else if (ip_is(ip, HFI1_FREE_CONTEXT))
		hfi1_on_free_context(PTR(0));
	else if (ip_is(ip, HFI1_MODIFY_QP))
		hfi1_on_modify_qp(PTR(0), PTR(1), ARG(2));
	else if (ip_is(ip, HFI1_RESET_QP))
		hfi1_on_reset_qp(PTR(0));
	else if (ip_is(ip, HFI1_OPEN_SHARE))
		hfi1_on_share(PTR(1), PTR(0), true);
	else if (ip_is(ip, HFI1_CLOSE_SHARE))
		hfi1_on_share(PTR(0), PTR(1), false);
}

/*
 * One callback serves all, the busiest first. Each that is added makes ftrace go
 * through every function of the kernel, and each that is removed waits for every
 * task.
 */
static void notrace on_function(unsigned long ip, unsigned long parent_ip,
				struct ftrace_ops *ops,
				struct ftrace_regs *regs)
{
	if (ip_is(ip, HFI1_RECEIVE_FIRST))
		hfi1_on_receive(PTR(0), OPASNC_PATH_RX_VERBS);
	else if (ip_is(ip, HFI1_PIO_MID))
		hfi1_on_pio_mid(PTR(0), PTR(1), ARG(2));
	else if (ip_is(ip, HFI1_PIO_START))
		hfi1_on_pio_start(PTR(0), ARG(1), PTR(2), ARG(3));
	else if (ip_is(ip, HFI1_PIO_END))
		hfi1_on_pio_end(PTR(0));
	else if (ip_is(ip, HFI1_PIO_COPY))
		hfi1_on_pio_copy(PTR(0), ARG(2), PTR(3), ARG(4));
	else
		on_other_function(ip, regs);
}

/* Older kernels do not export ftrace_free_filter(). Nothing is registered. */
static void free_filter(void)
{
	ftrace_set_filter(&function_ops, NULL, 0, 1);
}

/*
 * An empty filter would hook every function in the kernel. The first function is
 * not one that the driver may lack, and nothing is registered after a failure.
 */
int hfi1_hook_functions(struct opasnc_reason *why)
{
	int i, err;

	memset(&function_ops, 0, sizeof(function_ops));
	function_ops.func = on_function;
	function_ops.flags = OPASNC_FTRACE_FLAGS;
	for (i = 0; i < HFI1_NR_FUNCTIONS; i++) {
		if (!addresses[i])
			continue;
		err = ftrace_set_filter_ip(&function_ops, addresses[i], 0, 0);
		if (err) {
			free_filter();
			return opasnc_refuse(why, err, "ftrace cannot hook %s",
					     function_names[i]);
		}
	}

	err = register_ftrace_function(&function_ops);
	if (!err)
		return 0;
	free_filter();
	return opasnc_refuse(why, err, "ftrace refused the hooks%s",
			     err == -EBUSY ? "; is kernel.ftrace_enabled 0?" :
					     "");
}

/* On return no task is in the callback, not even a preempted one. */
void hfi1_unhook_functions(void)
{
	unregister_ftrace_function(&function_ops);
	free_filter();
}

int hfi1_hook_sdma(void *words_probe, void *pointer_probe,
		   struct opasnc_reason *why)
{
	int err;

	sdma_probe = sdma_arguments == SDMA_WORDS_ARGUMENTS ? words_probe :
							      pointer_probe;
	err = tracepoint_probe_register(sdma_tracepoint, sdma_probe, NULL);
	return err ? opasnc_refuse(why, err, "cannot hook " SDMA_TRACEPOINT) :
		     0;
}

void hfi1_unhook_sdma(void)
{
	tracepoint_probe_unregister(sdma_tracepoint, sdma_probe, NULL);
	tracepoint_synchronize_unregister();
}
