/* SPDX-License-Identifier: GPL-2.0 */
/* MPI over PSM2: NAKs, retransmissions, and peers that go silent. */
#ifndef REPORT_PSM_H
#define REPORT_PSM_H

#include "report/identity.h"

struct psm;

struct psm *psm_create(struct findings *findings,
		       const struct coverages *coverages);
void psm_packet(struct psm *psm, struct packet_info *pi);

/* Judge the peers that have stopped, and free @psm. */
void psm_finish(struct psm *psm);

#endif /* REPORT_PSM_H */
