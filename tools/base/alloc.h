/* SPDX-License-Identifier: GPL-2.0 */
/* Small allocations, without which the program ends. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdarg.h>
#include <opasnc/base.h>

__noreturn void out_of_memory(void);

void *xzalloc(size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);
__printf(1, 2) char *xasprintf(const char *format, ...);

/* For a few hundred bytes, gcc makes memset() a "rep stos", which is slow to start. */
static __always_inline void zero_small(void *memory, size_t size)
{
#pragma GCC unroll 8
	for (size_t at = 0; at < size; at += 64)
		memset((u8 *)memory + at, 0, min(size - at, (size_t)64));
}

/* For the part of a large allocation that has not been touched yet. */
void want_huge_pages(void *memory, size_t size);

/* tsearch(): the entry that equals @key, which is @key if there was none. */
void *xtsearch(void *key, void **root,
	       int (*compare)(const void *a, const void *b));
int compare_strings(const void *a, const void *b);

/* Strings that are freed together. It begins zeroed. */
struct strings {
	void *tree;
};

/* A copy of @text that lasts as long as @strings; equal texts share one. */
const char *intern(struct strings *strings, const char *text);
__printf(2, 3) const
	char *intern_printf(struct strings *strings, const char *format, ...);
void strings_free(struct strings *strings);

#endif /* BASE_ALLOC_H */
