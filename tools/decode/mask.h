/* SPDX-License-Identifier: GPL-2.0 */
/* Hiding keys and the data of applications, by keeping only what is known. */
#ifndef DECODE_MASK_H
#define DECODE_MASK_H

#include "decode/field.h"

/*
 * Copy @size bytes of @p's record, with zeros for all but its known bytes. The
 * first zeroes the transport's keys too; the second leaves a management packet
 * whole. They may move @p on to its last record.
 */
void mask_copy(struct record *copy, struct packet *p, u32 size);
void mask_copy_headers(struct record *copy, struct packet *p, u32 size);

/* Flag in @hidden each byte of a management packet that may be a manager's key. */
void mask_find_keys(const struct record *rec, u8 *hidden);

#endif /* DECODE_MASK_H */
