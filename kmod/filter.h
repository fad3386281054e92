/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_FILTER_H
#define OPASNC_FILTER_H

#include <opasnc/layers.h>

#include "compat.h"

struct opasnc_loads {
	u32 count;
	u32 address[OPASNC_MAX_LOADS];
};

struct opasnc_words {
	u32 word[OPASNC_MAX_LOADS];
};

/**
 * struct opasnc_filter - a checked and compiled filter
 * @prog: the program, whose context is @words
 * @words: the value of each of @loads, for the packet in hand
 * @needs: it passes no packet that has none of these layers
 * @loads: the addresses that the program reads
 */
struct opasnc_filter {
	struct bpf_prog *prog;
	struct opasnc_words __percpu *words;
	u32 needs;
	struct opasnc_loads loads;
};

struct opasnc_filter *opasnc_filter_create(struct sock_filter __user *insns,
					   u32 len);
void opasnc_filter_destroy(struct opasnc_filter *filter);

/* Interrupts are off. */
static __always_inline bool
opasnc_filter_match(const struct opasnc_filter *filter,
		    const struct opasnc_packet *pkt,
		    const struct opasnc_layers *layers)
{
	u32 *words = this_cpu_ptr(filter->words)->word;
	const u32 end = opasnc_readable_len(pkt);
	u32 count = filter->loads.count, i;

	for (i = 0; i < count; i++)
		words[i] = opasnc_load_before(pkt, layers, end,
					      filter->loads.address[i]);
	return bpf_prog_run(filter->prog, words);
}

#endif /* OPASNC_FILTER_H */
