// SPDX-License-Identifier: GPL-2.0
/* Reading a filter from a file, whichever editor saved it. */
#include <iconv.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "filter/compiler.h"
#include "filter/rules.h"

#define MAX_FILE (1 << 20)

static int read_whole(const char *path, struct text *t)
{
	FILE *file = fopen(path, "re");
	int status = -1;

	if (file)
		t->len = fread(text_room(t, MAX_FILE + 1), 1, MAX_FILE + 1,
			       file);
	if (!file || ferror(file))
		log_errno("%s", path);
	else if (t->len > MAX_FILE)
		log_msg("%s: too long for a filter: the limit is 1 MiB", path);
	else
		status = 0;
	if (file)
		fclose(file);
	return status;
}

/* What cannot be converted is left as it is, and refused for its NULs. */
static void convert_utf16(struct text *t)
{
	size_t left = t->len, room = 2 * t->len;
	char *from = t->data, *to;
	struct text utf8 = {};
	iconv_t converter;

	if (t->len < 2 ||
	    (memcmp(from, "\xff\xfe", 2) && memcmp(from, "\xfe\xff", 2)))
		return;
	converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return;
	to = text_room(&utf8, room);
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	if (!left) {
		t->len = 0;
		text_bytes(t, utf8.data, to - utf8.data);
	}
	text_free(&utf8);
}

/* A byte order mark, a no-break space, or the end mark of DOS. */
static size_t blank_len(const char *at)
{
	static const char *const blanks[] = { "\xef\xbb\xbf", "\xc2\xa0",
					      "\x1a" };

	for (size_t i = 0; i < ARRAY_SIZE(blanks); i++)
		if (!strncmp(at, blanks[i], strlen(blanks[i])))
			return strlen(blanks[i]);
	return 0;
}

/* The length of the string that begins at @at, if it ends on its line. */
static size_t string_len(const char *at)
{
	size_t len = 1;

	while (at[len] && !strchr("\"\r\n", at[len]))
		len += at[len] == '\\' && at[len + 1] ? 2 : 1;
	return len + (at[len] == '"');
}

/* Drop the comments, and make blanks and the ends of lines plain. */
static void tidy(char *text)
{
	char *to = text;
	size_t len;

	for (const char *at = text; *at; at += len) {
		len = blank_len(at);
		if (len) {
			*to++ = ' ';
		} else if (*at == '#') {
			len = strcspn(at, "\r\n");
		} else if (*at == '\r') {
			len = at[1] == '\n' ? 2 : 1;
			*to++ = '\n';
		} else {
			len = *at == '"' ? string_len(at) : 1;
			memmove(to, at, len);
			to += len;
		}
	}
	*to = 0;
}

static void report(const char *path, const char *text,
		   const struct filter_error *error)
{
	unsigned int line = 1;

	for (size_t i = 0; i < error->offset; i++)
		line += text[i] == '\n';
	log_msg("%s:%u: %s", path, line, error->message);
	filter_point_at(text, error->offset);
}

/* A mistake is found here, where its line is known. The result is one line. */
static char *check_expression(const char *text, struct filter_error *error)
{
	struct filter *filter = filter_compile(text, error);
	char *line;
	size_t len;

	if (!filter)
		return NULL;
	filter_free(filter);
	line = xstrdup(text + strspn(text, " \t\n"));
	for (char *at = line; (at = strchr(at, '\n'));)
		*at = ' ';
	for (len = strlen(line); len && strchr(" \t", line[len - 1]);)
		line[--len] = 0;
	return line;
}

static char *interpret(const char *path, char *text, bool trigger)
{
	struct filter_error error;
	char *expression;

	tidy(text);
	if (!text[strspn(text, " \t\n")] || rules_recognise(text))
		expression = rules_translate(text, trigger, &error);
	else
		expression = check_expression(text, &error);
	if (!expression)
		report(path, text, &error);
	else if (!*expression || !strcmp(expression, "none"))
		log_msg("%s holds no test, so %s packet %s", path,
			*expression ? "no" : "every",
			trigger ? "fires the trigger" : "passes");
	return expression;
}

char *filter_read_file(const char *path, bool trigger)
{
	char *expression = NULL;
	struct text t = {};

	if (!read_whole(path, &t)) {
		convert_utf16(&t);
		if (strlen(text_cstr(&t)) == t.len)
			expression = interpret(path, t.data, trigger);
		else
			log_msg("%s: not a filter: it is not a text file",
				path);
	}
	text_free(&t);
	return expression;
}
