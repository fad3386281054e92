// SPDX-License-Identifier: GPL-2.0
/* Finding the driver's functions and its tracepoint, and hooking them. */
#include <linux/module.h>

#include "hfi1.h"

#define SDMA_TRACEPOINT "hfi1_sdma_descriptor"
#define SDMA_WORDS_ARGUMENTS 5
#define SDMA_POINTER_ARGUMENTS 4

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

unsigned long hfi1_address[HFI1_NR_FUNCTIONS] __read_mostly;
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
		hfi1_address[i] = symbol_value(mod, function_names[i], false);
		if (!hfi1_address[i] && is_needed(mod, i))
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

static int filter_function(struct ftrace_ops *ops, int function)
{
	unsigned long address = hfi1_address[function];

	return address ? ftrace_set_filter_ip(ops, address, 0, 0) : 0;
}

/* Older kernels do not export ftrace_free_filter(). @ops is not registered. */
static void free_filter(struct ftrace_ops *ops)
{
	ftrace_set_filter(ops, NULL, 0, 1);
}

/*
 * An empty filter would hook every function in the kernel. @first is never one
 * that the driver may lack, and nothing is registered after a failure.
 */
int hfi1_hook(struct ftrace_ops *ops, ftrace_func_t func,
	      enum hfi1_function first, enum hfi1_function last,
	      struct opasnc_reason *why)
{
	int i, err;

	memset(ops, 0, sizeof(*ops));
	ops->func = func;
	ops->flags = OPASNC_FTRACE_FLAGS;
	for (i = first; i <= last; i++) {
		err = filter_function(ops, i);
		if (err) {
			free_filter(ops);
			return opasnc_refuse(why, err, "ftrace cannot hook %s",
					     function_names[i]);
		}
	}

	err = register_ftrace_function(ops);
	if (!err)
		return 0;
	free_filter(ops);
	return opasnc_refuse(why, err, "ftrace refused the hook on %s%s",
			     function_names[first],
			     err == -EBUSY ? "; is kernel.ftrace_enabled 0?" :
					     "");
}

/* On return no task is in the callback, not even a preempted one. */
void hfi1_unhook(struct ftrace_ops *ops)
{
	unregister_ftrace_function(ops);
	free_filter(ops);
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
