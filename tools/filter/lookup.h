/* SPDX-License-Identifier: GPL-2.0 */
/* What the word in hand means. Both functions fail if it means nothing. */
#ifndef FILTER_LOOKUP_H
#define FILTER_LOOKUP_H

#include "filter/lexer.h"

/**
 * struct operand - an expression, fields, or else the parts that have @name
 * @expression: a longer way to say it
 * @count: how many @fields, of which any may fit
 * @fields: they are alike in all but position
 * @learnt: the one field, if it is not among those
 * @field: its first row, or that of the first of @fields
 * @width: its bits
 * @name: its usual spelling
 * @mask: the bits of the fields to look at
 */
struct operand {
	const char *expression;
	u32 count;
	enum field_id fields[2];
	const struct learnt_field *learnt;
	const struct field *field;
	u32 width;
	const char *name;
	u128 mask;
};

/* One number, or a subnet. A name may mean it only @when a test passes. */
struct literal {
	struct range range;
	const struct condition *when;
};

/* These two take a name, and do not fail. The first is for a known one. */
struct operand lookup_field(const char *name);
bool lookup_is_name(const char *name);

struct operand lookup_operand(const struct lexer *lexer);
struct literal lookup_literal(const struct lexer *lexer,
			      const struct operand *operand);

#endif /* FILTER_LOOKUP_H */
