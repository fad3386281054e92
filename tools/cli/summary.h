/* SPDX-License-Identifier: GPL-2.0 */
/* What is said on standard error as a capture begins and ends. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli/options.h"
#include "stream/ledger.h"

void summary_listening(const struct options *o,
		       const struct registry *registry);

/* The sum of all ports' counts, as their source gave them. */
struct counts summary_sum(const struct ledger *ledger);

/* @final: the sinks are closed, so it is known what the files hold. */
void summary_counts(const struct options *o, const struct ledger *ledger,
		    const struct tally *tally, bool final);

void summary_mask(void);

#endif /* CLI_SUMMARY_H */
