// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of learnt fields. To the rest of a program, each is a word that is 0 or
 * 1. The module gets a coarser program in its place; see emit.c.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/search.h"
#include "base/spelling.h"
#include "filter/compiler.h"

static const struct node *parse_or(struct compiler *c, const char *text,
				   const struct node *otherwise)
{
	return text ? parse_expression(c, text) : otherwise;
}

static bool is_new_field(const struct compiler *c,
			 const struct learnt_field *field)
{
	for (u32 i = 0; i < c->nr_learnt; i++)
		if (c->learnt[i].field == field)
			return false;
	return true;
}

/* Returns its index. */
static u32 add_test(struct compiler *c, const struct learnt_test *test)
{
	u32 index = c->nr_learnt++;

	c->learnt = xreallocarray(c->learnt, c->nr_learnt, sizeof(*test));
	c->learnt[index] = *test;
	if (index == OPASNC_MAX_LOADS)
		compiler_too_complex(c);
	return index;
}

const struct node *
compare_by(struct compiler *c,
	   bool (*passes)(struct packet_info *pi, const void *value),
	   const void *value, size_t size, const struct node *only_in)
{
	const struct learnt_test test = {
		.passes = passes,
		.text = memcpy(xzalloc(size), value, size),
	};

	return node_learnt(c, add_test(c, &test), only_in);
}

const struct node *compare_learnt(struct compiler *c,
				  const struct learnt_field *field,
				  const struct comparison *comparison,
				  const char *text)
{
	struct learnt_test test = { field,
				    .text = text ? xstrdup(text) : NULL };
	bool is_new = is_new_field(c, field);
	u32 index;

	if (comparison) {
		size_t size = comparison->count * sizeof(struct range);

		test.comparison = *comparison;
		test.comparison.ranges =
			memcpy(xzalloc(size), comparison->ranges, size);
	}
	index = add_test(c, &test);
	if (is_new)
		c->teachers =
			node_or(c, c->teachers,
				parse_or(c, field->taught_by, &node_false));
	return node_learnt(c, index, parse_or(c, field->only_in, &node_true));
}

void learnt_tests_free(struct learnt_test *tests, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		free((void *)tests[i].comparison.ranges);
		free(tests[i].text);
	}
	free(tests);
}

static bool ends_below(const void *range, const void *number)
{
	return ((const struct range *)range)->high < *(const u128 *)number;
}

static bool is_in(const struct comparison *comparison, u128 number)
{
	const struct range *ranges = comparison->ranges;
	size_t at;

	number &= comparison->mask;
	at = lower_bound(&number, ranges, comparison->count, sizeof(*ranges),
			 ends_below);
	return at < comparison->count && ranges[at].low <= number;
}

static bool spells(const char *text, u64 number)
{
	u64 spelt;

	return spelling_number(text, &spelt) && spelt == number;
}

noinline bool learnt_test_passes(const struct filter *filter, u32 index,
				 struct packet_info *pi)
{
	const struct learnt_test *test = &filter->learnt[index];
	struct learnt_value value = {};

	if (!test->field)
		return test->passes(pi, test->text);
	if (!test->field->get(pi, &value))
		return false;
	if (test->text)
		return !strcmp(value.text, test->text) ||
		       (value.numbered && spells(test->text, value.number));
	return !test->comparison.count ||
	       is_in(&test->comparison, value.number) !=
		       test->comparison.negated;
}
