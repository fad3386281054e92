/* SPDX-License-Identifier: GPL-2.0 */
/* The findings about RC and TID RDMA: NAKs, retransmissions and stalls. */
#ifndef REPORT_RC_H
#define REPORT_RC_H

#include "report/findings.h"

struct rc {
	struct findings *findings;
	struct table resends; /* what each finding of resends has added up to */
};

void rc_init(struct rc *rc, struct findings *findings);
void rc_packet(struct rc *rc, struct packet_info *pi);

/* Judge the flows that still wait, and free @rc. */
void rc_finish(struct rc *rc);

#endif /* REPORT_RC_H */
