/* SPDX-License-Identifier: GPL-2.0 */
/* tcpdump's way to write a test: qualifiers, then a value. */
#ifndef FILTER_QUALIFIER_H
#define FILTER_QUALIFIER_H

#include "filter/lookup.h"

enum direction { DIR_EITHER, DIR_SRC, DIR_DST, DIR_BOTH };

/**
 * struct qualifiers - what the values that follow are compared with
 * @protocol: a word that the packet must match too, as in "tcp port 22"; or NULL
 * @direction: which end
 * @kind: such as "host" or "port"; NULL if it is the @operand, or nothing yet
 * @operand: a field that the last test compared for equality
 */
struct qualifiers {
	const char *protocol;
	enum direction direction;
	const struct qualifier_kind *kind;
	struct operand operand;
};

/* Read some, if the token in hand begins them. */
bool qualifiers_parse(struct lexer *lexer, struct qualifiers *q);

/* The test for the value in hand. */
const struct node *qualifiers_test(struct lexer *lexer,
				   const struct qualifiers *q);

/* Can the word in hand, which is no name, be one more value for them? */
bool qualifiers_repeat(const struct lexer *lexer, const struct qualifiers *q);

#endif /* FILTER_QUALIFIER_H */
