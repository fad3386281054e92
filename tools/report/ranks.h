/* SPDX-License-Identifier: GPL-2.0 */
/* Where each rank was last heard, and the traffic of jobs and pairs of ranks. */
#ifndef REPORT_RANKS_H
#define REPORT_RANKS_H

#include "report/screen.h"

/* Add the section to the screen, or the member to the JSON. */
void show_ranks(struct screen *screen);
void ranks_json(struct text *out, const struct results *results);
void show_job_traffic(struct screen *screen);
void job_traffic_json(struct text *out, const struct results *results);

#endif /* REPORT_RANKS_H */
