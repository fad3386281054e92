// SPDX-License-Identifier: GPL-2.0
/*
 * Running a program on a record. Unlike libpcap's interpreter, this one can
 * leave the words that the program jumps over unread.
 */
#include "filter/compiler.h"

static __always_inline bool jump_is_taken(const struct sock_filter *insn, u32 a)
{
	if (insn->code == (BPF_JMP | BPF_JEQ | BPF_K))
		return a == insn->k;
	if (insn->code == (BPF_JMP | BPF_JSET | BPF_K))
		return a & insn->k;
	if (insn->code == (BPF_JMP | BPF_JGT | BPF_K))
		return a > insn->k;
	return a >= insn->k;
}

bool filter_match(const struct filter *filter, const struct record *rec)
{
	const struct sock_filter *insn = filter->insns;
	struct opasnc_layers layers;
	struct opasnc_packet pkt;
	struct opasnc_span span;
	u32 a = 0;

	record_packet(rec, &span, &pkt);
	opasnc_locate(&pkt, filter->wanted, &layers);
	for (;; insn++) {
		switch (insn->code) {
		case BPF_LD | BPF_W | BPF_ABS:
			a = opasnc_load(&pkt, &layers, insn->k);
			break;
		case BPF_LD | BPF_IMM:
			/* A file from elsewhere may name another port. */
			a = record_snc(rec)->port;
			break;
		case BPF_ALU | BPF_AND | BPF_K:
			a &= insn->k;
			break;
		case BPF_JMP | BPF_JA:
			insn += insn->k;
			break;
		case BPF_RET | BPF_K:
			return insn->k;
		default:
			insn += jump_is_taken(insn, a) ? insn->jt : insn->jf;
		}
	}
}
