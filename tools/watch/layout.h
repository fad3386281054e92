/* SPDX-License-Identifier: GPL-2.0 */
/* An interval as lines of ASCII, for the screen and for a pipe; and as JSON. */
#ifndef WATCH_LAYOUT_H
#define WATCH_LAYOUT_H

#include "watch/group.h"

enum line_style { LINE_PLAIN, LINE_TITLE, LINE_HEADING, LINE_TROUBLE };

/**
 * struct canvas - where the lines go
 * @width: that of a window, to which they are cut; or 0
 * @height: how many there is room for, or 0
 * @put: takes each, without a newline
 * @arg: for @put
 */
struct canvas {
	unsigned int width;
	unsigned int height;
	void (*put)(void *arg, enum line_style style, const char *line);
	void *arg;
};

/* The rows that do not fit become one, so that they still add up. */
void layout_table(const struct canvas *canvas, const struct overview *overview,
		  const struct rows *rows, enum grouping grouping);

void layout_json(struct text *out, const struct interval *interval,
		 const struct rows *rows);

#endif /* WATCH_LAYOUT_H */
