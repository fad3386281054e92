/* SPDX-License-Identifier: GPL-2.0 */
/* The names of a run's files. */
#ifndef SINK_NAMES_H
#define SINK_NAMES_H

#include "sink.h"

/*
 * @pattern with the host for %h and, if @timed, with @time as strftime() puts
 * it. Like the next one's, the result is to be freed.
 */
char *names_expand(const char *pattern, bool timed, u64 time);

/* @name with @number before its extension. */
char *names_number(const char *name, u64 number);

/* Would a rotation by time come back to a name that it has used? */
bool names_repeat(const struct files_config *config);

/* Is there such a file, or what a compressor has made of it? */
bool names_taken(const char *name);

void names_remove(const char *name);

/* Remove what a compressor has made of a file. */
void names_remove_compressed(const char *name);

#endif /* SINK_NAMES_H */
