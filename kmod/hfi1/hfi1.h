/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that know the hfi1 driver share. */
#ifndef OPASNC_HFI1_H
#define OPASNC_HFI1_H

#include "compat.h"
#include "driver.h"

struct ib_qp;
struct ib_qp_attr;

int hfi1_find_hooks(const struct module *mod, struct opasnc_reason *why);

/* On the driver's functions. After unhooking, no task is in a hfi1_on_*(). */
int hfi1_hook_functions(struct opasnc_reason *why);
void hfi1_unhook_functions(void);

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

int hfi1_pio_init(struct opasnc_reason *why);
void hfi1_pio_exit(void);
int hfi1_sdma_attach(struct opasnc_reason *why);

/* What the hooks call, with the arguments of the driver's functions. */
void hfi1_on_receive(const void *packet, enum opasnc_path path);
void hfi1_on_pio_copy(const void *dd, u64 pbc, const void *data, size_t dwords);
void hfi1_on_pio_start(const void *pbuf, u64 pbc, const void *data, size_t len);
void hfi1_on_pio_mid(const void *pbuf, const void *data, size_t len);
void hfi1_on_pio_end(const void *pbuf);
void hfi1_on_rcvctrl(u32 op, const void *rcd);
void hfi1_on_free_context(const void *rcd);
void hfi1_on_modify_qp(struct ib_qp *qp, const struct ib_qp_attr *attr,
		       int mask);
void hfi1_on_reset_qp(struct ib_qp *qp);
void hfi1_on_share(const void *private, const void *rcd, bool opens);

#endif /* OPASNC_HFI1_H */
