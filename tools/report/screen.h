/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the report's screen share. */
#ifndef REPORT_SCREEN_H
#define REPORT_SCREEN_H

#include "report/columns.h"
#include "report/results.h"

struct screen {
	const struct results *results;
	struct text *out;
	struct text words; /* for text_wrapped() */
};

static inline void show_more(struct screen *screen, u32 count)
{
	text_more(screen->out, count);
}

static inline const char *label(const struct screen *screen, u32 port_index)
{
	return coverage_label(screen->results->coverages.at[port_index]);
}

void show_traffic(struct screen *screen);

#endif /* REPORT_SCREEN_H */
