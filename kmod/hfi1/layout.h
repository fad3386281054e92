/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading members of the driver's private structures.
 *
 * No layout is taken on trust, built in or supplied. Each path reads with
 * hfi1_peek(), which cannot fault, until a packet has proved its offsets.
 */
#ifndef OPASNC_HFI1_LAYOUT_H
#define OPASNC_HFI1_LAYOUT_H

#include "hfi1.h"

struct hfi1_layout {
	u32 offset[OPASNC_NR_OFFSETS];
	u32 given[OPASNC_NR_OFFSETS]; /* without what context.c has found */
	bool contexts_proved;
	bool receive_proved;
	bool pio_proved;
	bool sdma_proved;
	bool disproved; /* so drop it with the hooks */
};

extern struct hfi1_layout hfi1_layout;

#define hfi1_at(base, member) \
	((const void *)(base) + hfi1_layout.offset[OPASNC_OFF_##member])

#define hfi1_get(type, base, member) (*(type const *)hfi1_at(base, member))
#define hfi1_ptr(base, member) hfi1_get(const void *, base, member)

/* Read into *@to; true if that worked. */
#define hfi1_peek(to, base, member)                                  \
	({                                                           \
		typeof(to) _to = (to);                               \
		hfi1_read(_to, hfi1_at(base, member), sizeof(*_to)); \
	})

bool hfi1_read(void *to, const void *from, size_t len);
/* Is @address, which may be anything, the byte at @direct in the direct map? */
bool hfi1_is_at(const void *address, const void *direct);
void hfi1_layout_reset(void);
int hfi1_layout_set(const u32 *offsets, bool in_use,
		    struct netlink_ext_ack *extack);

/* The adapter at @dd, an unproved pointer; if there is none, @what is blamed. */
struct opasnc_adapter *hfi1_prove_adapter(const void *dd, const char *what);

#endif /* OPASNC_HFI1_LAYOUT_H */
