/* SPDX-License-Identifier: GPL-2.0 */
/* A regular file, read and decompressed by another thread ahead of its use. */
#ifndef SOURCE_AHEAD_H
#define SOURCE_AHEAD_H

#include "source/input.h"

/* From now on, only ahead_read() may read @in's file. */
void ahead_start(struct input *in);

/* Put the next bytes after those that @in has left, which may move. */
void ahead_read(struct input *in);
void ahead_free(struct ahead *ahead);

#endif /* SOURCE_AHEAD_H */
