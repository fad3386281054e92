// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"

/* In one write, so that a command's output cannot land in the middle. */
static void put_line(const char *line, size_t len)
{
	struct text t = {};

	text_escaped(&t, line, len);
	text_char(&t, '\n');
	fputs(text_cstr(&t), stderr);
	text_free(&t);
}

static __printf(2, 0) void put_message(const char *cause, const char *format,
				       va_list args)
{
	int saved = errno;
	char *words = xvasprintf(format, args);
	char *line = xasprintf("%s: %s%s%s", program_invocation_short_name,
			       words, cause ? ": " : "", cause ?: "");

	put_line(line, SIZE_MAX);
	free(line);
	free(words);
	errno = saved;
}

void log_vmsg(const char *format, va_list args)
{
	put_message(NULL, format, args);
}

void log_msg(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_message(NULL, format, args);
	va_end(args);
}

void log_errno(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_message(strerror(errno), format, args);
	va_end(args);
}

int log_getopt(int argc, char **argv, const char *letters,
	       const struct option *longs)
{
	FILE *real = stderr, *caught;
	char *complaint;
	size_t len;
	int key;

	caught = open_memstream(&complaint, &len);
	if (!caught)
		out_of_memory();
	stderr = caught;
	opterr = true;
	key = getopt_long(argc, argv, letters, longs, NULL);
	stderr = real;
	fclose(caught);
	if (len)
		put_line(complaint, len - 1);
	free(complaint);
	return key;
}
