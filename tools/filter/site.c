// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "filter/site.h"

enum verdict { UNKNOWN, PASSES, FAILS };

struct slice site_bits(const struct site *site, struct slice bits)
{
	if (bits.address & IN_PART)
		bits.address += OPASNC_LOAD(site->layer, site->base) - IN_PART;
	return bits;
}

/* What can be said of @test in a packet that has passed @known. */
static enum verdict foresee(const struct test *known, const struct test *test)
{
	const struct slice *a = &known->bits, *b = &test->bits;
	bool inside;
	u32 value;

	if (a->address != b->address || a->shift > b->shift ||
	    a->shift + a->width < b->shift + b->width)
		return UNKNOWN;
	if (a->width == b->width && known->low == test->low &&
	    known->high == test->high)
		return known->negated == test->negated ? PASSES : FAILS;
	if (known->negated || known->low != known->high)
		return UNKNOWN;
	value = known->low >> (b->shift - a->shift) & all_ones(b->width);
	inside = value >= test->low && value <= test->high;
	return inside != test->negated ? PASSES : FAILS;
}

/* Returns false if no packet can then fit the site. */
static bool add_tests(struct site *site, const struct test *tests, u32 count)
{
	for (; count && tests->bits.width; count--, tests++) {
		enum verdict verdict = UNKNOWN;
		struct test test = *tests;

		test.bits = site_bits(site, test.bits);
		for (u32 i = 0; i < site->count && verdict == UNKNOWN; i++)
			verdict = foresee(&site->tests[i], &test);
		if (verdict == FAILS)
			return false;
		assert(site->count < ARRAY_SIZE(site->tests));
		if (verdict == UNKNOWN)
			site->tests[site->count++] = test;
	}
	return true;
}

/* Add to @list those of @sites that can pass the tests, moved on by @offset. */
static struct site *narrow(struct site *list, struct site *sites,
			   const struct test *tests, u32 count, u32 offset)
{
	while (sites) {
		struct site *site = sites;

		sites = site->next;
		if (!add_tests(site, tests, count))
			continue;
		site->base += offset;
		site->next = list;
		list = site;
	}
	return list;
}

struct site *sites_of_part(struct compiler *c, enum part_id part)
{
	const struct place *place = parts[part].places;
	struct site *list = NULL;

	if (!place) {
		list = compiler_alloc(c, sizeof(*list));
		list->layer = part;
		return list;
	}
	for (; place->tests[0].bits.width; place++)
		list = narrow(list, sites_of_part(c, place->parent),
			      place->tests, ARRAY_SIZE(place->tests),
			      place->offset);
	return list;
}

struct site *sites_of_row(struct compiler *c, const struct field *row)
{
	return narrow(NULL, sites_of_part(c, row->part), row->when,
		      ARRAY_SIZE(row->when), 0);
}

const struct node *site_has_layer(struct compiler *c, const struct site *site)
{
	struct slice bit = { OPASNC_META_LAYERS, site->layer, 1 };

	return site->layer == PART_SNC ? &node_true :
					 node_between(c, bit, 1, 1);
}

const struct node *site_passes(struct compiler *c, const struct site *site)
{
	const struct node *node = &node_true;

	for (u32 i = 0; i < site->count; i++)
		node = node_and(c, node, node_condition(c, &site->tests[i]));
	return node;
}

const struct node *site_holds(struct compiler *c, const struct site *site,
			      u32 len)
{
	struct slice length = BITS(OPASNC_LAYER_LEN(site->layer), 31, 0);

	return node_between(c, length, site->base + len, ~0U);
}
