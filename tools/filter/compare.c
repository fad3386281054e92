// SPDX-License-Identifier: GPL-2.0
/* From a comparison on a field to tests on the words that hold it. */
#include "filter/location.h"
#include "stream/owner.h"

#define MAX_PIECES 4U

/* A number's bits, each piece within one word, the upper ones first. */
struct pieces {
	struct bit_range bits[MAX_PIECES];
	u32 count;
};

static const struct node *in_ranges(struct compiler *c,
				    const struct bit_range *bits, u32 pieces,
				    struct comparison comparison);

/**
 * struct split - a comparison being split at its first piece
 * @c: the compiler
 * @bits: that piece, and those after it
 * @pieces: how many
 * @mask: the mask of the first
 * @top: the value of the first that @rest is for
 * @rest: what the others must then be
 * @ranges: where @rest's ranges are gathered
 * @tree: the alternatives so far
 */
struct split {
	struct compiler *c;
	const struct bit_range *bits;
	u32 pieces;
	u32 mask;
	u32 top;
	struct comparison rest;
	struct range *ranges;
	const struct node *tree;
};

static const struct node *split_top(struct split *s, u32 low, u32 high)
{
	return node_test(s->c, *s->bits, s->mask, &(struct range){ low, high },
			 1);
}

static void split_flush(struct split *s)
{
	const struct node *rest;

	if (!s->rest.count)
		return;
	rest = in_ranges(s->c, s->bits + 1, s->pieces - 1, s->rest);
	s->tree = node_or(s->c, s->tree,
			  node_and(s->c, split_top(s, s->top, s->top), rest));
	s->rest.count = 0;
}

static void split_add(struct split *s, u32 top, u128 low, u128 high)
{
	if (top != s->top)
		split_flush(s);
	s->top = top;
	s->ranges[s->rest.count++] = (struct range){ low, high };
}

static u32 total_width(const struct bit_range *bits, u32 pieces)
{
	u32 width = 0;

	while (pieces--)
		width += bits[pieces].width;
	return width;
}

/*
 * A range is up to three things: the end of one value of the first piece, some
 * whole values, and the start of another.
 */
static void split_range(struct split *s, struct range range)
{
	u32 width = total_width(s->bits + 1, s->pieces - 1);
	u128 full = all_ones(width);
	u32 first = range.low >> width, last = range.high >> width;

	if (first == last) {
		split_add(s, first, range.low & full, range.high & full);
		return;
	}
	split_add(s, first, range.low & full, full);
	if (last - first > 1)
		s->tree = node_or(s->c, s->tree,
				  split_top(s, first + 1, last - 1));
	split_add(s, last, 0, range.high & full);
}

static const struct node *in_ranges(struct compiler *c,
				    const struct bit_range *bits, u32 pieces,
				    struct comparison comparison)
{
	u128 most = all_ones(total_width(bits, pieces));
	struct split s = {
		.c = c,
		.bits = bits,
		.pieces = pieces,
		.mask = comparison.mask >> total_width(bits + 1, pieces - 1),
		.rest.mask = comparison.mask,
		.tree = &node_false,
	};

	if (pieces == 1)
		return node_test(c, *bits, s.mask, comparison.ranges,
				 comparison.count);
	s.ranges = compiler_alloc(c, comparison.count * sizeof(*s.ranges));
	s.rest.ranges = s.ranges;
	for (u32 i = 0; i < comparison.count; i++) {
		struct range range = comparison.ranges[i];

		range.high = min(range.high, most);
		if (range.low <= most)
			split_range(&s, range);
	}
	split_flush(&s);
	return s.tree;
}

static struct bit_range own_word(const struct location *location, u32 offset)
{
	return location_bits(location,
			     (struct bit_range)BITS(IN_PART | offset, 31, 0));
}

static struct pieces row_pieces(const struct field *row,
				const struct location *location)
{
	struct pieces p = {};

	for (; p.count < min(row->size / 4U, MAX_PIECES); p.count++)
		p.bits[p.count] = own_word(location, row->offset + 4 * p.count);
	for (; p.count < 2 && row->bits[p.count].width; p.count++)
		p.bits[p.count] = location_bits(location, row->bits[p.count]);
	return p;
}

