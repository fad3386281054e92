/* SPDX-License-Identifier: GPL-2.0 */
/* Findings that one record proves. */
#ifndef REPORT_HEALTH_H
#define REPORT_HEALTH_H

#include "report/findings.h"

void health_packet(struct findings *findings, struct packet_info *pi);
void health_event(struct findings *findings, struct coverage *coverage,
		  const struct item *item, u64 frame_ref);

#endif /* REPORT_HEALTH_H */
