/* SPDX-License-Identifier: GPL-2.0 */
/* What the word in hand means. Both functions fail if it means nothing. */
#ifndef FILTER_LOOKUP_H
#define FILTER_LOOKUP_H

#include "filter/lexer.h"

/**
 * struct subject - what a name stands for: one of the first three
 * @expression: a longer way to say it
 * @parts: a bit for each part of that name
 * @count: how many @fields, of which any may fit
 * @fields: they are alike in all but place
 * @name: its usual spelling
 * @mask: the bits of the fields to look at
 */
struct subject {
	const char *expression;
	u64 parts;
	u32 count;
	enum field_id fields[2];
	const char *name;
	u128 mask;
};

/* One number, or a subnet. A name may mean it only @when a test passes. */
struct value {
	struct range range;
	const struct test *when;
};

struct subject lookup_subject(const struct lexer *lexer);
struct value lookup_value(const struct lexer *lexer,
			  const struct subject *subject);

#endif /* FILTER_LOOKUP_H */
