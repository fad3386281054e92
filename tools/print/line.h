/* SPDX-License-Identifier: GPL-2.0 */
/* A packet in one line: its hosts, its meaning, its job and its transport. */
#ifndef PRINT_LINE_H
#define PRINT_LINE_H

#include "print/print.h"
#include "track/packet_info.h"

/* From its hosts on, what needs knowledge. Returns a job that it has not told of. */
u32 line_begin(struct text *t, struct packet_info *pi,
	       const struct print_config *config);

/* The rest. This may move @p on to its last record. */
void line_end(struct text *t, struct packet *p,
	      const struct print_config *config, u32 job);

/* Both at once. */
static inline void line_packet(struct text *t, struct packet_info *pi,
			       const struct print_config *config)
{
	line_end(t, &pi->packet, config, line_begin(t, pi, config));
}

#endif /* PRINT_LINE_H */
