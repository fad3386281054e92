/* SPDX-License-Identifier: GPL-2.0 */
/* Findings that one record proves, and those about a port's state. */
#ifndef REPORT_SIGNS_H
#define REPORT_SIGNS_H

#include "report/identity.h"
#include "stream/per_port.h"

struct signs {
	struct findings *findings;
	struct per_port states;
};

void signs_packet(struct signs *signs, struct packet_info *pi);
void signs_event(struct signs *signs, struct vantage *vantage,
		 const struct item *item, u64 place);

/* Judge the state that each port was left in, and free @signs. */
void signs_finish(struct signs *signs, const struct vantages *vantages);

#endif /* REPORT_SIGNS_H */
