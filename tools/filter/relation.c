// SPDX-License-Identifier: GPL-2.0
/*
 *	relation = [ [ "==" | "!=" ] item | ( "<" | "<=" | ">" | ">=" ) value |
 *		     [ "not" ] "in" "{" item { [ "," ] item } "}" ]
 *	item     = value [ ".." value ]
 */
#include <stdlib.h>

#include "filter/relation.h"

/**
 * struct value_set - the values that an operand is compared with
 * @lexer: where they come from
 * @operand: the operand
 * @ranges: the plain numbers
 * @count: how many
 * @size: how many there is room for
 * @others: a tree for the texts, and for names that hold in some packets only
 */
struct value_set {
	struct lexer *lexer;
	const struct operand *operand;
	struct range *ranges;
	u32 count;
	u32 size;
	const struct node *others;
};

static const struct node *operand_is_there(struct compiler *c,
					   const struct operand *operand)
{
	const struct node *tree = &node_false;

	if (operand->learnt)
		return compare_learnt(c, operand->learnt, NULL, NULL);
	for (u32 i = 0; i < operand->count; i++)
		tree = node_or(c, tree,
			       compare_has_field(c, operand->fields[i]));
	return tree;
}

static const struct node *operand_in(struct compiler *c,
				     const struct operand *operand,
				     const struct range *ranges, u32 count,
				     bool negated)
{
	struct comparison comparison = { operand->mask, ranges, count,
					 negated };
	const struct node *tree = &node_false;

	if (operand->learnt)
		return compare_learnt(c, operand->learnt, &comparison, NULL);
	for (u32 i = 0; i < operand->count; i++)
		tree = node_or(c, tree,
			       compare_number(c, operand->fields[i],
					      &comparison));
	return tree;
}

static void add_range(struct value_set *set, struct range range)
{
	struct range *old = set->ranges;

	if (set->count == set->size) {
		set->size = 2 * set->size + 4;
		set->ranges = compiler_alloc(set->lexer->c,
					     set->size * sizeof(range));
		if (old)
			memcpy(set->ranges, old, set->count * sizeof(range));
	}
	set->ranges[set->count++] = range;
}

static const struct node *text_is(struct lexer *lexer,
				  const struct operand *operand)
{
	size_t len = strlen(lexer->word);

	if (operand->learnt)
		return compare_learnt(lexer->c, operand->learnt, NULL,
				      lexer->word);
	if (len > operand->field->size)
		lexer_fail(lexer, "%s holds at most %u bytes", operand->name,
			   operand->field->size);
	return compare_text(lexer->c, operand->fields[0], lexer->word, len);
}

static void add_text(struct value_set *set)
{
	struct lexer *lexer = set->lexer;

	if (lexer->token != TOKEN_WORD && lexer->token != TOKEN_STRING)
		lexer_fail(lexer, "expected a text in quotes");
	set->others =
		node_or(lexer->c, set->others, text_is(lexer, set->operand));
	lexer_next(lexer);
}

static void add_value(struct value_set *set)
{
	struct lexer *lexer = set->lexer;
	struct literal value = lookup_literal(lexer, set->operand);
	u32 width = set->operand->width;
	struct compiler *c = lexer->c;

	if (value.range.low > all_ones(width))
		lexer_fail(lexer, "too large: %s has %u bit%s",
			   set->operand->name, width, plural(width));
	lexer_next(lexer);
	if (lexer_take(lexer, TOKEN_RANGE)) {
		value.range.high =
			lookup_literal(lexer, set->operand).range.high;
		if (value.range.high < value.range.low)
			lexer_fail(lexer, "this range ends before it begins");
		lexer_next(lexer);
	}
	if (!value.when) {
		add_range(set, value.range);
		return;
	}
	set->others = node_or(
		c, set->others,
		node_and(c, node_condition(c, value.when),
			 operand_in(c, set->operand, &value.range, 1, false)));
}

static void add_item(struct value_set *set)
{
	if (set->operand->field->format == FORMAT_TEXT)
		add_text(set);
	else
		add_value(set);
}

