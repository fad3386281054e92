/* SPDX-License-Identifier: GPL-2.0 */
/* The traps that ports and switches send to the subnet manager. */
#ifndef REPORT_TRAPS_H
#define REPORT_TRAPS_H

#include "report/findings.h"

/* The first try of one. */
bool packet_is_trap(struct packet_info *pi);

/* As in "trap 128 (link state change) from leaf3". */
void text_trap(struct text *t, const struct names *names,
	       struct packet_info *pi);

void traps_note(struct findings *findings, struct packet_info *pi);

#endif /* REPORT_TRAPS_H */
