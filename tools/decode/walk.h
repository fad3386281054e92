/* SPDX-License-Identifier: GPL-2.0 */
/* Going through the fields of a packet. */
#ifndef DECODE_WALK_H
#define DECODE_WALK_H

#include "decode/field.h"

typedef void field_visitor(void *arg, struct packet *p, enum field_id id);

/* Visit each field that is at least as secret as @least, if its part is there. */
void packet_walk(struct packet *p, enum secrecy least, field_visitor *visit,
		 void *arg);

/* The same, for the fields that packet_next_record() moves. */
void packet_walk_record(struct packet *p, enum secrecy least,
			field_visitor *visit, void *arg);

#endif /* DECODE_WALK_H */
