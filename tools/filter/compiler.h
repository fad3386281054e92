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
#include "track/learnt_field.h"

#define FILTER_MAX_TEXT 65536
#define FILTER_MAX_DEPTH 64

/* The words that stand for tests of learnt fields lie from here on. */
#define LOAD_LEARNT (OPASNC_LOAD_META | 0x100)

typedef unsigned __int128 u128;

/**
 * struct filter - a program
 * @first: where filter_match() begins
 * @ops: the program as it runs on files; see match.c
 * @learnt: its tests of learnt fields
 * @nr_learnt: how many
 * @coarse: if there are any, the program that the module runs in its place
 * @wanted: for opasnc_locate()
 * @len: how many @insns
 * @insns: the program as the module takes it
 */
struct filter {
	const struct match_op *first;
	struct match_op *ops;
	struct learnt_test *learnt;
	u32 nr_learnt;
	struct filter *coarse;
	u32 wanted;
	unsigned int len;
	struct sock_filter insns[];
};

/**
 * struct compiler - the state of one compilation
 * @pool: all that it allocates
 * @nodes: how many it has made
 * @learnt: its tests of learnt fields
 * @nr_learnt: how many
 * @teachers: passes the packets that those fields are learnt from
 * @names: all the hosts that can be named; NULL if files may yet tell of more
 * @failed: where compiler_fail() goes
 * @error: what it fills in
 */
struct compiler {
	struct obstack pool;
	unsigned int nodes;
	struct learnt_test *learnt;
	u32 nr_learnt;
	const struct node *teachers;
	const struct names *names;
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
	NODE_TEST,
	NODE_LEARNT, /* a test, which only packets that pass @left can pass */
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

/*
 * With no @text and no ranges, it asks only whether the field is there. With no
 * @field, @passes decides, and is given @text.
 */
struct learnt_test {
	const struct learnt_field *field;
	bool (*passes)(struct packet_info *pi, const void *value);
	struct comparison comparison;
	char *text;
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
const struct node *node_learnt(struct compiler *c, u32 index,
			       const struct node *only_in);

/* learnt.c: with no @comparison and no @text, whether the field is there. */
const struct node *compare_learnt(struct compiler *c,
				  const struct learnt_field *field,
				  const struct comparison *comparison,
				  const char *text);
/* Whatever @passes says, given a copy of @value. */
const struct node *
compare_by(struct compiler *c,
	   bool (*passes)(struct packet_info *pi, const void *value),
	   const void *value, size_t size, const struct node *only_in);
bool learnt_test_passes(const struct filter *filter, u32 index,
			struct packet_info *pi);
void learnt_tests_free(struct learnt_test *tests, u32 count);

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

/* emit.c: a @coarse program passes whatever a learnt field may let pass. */
struct filter *emit_program(struct compiler *c, const struct node *tree,
			    bool coarse);

#endif /* FILTER_COMPILER_H */
