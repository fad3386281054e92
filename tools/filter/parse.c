// SPDX-License-Identifier: GPL-2.0
/*
 *	any  = all { "or" all }
 *	all  = term { "and" term }
 *	term = { "not" } ( "(" any ")" | word | masked relation |
 *			   "(" masked ")" relation | [ qualifiers ] value )
 *	masked = field [ "&" number ]
 *
 * As in tcpdump, a value alone is tested as the one before it was: "lid 1 or 2".
 */
#include "base/spelling.h"
#include "filter/qualifier.h"
#include "filter/relation.h"

static const struct node *parse_any(struct lexer *lexer, u32 depth);

static void parse_mask(struct lexer *lexer, struct operand *operand)
{
	u64 mask;

	if (lexer->token != TOKEN_MASK)
		return;
	if (operand->field->format >= FORMAT_GID)
		lexer_fail(lexer, "%s takes no mask", operand->name);
	lexer_next(lexer);
	if (lexer->token != TOKEN_WORD || !spelling_number(lexer->word, &mask))
		lexer_fail(lexer,
			   "expected a number after \"&\"; or write \"&&\"");
	operand->mask = mask;
	lexer_next(lexer);
}

static const struct node *parse_name(struct lexer *lexer, bool bracketed)
{
	const struct node *tree = &node_false;
	struct compiler *c = lexer->c;
	struct operand operand;

	if (lexer->token != TOKEN_WORD)
		lexer_fail(lexer,
			   "expected a field or a word, such as \"lid\"");
	operand = lookup_operand(lexer);
	*lexer->last = (struct qualifiers){};
	lexer_next(lexer);
	if (operand.count) {
		parse_mask(lexer, &operand);
		if (bracketed)
			lexer_next(lexer);
		if (lexer->token == TOKEN_EQ || lexer->token == TOKEN_WORD ||
		    lexer->token == TOKEN_STRING)
			lexer->last->operand = operand;
		return parse_relation(lexer, &operand);
	}
	if (lexer->token >= TOKEN_MASK)
		lexer_fail(lexer, "%s takes no value", operand.name);
	if (operand.expression)
		return parse_expression(c, operand.expression);
	for (enum part_id part = 0; part < NR_PARTS; part++)
		if (parts[part].name && !strcmp(parts[part].name, operand.name))
			tree = node_or(c, tree, compare_has_part(c, part));
	return tree;
}

/* Just after a bracket: is this "(pkey & 0x7fff) == 1"? */
static bool mask_is_bracketed(struct lexer ahead)
{
	return lexer_take(&ahead, TOKEN_WORD) &&
	       lexer_take(&ahead, TOKEN_MASK) &&
	       lexer_take(&ahead, TOKEN_WORD) &&
	       lexer_take(&ahead, TOKEN_CLOSE) &&
	       (ahead.token >= TOKEN_IN || ahead.token == TOKEN_NOT);
}

static const struct node *parse_brackets(struct lexer *lexer, u32 depth)
{
	size_t open = lexer->offset;
	const struct node *tree;

	if (depth == FILTER_MAX_DEPTH)
		lexer_fail(lexer, "brackets nest too deep: the limit is %d",
			   FILTER_MAX_DEPTH);
	lexer_next(lexer);
	if (mask_is_bracketed(*lexer))
		return parse_name(lexer, true);
	tree = parse_any(lexer, depth + 1);
	if (lexer->token == TOKEN_END)
		compiler_fail(lexer->c, open, "this bracket is not closed");
	if (!lexer_take(lexer, TOKEN_CLOSE))
		lexer_fail(lexer, "expected \"and\", \"or\" or \")\"");
	return tree;
}

static bool is_bare_value(const struct lexer *lexer)
{
	return (lexer->token == TOKEN_STRING ||
		(lexer->token == TOKEN_WORD && !lookup_is_name(lexer->word))) &&
	       qualifiers_repeat(lexer, lexer->last);
}

static const struct node *parse_test(struct lexer *lexer, u32 depth)
{
	bool qualified = qualifiers_parse(lexer, lexer->last);

	if (lexer->token == TOKEN_OPEN)
		return parse_brackets(lexer, depth);
	if (qualified || is_bare_value(lexer))
		return qualifiers_test(lexer, lexer->last);
	return parse_name(lexer, false);
}

static const struct node *parse_term(struct lexer *lexer, u32 depth)
{
	const struct node *tree;
	bool negated = false;

	while (lexer_take(lexer, TOKEN_NOT))
		negated = !negated;
	tree = parse_test(lexer, depth);
	return negated ? node_not(lexer->c, tree) : tree;
}

static const struct node *parse_all(struct lexer *lexer, u32 depth)
{
	const struct node *tree = parse_term(lexer, depth);

	while (lexer_take(lexer, TOKEN_AND))
		tree = node_and(lexer->c, tree, parse_term(lexer, depth));
	return tree;
}

static const struct node *parse_any(struct lexer *lexer, u32 depth)
{
	const struct node *tree = parse_all(lexer, depth);

	while (lexer_take(lexer, TOKEN_OR))
		tree = node_or(lexer->c, tree, parse_all(lexer, depth));
	return tree;
}

const struct node *parse_expression(struct compiler *c, const char *text)
{
	struct qualifiers last = {};
	struct lexer lexer = { c, text, .last = &last };
	const struct node *tree;

	lexer_next(&lexer);
	if (lexer.token == TOKEN_END)
		return &node_true;
	tree = parse_any(&lexer, 0);
	if (lexer.token == TOKEN_CLOSE)
		lexer_fail(&lexer, "this bracket was not opened");
	if (lexer.token != TOKEN_END)
		lexer_fail(&lexer, "expected \"and\" or \"or\"");
	return tree;
}
