/* SPDX-License-Identifier: GPL-2.0 */
/* The subnet manager's sweeps, as its own port saw them. */
#ifndef REPORT_SWEEPS_H
#define REPORT_SWEEPS_H

#include "report/findings.h"

struct sweeps;

struct sweeps *sweeps_create(struct findings *findings);
void sweeps_free(struct sweeps *all);

/* Take a subnet management packet, or a change of a port's state. */
void sweeps_packet(struct sweeps *all, struct packet_info *pi);
void sweeps_state(struct sweeps *all, const struct item *item);
void sweeps_finish(struct sweeps *all);

void sweeps_screen(struct text *out, const struct sweeps *all);
void sweeps_json(struct text *out, const struct sweeps *all);

#endif /* REPORT_SWEEPS_H */
