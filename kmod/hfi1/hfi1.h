/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that know the hfi1 driver share. */
#ifndef OPASNC_HFI1_H
#define OPASNC_HFI1_H

#include "compat.h"
#include "driver.h"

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

/* Their addresses while hfi1 is loaded; 0 for one that it lacks. */
extern unsigned long hfi1_address[HFI1_NR_FUNCTIONS];

/* With indirect branch tracking, the hook lies 4 bytes into the function. */
static __always_inline bool hfi1_ip_is(unsigned long ip,
				       enum hfi1_function function)
{
	return ip - hfi1_address[function] <= 4;
}

int hfi1_find_hooks(const struct module *mod, struct opasnc_reason *why);
int hfi1_hook(struct ftrace_ops *ops, ftrace_func_t func,
	      enum hfi1_function first, enum hfi1_function last,
	      struct opasnc_reason *why);
void hfi1_unhook(struct ftrace_ops *ops);

/* The tracepoint passes a descriptor as two words, or as a pointer to them. */
int hfi1_hook_sdma(void *words_probe, void *pointer_probe,
		   struct opasnc_reason *why);
void hfi1_unhook_sdma(void);

/*
 * Set a grace period after the hooks are in place. A send that spans several
 * calls is followed only if it began later, so none is joined halfway.
 */
extern bool hfi1_armed;

/* From a hook: end every capture, because the layout does not fit. */
void hfi1_layout_failed(const char *what);

int hfi1_receive_attach(struct opasnc_reason *why);
void hfi1_receive_detach(void);
int hfi1_pio_attach(struct opasnc_reason *why);
void hfi1_pio_detach(void);
int hfi1_sdma_attach(struct opasnc_reason *why);
void hfi1_sdma_detach(void);
int hfi1_owners_attach(struct opasnc_reason *why);
void hfi1_owners_detach(void);

#endif /* OPASNC_HFI1_H */
