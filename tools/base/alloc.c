// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/alloc.h"

#define HUGE_PAGE (2UL << 20)

/* Not through log_msg(), which allocates. */
void out_of_memory(void)
{
	fputs("opasnc-capture: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xzalloc(size_t size)
{
	return checked(calloc(1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ?: 1, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *xtsearch(void *key, void **root,
	       int (*compare)(const void *a, const void *b))
{
	return *(void **)checked(tsearch(key, root, compare));
}

int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *intern(struct strings *strings, const char *text)
{
	const char **found = tfind(text, &strings->tree, compare_strings);

	return found ? *found :
		       xtsearch(xstrdup(text), &strings->tree, compare_strings);
}

const char *intern_printf(struct strings *strings, const char *format, ...)
{
	const char *kept;
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	kept = intern(strings, text);
	free(text);
	return kept;
}

void strings_free(struct strings *strings)
{
	tdestroy(strings->tree, free);
	strings->tree = NULL;
}

void want_huge_pages(void *memory, size_t size)
{
	size_t skip = -(uintptr_t)memory % HUGE_PAGE;

	if (size >= skip + HUGE_PAGE)
		madvise((u8 *)memory + skip, (size - skip) & -HUGE_PAGE,
			MADV_HUGEPAGE);
}
