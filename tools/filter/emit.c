// SPDX-License-Identifier: GPL-2.0
/*
 * From a tree to classic BPF. Jumps only go forward, so the program is written
 * backward, and every jump's target is known when it is written. A label is an
 * instruction's distance from the program's end.
 */
#include "base/alloc.h"
#include "filter/compiler.h"

#define MAX_JUMP 255

/**
 * struct emitter - a program being written
 * @c: the compiler
 * @insns: its instructions, the last one first
 * @relay: for each label, the nearest instruction that goes straight to it
 * @coarse: it is for the module, which knows no learnt fields
 * @len: how many there are so far
 * @guard: a packet with none of these layers has been rejected already
 * @wanted: the layers that the program asks about
 * @addresses: the different addresses that it loads
 * @nr_addresses: how many
 */
struct emitter {
	struct compiler *c;
	struct sock_filter insns[OPASNC_MAX_INSNS];
	u16 relay[OPASNC_MAX_INSNS];
	bool coarse;
	u32 len;
	u32 guard;
	u32 wanted;
	u32 addresses[OPASNC_MAX_LOADS];
	u32 nr_addresses;
};

static u32 put(struct emitter *e, u16 code, u32 k)
{
	if (e->len == OPASNC_MAX_INSNS)
		compiler_too_complex(e->c);
	e->insns[e->len] = (struct sock_filter){ .code = code, .k = k };
	e->relay[e->len] = e->len;
	return e->len++;
}

/* Leave room for one more relay before the jump that this is for. */
static u32 within_reach(struct emitter *e, u32 label)
{
	if (e->len - e->relay[label] > MAX_JUMP - 1)
		e->relay[label] = put(e, BPF_JMP | BPF_JA, e->len - 1 - label);
	return e->relay[label];
}

static u32 put_jump(struct emitter *e, u16 op, u32 k, u32 yes, u32 no)
{
	u32 label;

	yes = within_reach(e, yes);
	no = within_reach(e, no);
	label = put(e, BPF_JMP | op | BPF_K, k);
	e->insns[label].jt = label - 1 - yes;
	e->insns[label].jf = label - 1 - no;
	return label;
}

static u32 put_load(struct emitter *e, u32 address)
{
	u32 i = 0;

	/* Live, the port is always the same one. See match_prepare(). */
	if (address == LOAD_PORT)
		return put(e, BPF_LD | BPF_IMM, SNC_PORT);
	while (i < e->nr_addresses && e->addresses[i] != address)
		i++;
	if (i == OPASNC_MAX_LOADS)
		compiler_fail(e->c, 0,
			      "too complex: the limit is %d words of a packet",
			      OPASNC_MAX_LOADS);
	if (i == e->nr_addresses)
		e->addresses[e->nr_addresses++] = address;
	return put(e, BPF_LD | BPF_W | BPF_ABS, address);
}

/* Ranges rise, so a value below this one is in none of those that follow. */
static u32 put_range(struct emitter *e, const struct node *test,
		     struct range range, u32 yes, u32 above, u32 below)
{
	u32 most = test->mask >> test->shift;

	if (range.low == range.high)
		return put_jump(e, BPF_JEQ, range.low << test->shift, yes,
				above);
	if (range.high < most)
		yes = put_jump(e, BPF_JGT, range.high << test->shift, above,
			       yes);
	if (range.low)
		yes = put_jump(e, BPF_JGE, range.low << test->shift, yes,
			       below);
	return yes;
}

static bool is_any_bit_set(const struct node *test)
{
	return test->ranges->low == 1 &&
	       test->ranges->high >= test->mask >> test->shift;
}

/* The layers of which a packet must have one to pass, or 0 if it need not. */
static u32 test_needs(const struct node *test, bool passes)
{
	if (!test->ranges->low == passes)
		return 0;
	if (test->address & OPASNC_LOAD_META)
		return test->address == OPASNC_META_LAYERS ? test->mask : 0;
	return BIT(test->address >> OPASNC_LOAD_LAYER_SHIFT & OPA_LAYER_BITS);
}

