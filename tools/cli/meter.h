/* SPDX-License-Identifier: GPL-2.0 */
/* The line on a terminal that shows how a capture, or a long read, is going. */
#ifndef CLI_METER_H
#define CLI_METER_H

#include "cli/options.h"
#include "stream/ledger.h"

/* False if there is to be none. Other messages erase it as they come. */
bool meter_open(const struct options *o);

/* Draw it, if that is due. */
void meter_update(const struct options *o, const struct source *source,
		  const struct ledger *ledger, const struct tally *tally);
void meter_erase(void);

#endif /* CLI_METER_H */
