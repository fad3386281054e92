/* SPDX-License-Identifier: GPL-2.0 */
/* Going through the fields of a packet. */
#ifndef DECODE_WALK_H
#define DECODE_WALK_H

#include "decode/field.h"

/*
 * Call @visit for each field from @first on that is at least as secret as
 * @least, and whose part the packet has.
 */
void packet_walk(struct packet *p, enum field_id first, enum secrecy least,
		 void (*visit)(void *arg, struct packet *p, enum field_id id),
		 void *arg);

#endif /* DECODE_WALK_H */
