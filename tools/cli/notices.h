/* SPDX-License-Identifier: GPL-2.0 */
/* What is said on standard error as a capture begins and ends. */
#ifndef CLI_NOTICES_H
#define CLI_NOTICES_H

#include "cli/options.h"
#include "stream/ledger.h"

void notice_listening(const struct options *o, const struct registry *registry);

/* @final: the sinks are closed, so it is known what the files hold. */
void notice_counts(const struct options *o, const struct ledger *ledger,
		   const struct tally *tally, bool final);

void notice_mask(void);

#endif /* CLI_NOTICES_H */
