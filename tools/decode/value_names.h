/* SPDX-License-Identifier: GPL-2.0 */
/* The names of values. */
#ifndef DECODE_VALUE_NAMES_H
#define DECODE_VALUE_NAMES_H

#include "decode/part.h"

struct value_name {
	u32 value;
	const char *text;
};

/**
 * struct value_names - a table of names
 * @list: in rising order of value
 * @count: how many
 * @when: the packets that it is for
 * @next: a further table for the same field
 */
struct value_names {
	const struct value_name *list;
	u32 count;
	struct condition when;
	const struct value_names *next;
};

/* NULL if this one table has no name for @value. */
const char *name_of(const struct value_names *names, u64 value);

/* The same for opcode_names, which every line would search. */
extern const char *opcode_name[256];

/* The same, for the tables that depend on a MAD's management class. */
const char *mad_attribute_name(u8 class, u16 attribute);

/*
 * The first reason that a status gives, or NULL if it has no name. The
 * direction bit of a directed-route SMP is ignored.
 */
const char *mad_status_name(u8 class, u16 status);

/* How long an RNR NAK's syndrome says to wait. */
u32 rnr_timer_us(u8 syndrome);

#include "decode/declarations.def"

#endif /* DECODE_VALUE_NAMES_H */
