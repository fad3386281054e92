// SPDX-License-Identifier: GPL-2.0
/*
 * Running a program on a record. libpcap's interpreter would need every word
 * loaded beforehand. Here each jump is joined with the load and the mask before
 * it into one operation, and only the words on the way are read.
 */
#include "base/alloc.h"
#include "filter/compiler.h"

#define WORD_ADDRESS (OPASNC_LOAD(OPA_LAYER_BITS + 1, 0) - 4)
#define NO_LAYER BIT(OPASNC_NR_LAYERS)

/**
 * struct match_op - is (word & mask) - low <= span? With no @needs, the verdict.
 * @needs: the word's layer, without which it is 0; or NO_LAYER
 * @address: where the word is
 * @mask: the bits of it that count
 * @low: the least that passes
 * @span: how many more do
 * @next: what follows if it does not pass, and if it does
 * @absent: what follows if the layer is absent
 */
struct match_op {
	u32 needs;
	u32 address;
	u32 mask;
	u32 low;
	u32 span;
	const struct match_op *next[2];
	const struct match_op *absent;
};

static const struct match_op *op_from(const struct filter *filter, u32 at)
{
	for (;; at++) {
		const struct sock_filter *insn = &filter->insns[at];

		if (insn->code == (BPF_JMP | BPF_JA))
			at += insn->k;
		else if (BPF_CLASS(insn->code) == BPF_JMP ||
			 BPF_CLASS(insn->code) == BPF_RET)
			return &filter->ops[at];
	}
}

static void make_test(struct match_op *op, const struct sock_filter *insn)
{
	op->needs = op->address & OPASNC_LOAD_META ?
			    NO_LAYER :
			    BIT((op->address & WORD_ADDRESS) >>
				OPASNC_LOAD_LAYER_SHIFT);
	if (BPF_OP(insn->code) == BPF_JSET)
		op->mask &= insn->k;
	op->low = BPF_OP(insn->code) == BPF_JSET ? 1 : insn->k;
	op->low += BPF_OP(insn->code) == BPF_JGT;
	op->span = BPF_OP(insn->code) == BPF_JEQ ? 0 : ~op->low;
}

/* emit.c puts all the jumps that test a word straight after its load. */
void match_prepare(struct filter *filter)
{
	struct match_op *ops = xzalloc(filter->len * sizeof(*ops));
	struct match_op load = {};

	filter->ops = ops;
	for (u32 i = 0; i < filter->len; i++) {
		const struct sock_filter *insn = &filter->insns[i];

		if (BPF_CLASS(insn->code) == BPF_LD) {
			/* A file from elsewhere may name another port. */
			load.address = BPF_MODE(insn->code) == BPF_IMM ?
					       LOAD_PORT :
					       insn->k;
			load.mask = ~0U;
		} else if (BPF_CLASS(insn->code) == BPF_ALU) {
			load.mask = insn->k;
		} else if (BPF_CLASS(insn->code) == BPF_RET) {
			ops[i].low = insn->k;
		} else if (BPF_OP(insn->code) != BPF_JA) {
			ops[i] = load;
			make_test(&ops[i], insn);
			ops[i].next[false] = op_from(filter, i + 1 + insn->jf);
			ops[i].next[true] = op_from(filter, i + 1 + insn->jt);
		}
	}
	for (struct match_op *op = ops + filter->len; op-- > ops;) {
		op->absent = op->next[!op->low];
		if (op->needs && op->absent->needs == op->needs)
			op->absent = op->absent->absent;
	}
	filter->first = op_from(filter, 0);
}

__attribute__((flatten)) bool filter_match(const struct filter *filter,
					   const struct record *rec,
					   struct packet_info *pi)
{
	const struct match_op *op = filter->first;
	struct opasnc_layers layers;
	struct opasnc_packet pkt;
	struct opasnc_span span;
	u32 word;

	record_packet(rec, &span, &pkt);
	opasnc_locate(&pkt, filter->wanted, &layers);
	while (op->needs) {
		u32 address = op->address;

		if (!(op->needs & (layers.present | NO_LAYER))) {
			op = op->absent;
			continue;
		}
		/* The first call is the last, less what a plain word never needs. */
		if (likely(address <= WORD_ADDRESS))
			word = opasnc_load(&pkt, &layers,
					   address & WORD_ADDRESS);
		else if (address == LOAD_PORT)
			word = record_snc(rec)->port;
		else if (unlikely(address - LOAD_LEARNT <
				  4 * filter->nr_learnt))
			word = learnt_test_passes(
				filter, (address - LOAD_LEARNT) / 4, pi);
		else
			word = opasnc_load(&pkt, &layers, address);
		op = op->next[(word & op->mask) - op->low <= op->span];
	}
	return op->low;
}
