// SPDX-License-Identifier: GPL-2.0
/*
 * Classic BPF over header words. The kernel checks and compiles the program;
 * here its loads are pointed at an array that holds just the words it asks for.
 */
#include <linux/slab.h>

#include "filter.h"

static bool address_is_valid(u32 address)
{
	const u32 layers = OPA_LAYER_BITS << OPASNC_LOAD_LAYER_SHIFT;

	if (address & OPASNC_LOAD_META)
		return address <= OPASNC_META_WORD_HIGH && !(address & 3);
	if ((address & layers) >= OPASNC_LOAD(OPASNC_NR_LAYERS, 0))
		return false;
	if (address & OPASNC_LOAD_LEN)
		return !(address & ~(OPASNC_LOAD_LEN | layers));
	return !(address & ~(OPASNC_LOAD_LE | OPASNC_LOAD_OFFSET | layers));
}

/* Where an address lies in the array: they go in order of first use. */
static int load_index(struct opasnc_loads *loads, u32 address)
{
	u32 i;

	for (i = 0; i < loads->count; i++)
		if (loads->address[i] == address)
			return i;
	if (!address_is_valid(address))
		return -EINVAL;
	if (i == OPASNC_MAX_LOADS)
		return -E2BIG;
	loads->address[loads->count++] = address;
	return i;
}

static bool is_load(const struct sock_filter *insn)
{
	return insn->code == (BPF_LD | BPF_W | BPF_ABS);
}

/* Any other kind of load would take the context for an sk_buff. */
static bool leaves_context_alone(const struct sock_filter *insn)
{
	if (BPF_CLASS(insn->code) != BPF_LD && BPF_CLASS(insn->code) != BPF_LDX)
		return true;
	return BPF_MODE(insn->code) == BPF_IMM ||
	       BPF_MODE(insn->code) == BPF_MEM;
}

/* Called once bpf_check_classic() has passed the program. */
static int filter_rewrite(struct sock_filter *insn, unsigned int len)
{
	struct opasnc_loads loads = {};
	int index;

	for (; len; len--, insn++) {
		if (leaves_context_alone(insn))
			continue;
		if (!is_load(insn))
			return -EINVAL;
		index = load_index(&loads, insn->k);
		if (index < 0)
			return index;
		insn->code = BPF_LDX | BPF_W | BPF_ABS;
		insn->k = index * sizeof(u32);
	}
	return 0;
}

/* The kernel's copy of the program gives the order that the rewrite found. */
static void filter_list_loads(struct opasnc_filter *filter)
{
	const struct sock_fprog_kern *orig = filter->prog->orig_prog;
	u32 i;

	for (i = 0; i < orig->len; i++)
		if (is_load(&orig->filter[i]))
			load_index(&filter->loads, orig->filter[i].k);
}

/* See "Filters" in <linux/opasnc.h>. The jump is known to stay inside. */
static u32 filter_needs(const struct sock_filter *insn)
{
	const struct sock_filter *otherwise;

	if (!is_load(insn) || insn->k != OPASNC_META_LAYERS ||
	    insn[1].code != (BPF_JMP | BPF_JSET | BPF_K))
		return U32_MAX;
	otherwise = &insn[2 + insn[1].jf];
	if (otherwise->code != (BPF_RET | BPF_K) || otherwise->k)
		return U32_MAX;
	return insn[1].k;
}

struct opasnc_filter *opasnc_filter_create(struct sock_filter __user *insns,
					   u32 len)
{
	struct sock_fprog fprog = { .len = len, .filter = insns };
	struct opasnc_filter *filter;
	int err = -ENOMEM;

	if (len > OPASNC_MAX_INSNS)
		return ERR_PTR(-E2BIG);
	filter = kzalloc(sizeof(*filter), GFP_KERNEL_ACCOUNT);
	if (!filter)
		return ERR_PTR(-ENOMEM);
	filter->words =
		alloc_percpu_gfp(struct opasnc_words, GFP_KERNEL_ACCOUNT);
	if (!filter->words)
		goto free_filter;
	err = bpf_prog_create_from_user(&filter->prog, &fprog, filter_rewrite,
					true);
	if (err)
		goto free_words;
	filter_list_loads(filter);
	filter->needs = filter_needs(filter->prog->orig_prog->filter);
	return filter;

free_words:
	free_percpu(filter->words);
free_filter:
	kfree(filter);
	return ERR_PTR(err);
}

void opasnc_filter_destroy(struct opasnc_filter *filter)
{
	if (!filter)
		return;
	bpf_prog_destroy(filter->prog);
	free_percpu(filter->words);
	kfree(filter);
}
