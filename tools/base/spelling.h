/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and names as people type them. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/text.h"

/* Decimal, or hex after 0x, and nothing else. A leading 0 is not octal. */
bool spelling_number(const char *word, u64 *value);

/* Letter case, spaces, hyphens and underscores make no difference. */
bool spelling_same(const char *a, const char *b);

/* Add a value's name as one word: "no records" is no_records. */
void text_as_word(struct text *t, const char *name);

/* The search for the one known name that @typed may be a misspelling of. */
struct nearest {
	const char *typed;
	const char *name;
	unsigned int distance;
	char hint[96];
};

void nearest_offer(struct nearest *nearest, const char *name);

/* "did you mean...", if there is such a name. */
const char *nearest_hint(struct nearest *nearest, const char *otherwise);

#endif /* BASE_SPELLING_H */
