// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "decode/spelling.h"

#define LONGEST 64

bool spelling_number(const char *word, u64 *value)
{
	bool hex = !strncasecmp(word, "0x", 2);
	const char *digits = hex ? word + 2 : word;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" :
						    "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return !errno;
}

static int fold(char c)
{
	return c == ' ' || c == '-' ? '_' : tolower((u8)c);
}

bool spelling_same(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " _-");
		b += strspn(b, " _-");
		if (fold(*a) != fold(*b) || !*a)
			return !*a && !*b;
	}
}

void text_as_word(struct text *t, const char *name)
{
	for (; *name; name++)
		text_char(t, *name == ' ' ? '_' : *name);
}

/* Letters added, dropped or changed, and neighbours swapped. */
static unsigned int edit_distance(const char *a, const char *b)
{
	size_t m = strnlen(a, LONGEST), n = strnlen(b, LONGEST);
	u8 d[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= m; i++) {
		for (size_t j = 0; j <= n; j++) {
			int best = i + j;

			if (i && j) {
				best = min(d[i - 1][j], d[i][j - 1]) + 1;
				best = min(best,
					   d[i - 1][j - 1] + (fold(a[i - 1]) !=
							      fold(b[j - 1])));
			}
			if (i > 1 && j > 1 &&
			    fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				best = min(best, d[i - 2][j - 2] + 1);
			d[i][j] = best;
		}
	}
	return d[m][n];
}

/* To leave out the first parts of a name counts as half a mistake. */
void nearest_offer(struct nearest *nearest, const char *name)
{
	unsigned int distance = 2 * edit_distance(nearest->typed, name);

	for (const char *end = name; (end = strpbrk(end, ". "));) {
		end++;
		distance = min(distance,
			       1 + 2 * edit_distance(nearest->typed, end));
	}
	if (!nearest->name || distance < nearest->distance) {
		nearest->name = name;
		nearest->distance = distance;
	}
}
