/* SPDX-License-Identifier: GPL-2.0 */
/* The states of the captured ports: when each was down, how long, and why. */
#ifndef REPORT_OUTAGES_H
#define REPORT_OUTAGES_H

#include "report/findings.h"

struct outages;

struct outages *outages_create(struct findings *findings);
void outages_free(struct outages *all);

/* Take a subnet management packet, or any event of a port's. */
void outages_packet(struct outages *all, struct packet_info *pi);
void outages_event(struct outages *all, const struct item *item, u64 frame_ref);

/* Judge the state that each port was left in. */
void outages_judge(struct outages *all);

/* Before the findings are read, and when they are forgotten. */
void outages_describe(struct outages *all);
void outages_forget(struct outages *all);

void outages_screen(struct text *out, const struct outages *all);
void outages_json(struct text *out, const struct outages *all);

#endif /* REPORT_OUTAGES_H */
