/* SPDX-License-Identifier: GPL-2.0 */
/* Hiding keys and the data of applications, by keeping only what is known. */
#ifndef DECODE_MASK_H
#define DECODE_MASK_H

#include "stream/record.h"

/*
 * Copy @size bytes of @rec, with zeros for all but its known bytes. The first
 * zeroes the transport's keys too; the second leaves a management packet whole.
 */
void mask_copy(struct record *copy, const struct record *rec, u32 size);
void mask_copy_headers(struct record *copy, const struct record *rec, u32 size);

/* Flag in @hidden each byte of a management packet that may be a manager's key. */
void mask_find_keys(const struct record *rec, u8 *hidden);

#endif /* DECODE_MASK_H */