static void add_list(struct value_set *set)
{
	struct lexer *lexer = set->lexer;

	if (!lexer_take(lexer, TOKEN_OPEN_SET))
		lexer_fail(lexer, "expected a set such as {1, 4..9}");
	do {
		add_item(set);
		lexer_take(lexer, TOKEN_COMMA);
	} while (lexer->token == TOKEN_WORD || lexer->token == TOKEN_STRING);
	if (!lexer_take(lexer, TOKEN_CLOSE_SET))
		lexer_fail(lexer, "expected a value or \"}\"");
}

static int by_low_end(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->low > b->low) - (a->low < b->low);
}

static void merge_ranges(struct value_set *set)
{
	struct range *last = set->ranges;

	qsort(set->ranges, set->count, sizeof(*last), by_low_end);
	for (u32 i = 1; i < set->count; i++) {
		struct range range = set->ranges[i];

		if (range.low <= last->high || range.low == last->high + 1)
			last->high = max(last->high, range.high);
		else
			*++last = range;
	}
	set->count = last + 1 - set->ranges;
}

/* Negated, it holds if the operand is there and no field of it is in the set. */
static const struct node *parse_set(struct lexer *lexer,
				    const struct operand *operand,
				    void (*add)(struct value_set *set),
				    bool negated)
{
	struct value_set set = { lexer, operand, .others = &node_false };
	struct compiler *c = lexer->c;
	const struct node *tree;

	add(&set);
	tree = set.others;
	if (set.count) {
		merge_ranges(&set);
		if (operand->count == 1 && tree == &node_false)
			return operand_in(c, operand, set.ranges, set.count,
					  negated);
		tree = node_or(c, tree,
			       operand_in(c, operand, set.ranges, set.count,
					  false));
	}
	if (!negated)
		return tree;
	return node_and(c, operand_is_there(c, operand), node_not(c, tree));
}

static const struct node *parse_order(struct lexer *lexer,
				      const struct operand *operand)
{
	enum token relation = lexer->token;
	struct range range, bound;

	if (operand->field->format == FORMAT_TEXT)
		lexer_fail(lexer, "%s is text, and has no order",
			   operand->name);
	lexer_next(lexer);
	bound = lookup_literal(lexer, operand).range;
	lexer_next(lexer);
	if (relation == TOKEN_LT && bound.low)
		range = (struct range){ 0, bound.low - 1 };
	else if (relation == TOKEN_LE)
		range = (struct range){ 0, bound.high };
	else if (relation == TOKEN_GT && ~bound.high)
		range = (struct range){ bound.high + 1, ~(u128)0 };
	else if (relation == TOKEN_GE)
		range = (struct range){ bound.low, ~(u128)0 };
	else
		return &node_false;
	return operand_in(lexer->c, operand, &range, 1, false);
}

/*
 * As in Wireshark, a field alone asks whether it is there, and a mask whether
 * any of its bits is set. A short word for a flag asks whether that is set.
 */
static const struct node *parse_nothing(struct compiler *c,
					const struct operand *operand)
{
	if (~operand->mask ||
	    (!operand->learnt && operand->fields[0] < FIRST_LONG_FIELD &&
	     operand->width == 1))
		return operand_in(c, operand, &(struct range){ 1, ~(u128)0 }, 1,
				  false);
	return operand_is_there(c, operand);
}

const struct node *parse_relation(struct lexer *lexer,
				  const struct operand *operand)
{
	enum token token = lexer->token;

	if (token < TOKEN_IN && token != TOKEN_WORD && token != TOKEN_STRING &&
	    token != TOKEN_NOT)
		return parse_nothing(lexer->c, operand);
	if (operand->field->format == FORMAT_BYTES)
		lexer_fail(lexer, "%s cannot be compared", operand->name);
	if (token >= TOKEN_LT)
		return parse_order(lexer, operand);
	if (lexer_take(lexer, TOKEN_NOT) && lexer->token != TOKEN_IN)
		lexer_fail(lexer,
			   "expected \"in\"; or put \"not\" before the name");
	if (lexer_take(lexer, TOKEN_IN))
		return parse_set(lexer, operand, add_list, token == TOKEN_NOT);
	if (token == TOKEN_EQ || token == TOKEN_NE)
		lexer_next(lexer);
	return parse_set(lexer, operand, add_item, token == TOKEN_NE);
}
