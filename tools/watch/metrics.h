/* SPDX-License-Identifier: GPL-2.0 */
/* The sums of all intervals, in Prometheus's text format. */
#ifndef WATCH_METRICS_H
#define WATCH_METRICS_H

#include "watch/interval.h"

struct metrics;

struct metrics *metrics_create(void);
void metrics_free(struct metrics *metrics);
void metrics_add(struct metrics *metrics, const struct interval *interval);

/* @overview is that of the latest interval. */
void metrics_text(struct text *out, const struct metrics *metrics,
		  const struct overview *overview);

#endif /* WATCH_METRICS_H */
