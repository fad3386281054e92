// SPDX-License-Identifier: GPL-2.0
/* Compiling a filter, and showing the program or the mistake. */
#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "filter/compiler.h"

/* How much of a long line is shown on each side of a mistake. */
#define CONTEXT 60UL

static bool try_compile(struct compiler *c, const char *text,
			struct filter **filter)
{
	const struct node *tree;

	if (setjmp(c->failed))
		return false;
	if (strnlen(text, FILTER_MAX_TEXT + 1) > FILTER_MAX_TEXT)
		compiler_fail(c, FILTER_MAX_TEXT,
			      "too long: the limit is %d bytes",
			      FILTER_MAX_TEXT);
	tree = parse_expression(c, text);
	*filter = emit_program(c, tree, false);
	if (c->nr_learnt)
		(*filter)->coarse =
			emit_program(c, node_or(c, c->teachers, tree), true);
	return true;
}

struct filter *filter_compile_with(const char *text, const struct names *names,
				   struct filter_error *error)
{
	struct compiler c = { .teachers = &node_false,
			      .names = names,
			      .error = error };
	struct filter *filter = NULL;
	bool good;

	obstack_specify_allocation(&c.pool, 0, __alignof__(u128), xzalloc,
				   free);
	good = try_compile(&c, text, &filter);
	obstack_free(&c.pool, NULL);
	if (!good) {
		learnt_tests_free(c.learnt, c.nr_learnt);
		free(filter);
		return NULL;
	}
	filter->learnt = c.learnt;
	filter->nr_learnt = c.nr_learnt;
	match_prepare(filter);
	return filter;
}

struct filter *filter_compile(const char *text, struct filter_error *error)
{
	return filter_compile_with(text, NULL, error);
}

void filter_free(struct filter *filter)
{
	if (!filter)
		return;
	learnt_tests_free(filter->learnt, filter->nr_learnt);
	free(filter->coarse);
	free(filter->ops);
	free(filter);
}

bool filter_needs_knowledge(const struct filter *filter)
{
	return filter && filter->nr_learnt;
}

const struct sock_filter *filter_program(const struct filter *filter,
					 unsigned int *len)
{
	filter = filter->coarse ?: filter;
	*len = filter->len;
	return filter->insns;
}

static void put_source(struct text *t, const char *from, const char *to)
{
	for (; from < to; from++)
		if (isspace((u8)*from))
			text_char(t, ' ');
		else
			text_escaped(t, from, 1);
}

void filter_point_at(const char *text, size_t offset)
{
	const char *at = text + offset, *start = at;
	size_t rest = strcspn(at, "\r\n");
	struct text t = {};
	int column;

	while (start > text && start[-1] != '\n' && start + CONTEXT > at)
		start--;
	text_str(&t, start > text && start[-1] != '\n' ? "  ..." : "  ");
	put_source(&t, start, at);
	column = t.len;
	put_source(&t, at, at + min(rest, CONTEXT));
	fprintf(stderr, "%s%s\n%*s^\n", text_cstr(&t),
		rest > CONTEXT ? "..." : "", column, "");
	text_free(&t);
}

void filter_report(const char *text, const struct filter_error *error)
{
	log_msg("filter: %s", error->message);
	filter_point_at(text, error->offset);
}

static void dump_address(u32 address, FILE *out)
{
	static const char *const facts[] = { "layers", "len", "direction",
					     "pbc/rhf low", "pbc/rhf high" };
	u32 offset = address & OPASNC_LOAD_OFFSET;
	const char *layer =
		parts[address >> OPASNC_LOAD_LAYER_SHIFT & OPA_LAYER_BITS].name;

	if (address & OPASNC_LOAD_META)
		fprintf(out, "[%s]\n", facts[offset / 4]);
	else if (address & OPASNC_LOAD_LEN)
		fprintf(out, "[%s len]\n", layer);
	else
		fprintf(out, "[%s + %u]%s\n", layer, offset,
			address & OPASNC_LOAD_LE ? " le" : "");
}

static const char *mnemonic(u16 code)
{
	static const char *const jumps[] = { "ja", "jeq", "jgt", "jge",
					     "jset" };

	if (BPF_CLASS(code) == BPF_JMP)
		return jumps[BPF_OP(code) >> 4];
	if (BPF_CLASS(code) == BPF_ALU)
		return "and";
	return BPF_CLASS(code) == BPF_RET ? "ret" : "ld";
}

void filter_dump(const struct filter *filter, FILE *out)
{
	filter = filter->coarse ?: filter;
	for (u32 i = 0; i < filter->len; i++) {
		const struct sock_filter *insn = &filter->insns[i];

		fprintf(out, "(%03u) %-8s ", i, mnemonic(insn->code));
		if (insn->code == (BPF_LD | BPF_W | BPF_ABS))
			dump_address(insn->k, out);
		else if (insn->code == (BPF_JMP | BPF_JA))
			fprintf(out, "%u\n", i + 1 + insn->k);
		else if (BPF_CLASS(insn->code) == BPF_JMP)
			fprintf(out, "#%-#15x jt %u\tjf %u\n", insn->k,
				i + 1 + insn->jt, i + 1 + insn->jf);
		else
			fprintf(out, "#%#x\n", insn->k);
	}
}
