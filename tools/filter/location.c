// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "filter/location.h"

enum implication { UNKNOWN, PASSES, FAILS };

struct bit_range location_bits(const struct location *location,
			       struct bit_range bits)
{
	if (bits.address & IN_PART)
		bits.address +=
			OPASNC_LOAD(location->layer, location->base) - IN_PART;
	return bits;
}

/* What can be said of @test in a packet that has passed @known. */
static enum implication implied_by(const struct condition *known,
				   const struct condition *test)
{
	const struct bit_range *a = &known->bits, *b = &test->bits;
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

/* Returns false if no packet can then fit the location. */
static bool add_tests(struct location *location, const struct condition *tests,
		      u32 count)
{
	for (; count && tests->bits.width; count--, tests++) {
		enum implication implied = UNKNOWN;
		struct condition test = *tests;

		test.bits = location_bits(location, test.bits);
		for (u32 i = 0; i < location->count && implied == UNKNOWN; i++)
			implied = implied_by(&location->tests[i], &test);
		if (implied == FAILS)
			return false;
		assert(location->count < ARRAY_SIZE(location->tests));
		if (implied == UNKNOWN)
			location->tests[location->count++] = test;
	}
	return true;
}

/* Add to @list those of @locations that can pass the tests, moved on by @offset. */
static struct location *narrow(struct location *list,
			       struct location *locations,
			       const struct condition *tests, u32 count,
			       u32 offset)
{
	while (locations) {
		struct location *location = locations;

		locations = location->next;
		if (!add_tests(location, tests, count))
			continue;
		location->base += offset;
		location->next = list;
		list = location;
	}
	return list;
}

struct location *locations_of_part(struct compiler *c, enum part_id part)
{
	const struct position *position = parts[part].positions;
	struct location *list = NULL;

	if (!position) {
		list = compiler_alloc(c, sizeof(*list));
		list->layer = part;
		return list;
	}
	for (; position->tests[0].bits.width; position++)
		list = narrow(list, locations_of_part(c, position->parent),
			      position->tests, ARRAY_SIZE(position->tests),
			      position->offset);
	return list;
}

struct location *locations_of_row(struct compiler *c, const struct field *row)
{
	return narrow(NULL, locations_of_part(c, row->part), row->when,
		      ARRAY_SIZE(row->when), 0);
}

const struct node *location_has_layer(struct compiler *c,
				      const struct location *location)
{
	struct bit_range bit = { OPASNC_META_LAYERS, location->layer, 1 };

	return location->layer == PART_SNC ? &node_true :
					     node_between(c, bit, 1, 1);
}

const struct node *location_passes(struct compiler *c,
				   const struct location *location)
{
	const struct node *node = &node_true;

	for (u32 i = 0; i < location->count; i++)
		node = node_and(c, node,
				node_condition(c, &location->tests[i]));
	return node;
}

const struct node *location_holds(struct compiler *c,
				  const struct location *location, u32 len)
{
	struct bit_range length =
		BITS(OPASNC_LAYER_LEN(location->layer), 31, 0);

	return node_between(c, length, location->base + len, ~0U);
}
