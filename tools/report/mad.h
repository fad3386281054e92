/* SPDX-License-Identifier: GPL-2.0 */
/* Management datagrams: pairing requests with their answers. */
#ifndef REPORT_MAD_H
#define REPORT_MAD_H

#include "report/latency.h"
#include "report/sighting.h"

struct mads;

struct mads *mads_create(struct findings *findings,
			 struct latencies *latencies);
void mads_packet(struct mads *mads, struct sighting *s);

/* Judge the requests that are still open, and free @mads. */
void mads_finish(struct mads *mads);

#endif /* REPORT_MAD_H */
