/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on the counts of packets, and words for them. */
#ifndef STREAM_COUNTS_H
#define STREAM_COUNTS_H

#include "stream/stream.h"

/* Add @more, which is the later, to @sum. */
void counts_add(struct counts *sum, const struct counts *more);

/* Raise each of @counts to what @other has, which tells of the same packets. */
void counts_raise(struct counts *counts, const struct counts *other);

/* Leave in @counts what has happened since @earlier. */
void counts_subtract(struct counts *counts, const struct counts *earlier);

/* Why packets were lost, for an index into opasnc_counts.lost. */
const char *counts_loss_reason(unsigned int loss);

#endif /* STREAM_COUNTS_H */
