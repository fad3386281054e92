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

/* Judge the flows that still wait. */
void rc_judge(struct rc *rc);

/* End the words of the findings about resends, before they are read. */
void rc_describe(struct rc *rc);
void rc_free(struct rc *rc);

#endif /* REPORT_RC_H */
