/* SPDX-License-Identifier: GPL-2.0 */
/* Fitting numbers and words into 80 columns. */
#ifndef REPORT_COLUMNS_H
#define REPORT_COLUMNS_H

#include "base/text.h"
#include "base/times.h"

struct figure {
	char text[24];
};

/* To three digits, with a prefix from nano to tera: "1.25 Gb/s". */
struct figure figure(double value, const char *unit);

static inline struct figure ns_figure(u64 ns)
{
	return figure((double)ns / 1e9, "s");
}

static inline struct figure time_figure(u64 time)
{
	return figure((double)time / ERF_SECOND, "s");
}

/* One character for each value, as high as its share of the greatest. */
void text_sparkline(struct text *out, const u64 *values, unsigned int count);

/*
 * Add @words, which may come from a file, to a line that has reached @indent.
 * Further lines are indented as far. @words is left empty.
 */
void text_wrapped(struct text *out, unsigned int indent, struct text *words);

/* A line of a timeline: the time of day, then @words as above. */
void text_timed(struct text *out, u64 time, struct text *words);

/* Say that @count rows did not fit, unless it is 0. */
void text_more(struct text *out, u64 count);

#endif /* REPORT_COLUMNS_H */
