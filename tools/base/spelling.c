// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/spelling.h"

#define LONGEST 64
#define SEPARATORS "._- "
#define LETTERS_AN_EDIT 5
#define SHORTEST_PART 4
#define SHORTEST_REST 6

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

/*
 * A slip of the finger, and not another word. Short names, and those that differ
 * in a digit or in their first letter alone, are other protocols: tcp is no
 * misspelling of rc, nor ipv4 of ipv6, nor iser of user.
 */
static bool is_slip(const char *typed, const char *name, unsigned int edits)
{
	size_t at = 0, start;

	if (edits > max(strlen(typed) / LETTERS_AN_EDIT, 1UL))
		return false;
	while (typed[at] && fold(typed[at]) == fold(name[at]))
		at++;
	if (!at && *typed && *name && spelling_same(typed + 1, name + 1))
		return false;
	for (start = at; start && !strchr(SEPARATORS, typed[start - 1]);)
		start--;
	return strcspn(typed + start, SEPARATORS) >= SHORTEST_PART &&
	       !isdigit((u8)typed[at]) && !isdigit((u8)name[at]);
}

static void consider(struct nearest *nearest, const char *name,
		     unsigned int distance)
{
	if (nearest->distance == distance && nearest->name &&
	    strcmp(nearest->name, name))
		nearest->name = NULL; /* a tie */
	else if (!nearest->distance || distance < nearest->distance)
		*nearest = (struct nearest){ nearest->typed, name, distance };
}

/* To leave out the first part of a long name counts as half a mistake. */
void nearest_offer(struct nearest *nearest, const char *name)
{
	const char *typed = nearest->typed, *rest = strpbrk(name, ". ");
	unsigned int edits = edit_distance(typed, name);

	if (is_slip(typed, name, edits))
		consider(nearest, name, 2 * edits + 1);
	if (!rest || strlen(++rest) < SHORTEST_REST)
		return;
	edits = edit_distance(typed, rest);
	if (!edits || is_slip(typed, rest, edits))
		consider(nearest, name, 2 * edits + 2);
}

const char *nearest_hint(struct nearest *nearest, const char *otherwise)
{
	struct text word = {};

	if (!nearest->name)
		return otherwise;
	text_as_word(&word, nearest->name);
	snprintf(nearest->hint, sizeof(nearest->hint), "did you mean \"%s\"?",
		 text_cstr(&word));
	text_free(&word);
	return nearest->hint;
}
