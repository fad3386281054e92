/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages on standard error. Each is one line after the program's name, and is
 * escaped as a whole, so pass text from outside as it is. errno is kept.
 */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <opasnc/base.h>

__printf(1, 2) void log_msg(const char *format, ...);
__printf(1, 0) void log_vmsg(const char *format, va_list args);

/* The same, and then what errno means. */
__printf(1, 2) void log_errno(const char *format, ...);

/* getopt_long(), with its complaints escaped likewise. */
int log_getopt(int argc, char **argv, const char *letters,
	       const struct option *longs);

#endif /* BASE_LOG_H */
