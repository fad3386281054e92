/* SPDX-License-Identifier: GPL-2.0 */
/* LIDs, and the one way to spell them. */
#ifndef DECODE_LID_H
#define DECODE_LID_H

#include "base/text.h"

#define FIRST_MULTICAST_LID 0xc000
#define FIRST_MULTICAST_LID_16B 0xf00000

static inline bool lid_is_unicast(u32 lid)
{
	if (lid > UINT16_MAX)
		return lid < FIRST_MULTICAST_LID_16B;
	return lid && lid < FIRST_MULTICAST_LID;
}

/* Ordinary LIDs are known by their decimal numbers, the special ones in hex. */
static inline void text_lid(struct text *t, u32 lid)
{
	if (lid < FIRST_MULTICAST_LID)
		text_dec(t, lid);
	else
		text_hex(t, lid);
}

#endif /* DECODE_LID_H */
