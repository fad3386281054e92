/* SPDX-License-Identifier: GPL-2.0 */
/* Findings that one record proves, and those about a port's state. */
#ifndef REPORT_HEALTH_H
#define REPORT_HEALTH_H

#include "report/identity.h"
#include "stream/per_port.h"

struct health {
	struct findings *findings;
	struct per_port states;
};

void health_packet(struct health *health, struct packet_info *pi);
void health_event(struct health *health, struct coverage *coverage,
		  const struct item *item, u64 frame_ref);

/* Judge the state that each port was left in, and free @health. */
void health_finish(struct health *health, const struct coverages *coverages);

#endif /* REPORT_HEALTH_H */
