/* SPDX-License-Identifier: GPL-2.0 */
/* The findings about requests and their replies, whatever the protocol. */
#ifndef REPORT_REQUESTS_H
#define REPORT_REQUESTS_H

#include "report/results.h"

void requests_packet(struct results *results, struct packet_info *pi);

/* Judge those that are still open. */
void requests_judge(struct results *results);

#endif /* REPORT_REQUESTS_H */
