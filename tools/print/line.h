/* SPDX-License-Identifier: GPL-2.0 */
/* A packet in one line: its hosts, its meaning, its job and its transport. */
#ifndef PRINT_LINE_H
#define PRINT_LINE_H

#include "print/print.h"
#include "track/packet_info.h"

/* From its hosts on. This may move the packet on to its last record. */
void line_packet(struct text *t, struct packet_info *pi,
		 const struct print_config *config);

#endif /* PRINT_LINE_H */
