/* SPDX-License-Identifier: GPL-2.0 */
/* Small allocations, without which the program ends. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdarg.h>
#include <opasnc/base.h>

void *xzalloc(size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);
__printf(1, 2) char *xasprintf(const char *format, ...);

/* tsearch(): the entry that equals @key, which is @key if there was none. */
void *xtsearch(void *key, void **root,
	       int (*compare)(const void *a, const void *b));
int compare_strings(const void *a, const void *b);

/* A copy of @text that is never freed; equal texts share one. */
const char *intern(const char *text);

#endif /* BASE_ALLOC_H */
