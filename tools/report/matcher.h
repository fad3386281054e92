/* SPDX-License-Identifier: GPL-2.0 */
/* Matching the packets that one port sent with those that another received. */
#ifndef REPORT_MATCHER_H
#define REPORT_MATCHER_H

#include "report/delivery.h"

struct matcher;

/* What it finds, it tells @delivery. */
struct matcher *matcher_create(struct delivery *delivery);
void matcher_packet(struct matcher *matcher, struct packet_info *pi);

/* Until a second port turns up, it only wants the latest packet's time. */
bool matcher_is_full(const struct matcher *matcher);

/* Match what is left, and free @matcher. */
void matcher_finish(struct matcher *matcher);

#endif /* REPORT_MATCHER_H */
