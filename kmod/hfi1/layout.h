/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading members of the driver's private structures.
 *
 * No layout is taken on trust, built in or supplied. Each path reads with
 * hfi1_peek(), which cannot fault, until a packet has proved its offsets.
 *
 * An offset past a structure's end can fit by chance, in a neighbouring object or
 * stack frame, and fail for the next packet. The true member then comes before
 * it, so a pointer is proved only if it is the first word that fits.
 */
#ifndef OPASNC_HFI1_LAYOUT_H
#define OPASNC_HFI1_LAYOUT_H

#include "hfi1.h"

struct hfi1_layout {
	u32 offset[OPASNC_NR_OFFSETS];
	u32 given[OPASNC_NR_OFFSETS]; /* without what context.c has found */
	u32 entry_len; /* of the kernel's queues; 0 until receiving is proved */
	bool contexts_proved;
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
/* Is there no word before the @member of @base of which @fits(word, @arg) holds? */
bool hfi1_is_first(const void *base, enum opasnc_offset member,
		   bool (*fits)(const void *word, u32 arg), u32 arg);
/* Is there a pointer to an RDMA device @offset bytes into @base? */
bool hfi1_has_device(const void *base, u32 offset);
/* The RDMA device that @member points to, if it is @base's first; else NULL. */
const void *hfi1_peek_device(const void *base, enum opasnc_offset member);
void hfi1_layout_reset(void);
int hfi1_layout_set(const u32 *offsets, bool in_use,
		    struct netlink_ext_ack *extack);

/* The adapter at @dd, an unproved pointer; if there is none, @what is blamed. */
struct opasnc_adapter *hfi1_prove_adapter(const void *dd, const char *what);

#endif /* OPASNC_HFI1_LAYOUT_H */
