/* SPDX-License-Identifier: GPL-2.0 */
/* Reliable connections: NAKs, retransmissions, and transfers that stop. */
#ifndef REPORT_RC_H
#define REPORT_RC_H

#include "report/sighting.h"

struct rc;

struct rc *rc_create(struct findings *findings,
		     const struct vantages *vantages);

/* For RC and TID RDMA. */
void rc_packet(struct rc *rc, struct sighting *s);

/* Judge what is unacknowledged, and free @rc. */
void rc_finish(struct rc *rc);

#endif /* REPORT_RC_H */
