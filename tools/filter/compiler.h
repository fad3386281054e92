/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The inside of the compiler. parse.c reads an expression, compare.c turns each
 * comparison into a tree of tests on single words, and emit.c lays the tree out
 * as classic BPF.
 */
#ifndef FILTER_COMPILER_H
#define FILTER_COMPILER_H

#include <obstack.h>
#include <setjmp.h>
#include <stdarg.h>

#include "decode/aliases.h"
#include "filter/filter.h"

#define FILTER_MAX_TEXT 65536
#define FILTER_MAX_DEPTH 64

typedef unsigned __int128 u128;

/**
 * struct filter - a program
 * @first: where filter_match() begins
 * @ops: the program as it runs on files; see match.c
 * @wanted: for opasnc_locate()
 * @len: how many @insns
 * @insns: the program as the module takes it
 */
struct filter {
	const struct match_op *first;
	struct match_op *ops;
	u32 wanted;
	unsigned int len;
	struct sock_filter insns[];
};

/**
 * struct compiler - the state of one compilation
 * @pool: all that it allocates
 * @nodes: how many it has made
 * @failed: where compiler_fail() goes
 * @error: what it fills in
 */
struct compiler {
	struct obstack pool;
	unsigned int nodes;
	jmp_buf failed;
	struct filter_error *error;
};

struct range {
	u128 low;
	u128 high;
};

enum node_kind {
	NODE_FALSE,
	NODE_TRUE,
	NODE_NOT,
	NODE_AND,
	NODE_OR,
	NODE_TEST
};

/*
 * A test passes if (word at @address & @mask) >> @shift lies in one of the
 * @ranges, which rise and do not overlap.
 */
struct node {
	enum node_kind kind;
	const struct node *left;
	const struct node *right;
	u32 address;
	u32 mask;
	u32 shift;
	u32 count;
	const struct range *ranges;
};

/* A field's value, under @mask, is in one of the @ranges; or in none of them. */
struct comparison {
	u128 mask;
	const struct range *ranges;
	u32 count;
	bool negated;
};

static inline u128 all_ones(u32 width)
{
	return width >= 128 ? ~(u128)0 : ((u128)1 << width) - 1;
}

/* tree.c */
extern const struct node node_false, node_true;

__printf(3, 0) void error_fill(struct filter_error *error, size_t offset,
			       const char *format, va_list args);
__noreturn __printf(3, 4) void compiler_fail(struct compiler *c, size_t offset,
					     const char *format, ...);
__noreturn void compiler_too_complex(struct compiler *c);
void *compiler_alloc(struct compiler *c, size_t size);
const struct node *node_not(struct compiler *c, const struct node *node);
const struct node *node_and(struct compiler *c, const struct node *left,
			    const struct node *right);
const struct node *node_or(struct compiler *c, const struct node *left,
			   const struct node *right);
const struct node *node_test(struct compiler *c, struct bit_range bits,
			     u32 mask, const struct range *ranges, u32 count);
const struct node *node_between(struct compiler *c, struct bit_range bits,
				u32 low, u32 high);
const struct node *node_condition(struct compiler *c,
				  const struct condition *test);

/* compare.c */
const struct node *compare_has_part(struct compiler *c, enum part_id part);
const struct node *compare_has_field(struct compiler *c, enum field_id id);
const struct node *compare_number(struct compiler *c, enum field_id id,
				  const struct comparison *comparison);
const struct node *compare_text(struct compiler *c, enum field_id id,
				const char *text, u32 len);

/* filter.c: print the line that @offset is in, and a caret, to stderr. */
void filter_point_at(const char *text, size_t offset);

/* parse.c */
const struct node *parse_expression(struct compiler *c, const char *text);

/* match.c: fill in the operations. */
void match_prepare(struct filter *filter);

/* emit.c */
struct filter *emit_program(struct compiler *c, const struct node *tree);

#endif /* FILTER_COMPILER_H */
