// SPDX-License-Identifier: GPL-2.0
/* Making the nodes of a tree. What is constant folds away at once. */
#include "filter/compiler.h"

/* Far more than a program has room for; it bounds the time to find that out. */
#define MAX_NODES 100000

const struct node node_false = { NODE_FALSE };
const struct node node_true = { NODE_TRUE };

void error_fill(struct filter_error *error, size_t offset, const char *format,
		va_list args)
{
	vsnprintf(error->message, sizeof(error->message), format, args);
	error->offset = offset;
}

void compiler_fail(struct compiler *c, size_t offset, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_fill(c->error, offset, format, args);
	va_end(args);
	longjmp(c->failed, 1);
}

void compiler_too_complex(struct compiler *c)
{
	compiler_fail(c, 0, "too complex: the limit is %d instructions",
		      OPASNC_MAX_INSNS);
}

void *compiler_alloc(struct compiler *c, size_t size)
{
	return memset(obstack_alloc(&c->pool, size), 0, size);
}

static const struct node *node_new(struct compiler *c, struct node node)
{
	if (++c->nodes > MAX_NODES)
		compiler_too_complex(c);
	return obstack_copy(&c->pool, &node, sizeof(node));
}

const struct node *node_not(struct compiler *c, const struct node *node)
{
	if (node->kind == NODE_NOT)
		return node->left;
	if (node == &node_false || node == &node_true)
		return node == &node_true ? &node_false : &node_true;
	return node_new(c, (struct node){ NODE_NOT, node });
}

const struct node *node_and(struct compiler *c, const struct node *left,
			    const struct node *right)
{
	if (left == &node_false || right == &node_true)
		return left;
	if (left == &node_true || right == &node_false)
		return right;
	return node_new(c, (struct node){ NODE_AND, left, right });
}

const struct node *node_or(struct compiler *c, const struct node *left,
			   const struct node *right)
{
	if (left == &node_true || right == &node_false)
		return left;
	if (left == &node_false || right == &node_true)
		return right;
	return node_new(c, (struct node){ NODE_OR, left, right });
}

const struct node *node_test(struct compiler *c, struct bit_range bits,
			     u32 mask, const struct range *ranges, u32 count)
{
	struct node node = { .kind = NODE_TEST, .address = bits.address };

	/* A range may run past the top of its word, where the bits are zero. */
	mask &= all_ones(bits.width) & ~0U >> bits.shift;
	while (count && ranges[count - 1].low > mask)
		count--;
	if (!count)
		return &node_false;
	if (!ranges->low && ranges->high >= mask)
		return &node_true;
	node.mask = mask << bits.shift;
	node.shift = bits.shift;
	node.count = count;
	node.ranges = obstack_copy(&c->pool, ranges, count * sizeof(*ranges));
	return node_new(c, node);
}

const struct node *node_between(struct compiler *c, struct bit_range bits,
				u32 low, u32 high)
{
	return node_test(c, bits, ~0U, &(struct range){ low, high }, 1);
}

const struct node *node_condition(struct compiler *c,
				  const struct condition *test)
{
	const struct node *node;

	node = node_between(c, test->bits, test->low, test->high);
	return test->negated ? node_not(c, node) : node;
}

const struct node *node_learnt(struct compiler *c, u32 index,
			       const struct node *only_in)
{
	static const struct range one = { 1, 1 };

	return node_new(c,
			(struct node){ NODE_LEARNT, only_in,
				       .address = LOAD_LEARNT + 4 * index,
				       .mask = 1, .count = 1, .ranges = &one });
}