static u32 put_test(struct emitter *e, const struct node *test, u32 yes, u32 no)
{
	u32 next = no;

	e->wanted |= test_needs(test, true) | test_needs(test, false);
	if (test->address == OPASNC_META_LAYERS && test->mask == e->guard)
		return yes;
	if (is_any_bit_set(test)) {
		put_jump(e, BPF_JSET, test->mask, yes, no);
	} else if (test->count == 1 && !test->ranges->high) {
		put_jump(e, BPF_JSET, test->mask, no, yes);
	} else {
		for (u32 i = test->count; i--;)
			next = put_range(e, test, test->ranges[i], yes, next,
					 no);
		if (test->mask != ~0U)
			put(e, BPF_ALU | BPF_AND | BPF_K, test->mask);
	}
	return put_load(e, test->address);
}

/*
 * Long chains lean to the left, so that side takes no stack. Under an odd number
 * of "not"s, which is @negated, it is failing that lets a packet pass.
 */
static u32 put_tree(struct emitter *e, const struct node *node, u32 yes, u32 no,
		    bool negated)
{
	for (;; node = node->left) {
		u32 was_yes = yes;

		switch (node->kind) {
		case NODE_FALSE:
			return no;
		case NODE_TRUE:
			return yes;
		case NODE_TEST:
			return put_test(e, node, yes, no);
		case NODE_LEARNT:
			if (!e->coarse)
				return put_test(e, node, yes, no);
			if (negated)
				return no;
			break;
		case NODE_NOT:
			negated = !negated;
			yes = no;
			no = was_yes;
			break;
		case NODE_AND:
			yes = put_tree(e, node->right, yes, no, negated);
			break;
		case NODE_OR:
			no = put_tree(e, node->right, yes, no, negated);
			break;
		}
	}
}

/* Few packets lack these, so that a guard for them would reject none. */
#define COMMON_LAYERS (LAYER(9B) | LAYER(BTH))

/* As test_needs(), for a tree. It gives up on what lies too deep. */
static u32 tree_needs(const struct node *node, bool passes, u32 depth)
{
	u32 left, right;

	if (node->kind == NODE_TEST)
		return test_needs(node, passes) & COMMON_LAYERS ?
			       0 :
			       test_needs(node, passes);
	if (!node->left || !depth)
		return 0;
	if (node->kind == NODE_LEARNT)
		return passes ? tree_needs(node->left, true, depth - 1) : 0;
	if (node->kind == NODE_NOT)
		return tree_needs(node->left, !passes, depth - 1);
	left = tree_needs(node->left, passes, depth - 1);
	right = tree_needs(node->right, passes, depth - 1);
	if (node->kind == (passes ? NODE_AND : NODE_OR))
		return left ?: right;
	return left && right ? left | right : 0;
}

struct filter *emit_program(struct compiler *c, const struct node *tree,
			    bool coarse)
{
	struct emitter *e = compiler_alloc(c, sizeof(*e));
	struct filter *filter;
	u32 start, reject;

	e->c = c;
	e->coarse = coarse;
	e->guard = tree_needs(tree, true, 256);
	reject = put(e, BPF_RET | BPF_K, 0);
	start = put_tree(e, tree, put(e, BPF_RET | BPF_K, 1), reject, false);
	if (e->guard) {
		put_jump(e, BPF_JSET, e->guard, start, reject);
		start = put_load(e, OPASNC_META_LAYERS);
	}

	filter = xzalloc(sizeof(*filter) + (start + 1) * sizeof(*e->insns));
	filter->wanted = e->wanted;
	filter->len = start + 1;
	for (u32 i = 0; i <= start; i++)
		filter->insns[i] = e->insns[start - i];
	return filter;
}
