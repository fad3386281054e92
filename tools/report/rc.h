/* SPDX-License-Identifier: GPL-2.0 */
/* The findings about RC and TID RDMA: NAKs, retransmissions and stalls. */
#ifndef REPORT_RC_H
#define REPORT_RC_H

#include "report/findings.h"

void rc_packet(struct findings *findings, struct packet_info *pi);

/* Judge the flows that still wait. */
void rc_finish(struct findings *findings);

#endif /* REPORT_RC_H */
