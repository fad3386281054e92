/* SPDX-License-Identifier: GPL-2.0 */
/* All of a packet's fields, and its bytes. */
#ifndef PRINT_DETAIL_H
#define PRINT_DETAIL_H

#include "print/print.h"
#include "track/packet_info.h"

/* A line for each field, or members to follow others in a JSON object. */
void detail_fields(struct text *t, const struct record *rec,
		   const struct print_config *config);
void detail_learnt(struct text *t, struct packet_info *pi,
		   const struct print_config *config);
void detail_bytes(struct text *t, const struct record *rec,
		  const struct print_config *config);

/* The line for one field, with no indent, if the packet has it. */
void detail_line(struct text *t, struct packet *p, enum field_id id);

#endif /* PRINT_DETAIL_H */
