/* SPDX-License-Identifier: GPL-2.0 */
/* The full-screen view, and its keys. */
#ifndef WATCH_DISPLAY_H
#define WATCH_DISPLAY_H

#include "watch/interval.h"

struct display;

/* NULL, with a message, if the terminal cannot be had. */
struct display *display_open(bool live);
void display_close(struct display *display);

/* A file's interval stays up for as long as it lasted, or as the user likes. */
void display_show(struct display *display, const struct interval *interval,
		  bool last);

/* Act on the keys that have been pressed. Quitting raises SIGTERM. */
void display_keys(struct display *display);

#endif /* WATCH_DISPLAY_H */