/* How much of its part must be there for a row to be read. */
static u32 row_reach(const struct field *row)
{
	u32 reach = row->offset + row->size;

	for (size_t i = 0; i < ARRAY_SIZE(row->bits); i++)
		if (row->bits[i].address & IN_PART)
			reach = max(reach, 4 + (row->bits[i].address &
						OPASNC_LOAD_OFFSET));
	return reach;
}

/*
 * The row is at this location, and @value holds. What is not there loads as 0, so
 * if that fails @value anyway, the packet's length need not be looked at.
 */
static const struct node *at_location(struct compiler *c,
				      const struct field *row,
				      const struct location *location,
				      const struct node *value, bool zero_fails)
{
	const struct node *node = location_passes(c, location);
	u32 reach = row_reach(row);

	if (!reach || location->count)
		node = node_and(c, location_has_layer(c, location), node);
	if (reach && !zero_fails)
		node = node_and(c, node, location_holds(c, location, reach));
	return node_and(c, node, value);
}

static const struct node *number_at(struct compiler *c, const struct field *row,
				    const struct location *location,
				    const struct comparison *comparison)
{
	bool has_zero = comparison->count && !comparison->ranges->low;
	struct pieces p = row_pieces(row, location);
	const struct node *value = in_ranges(c, p.bits, p.count, *comparison);

	if (comparison->negated)
		value = node_not(c, value);
	return at_location(c, row, location, value,
			   p.count == 1 && has_zero == comparison->negated);
}

/* Most of the rows of "qp" are for jobs' contexts, which few filters ask about. */
static bool tells_contexts_apart(const struct comparison *comparison)
{
	for (u32 i = 0; i < comparison->count; i++)
		if (comparison->ranges[i].low <= (CONTEXT_QP_BASE | 0xffff) &&
		    comparison->ranges[i].high >= CONTEXT_QP_BASE)
			return true;
	return ~comparison->mask & 0xffffff;
}

const struct node *compare_number(struct compiler *c, enum field_id id,
				  const struct comparison *comparison)
{
	const struct field *row = &fields[id];
	const struct node *tree = &node_false;

	if (id == FIELD_QP && !tells_contexts_apart(comparison)) {
		tree = compare_number(c, FIELD_BTH_DESTQP, comparison);
		while (row->part != PART_FM)
			row = field_next_row(row);
	}
	for (; row; row = field_next_row(row))
		for (const struct location *location = locations_of_row(c, row);
		     location; location = location->next)
			tree = node_or(c, tree,
				       number_at(c, row, location, comparison));
	return tree;
}

/* The text is there, and then a NUL unless it fills the field. */
static const struct node *text_at(struct compiler *c, const struct field *row,
				  const struct location *location,
				  const char *text, u32 len)
{
	const struct node *node = &node_true;
	u32 end = min(len + 1, (u32)row->size);

	for (u32 at = 0; at < end; at += 4) {
		struct bit_range bits = own_word(location, row->offset + at);
		u32 value = 0;

		bits.width = 8 * min(end - at, 4U);
		bits.shift = 32 - bits.width;
		for (u32 i = at; i < at + bits.width / 8; i++)
			value = value << 8 | (i < len ? (u8)text[i] : 0);
		node = node_and(c, node, node_between(c, bits, value, value));
	}
	return node;
}

/* With no @text, this is whether the field is there at all. */
const struct node *compare_text(struct compiler *c, enum field_id id,
				const char *text, u32 len)
{
	const struct node *tree = &node_false, *value = &node_true;

	for (const struct field *row = &fields[id]; row;
	     row = field_next_row(row)) {
		for (const struct location *location = locations_of_row(c, row);
		     location; location = location->next) {
			if (text)
				value = text_at(c, row, location, text, len);
			tree = node_or(c, tree,
				       at_location(c, row, location, value,
						   false));
		}
	}
	return tree;
}

const struct node *compare_has_field(struct compiler *c, enum field_id id)
{
	return compare_text(c, id, NULL, 0);
}

const struct node *compare_has_part(struct compiler *c, enum part_id part)
{
	const struct node *tree = &node_false;

	for (const struct location *location = locations_of_part(c, part);
	     location; location = location->next) {
		const struct node *node =
			node_and(c, location_has_layer(c, location),
				 location_passes(c, location));

		if (location->base)
			node = node_and(c, node,
					location_holds(c, location, 4));
		tree = node_or(c, tree, node);
	}
	return tree;
}
