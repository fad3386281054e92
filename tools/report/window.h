/* SPDX-License-Identifier: GPL-2.0 */
/* Matching the packets that one port sent with those that another received. */
#ifndef REPORT_WINDOW_H
#define REPORT_WINDOW_H

#include "report/paths.h"

struct window;

/* What it finds, it tells @paths. */
struct window *window_create(struct paths *paths);
void window_packet(struct window *window, struct packet_info *pi);

/* Match what is left, and free @window. */
void window_finish(struct window *window);

#endif /* REPORT_WINDOW_H */
