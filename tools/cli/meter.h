/* SPDX-License-Identifier: GPL-2.0 */
/* The line on a terminal that shows how a capture, or a long read, is going. */
#ifndef CLI_METER_H
#define CLI_METER_H

#include "cli/options.h"
#include "stream/ledger.h"

/**
 * struct meter - it begins zeroed
 * @real_stderr: while it is open; else NULL
 * @last_time: when it was last drawn, in seconds
 * @last_packets: how many there had been by then
 * @shown: it is on the screen
 */
struct meter {
	FILE *real_stderr;
	double last_time;
	u64 last_packets;
	bool shown;
};

/* False if there is to be none. Other messages erase it as they come. */
bool meter_open(struct meter *m, const struct options *o);

/* Draw it, if that is due. */
void meter_update(struct meter *m, const struct options *o,
		  const struct source *source, const struct ledger *ledger,
		  const struct tally *tally);
void meter_close(struct meter *m);

#endif /* CLI_METER_H */
