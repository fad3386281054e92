/* SPDX-License-Identifier: GPL-2.0 */
/* The report's table of management latency. */
#ifndef REPORT_LATENCIES_H
#define REPORT_LATENCIES_H

#include "report/screen.h"

void show_latencies(struct screen *screen);
void latencies_json(struct text *out, const struct results *results);

#endif /* REPORT_LATENCIES_H */
