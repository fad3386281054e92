/* SPDX-License-Identifier: GPL-2.0 */
/* The findings about requests and their replies, whatever the protocol. */
#ifndef REPORT_REQUESTS_H
#define REPORT_REQUESTS_H

#include "report/findings.h"
#include "track/latency.h"

void requests_packet(struct findings *findings, struct latencies *latencies,
		     struct packet_info *pi);

/* Judge those that are still open. */
void requests_finish(struct findings *findings);

#endif /* REPORT_REQUESTS_H */
