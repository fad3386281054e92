/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FILTER_RELATION_H
#define FILTER_RELATION_H

#include "filter/lookup.h"

/* Read what follows the name of a field, and its mask: perhaps nothing. */
const struct node *parse_relation(struct lexer *lexer,
				  const struct operand *operand);

#endif /* FILTER_RELATION_H */
