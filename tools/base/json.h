/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing JSON into a text. A function that takes a @key adds a member to the
 * open object, or with NULL an element to the open array, after a comma if one
 * is due. Keys are the program's own, and are not escaped.
 *
 * Members written to an empty text are fit to follow others in an object.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/text.h"

/* A key of @len bytes that is not its object's first. The caller adds the value. */
static __always_inline void json_later_key(struct text *t, const char *key,
					   size_t len)
{
	char *to = text_room(t, len + 4);

	t->len += len + 4;
	to = mempcpy(mempcpy(to, ",\"", 2), key, len);
	to[0] = '"';
	to[1] = ':';
}

/* The caller adds the value. */
static __always_inline void json_key(struct text *t, const char *key)
{
	const char *last = t->len ? &t->data[t->len - 1] : "";

	if (*last != '{' && *last != '[')
		text_char(t, ',');
	if (!key)
		return;
	text_char(t, '"');
	text_str(t, key);
	text_str(t, "\":");
}

/* The outermost object, which has a line to itself. */
static inline void json_begin_line(struct text *t)
{
	text_char(t, '{');
}

static inline void json_end_line(struct text *t)
{
	text_str(t, "}\n");
}

static inline void json_begin_object(struct text *t, const char *key)
{
	json_key(t, key);
	text_char(t, '{');
}

static inline void json_end_object(struct text *t)
{
	text_char(t, '}');
}

static inline void json_begin_array(struct text *t, const char *key)
{
	json_key(t, key);
	text_char(t, '[');
}

static inline void json_end_array(struct text *t)
{
	text_char(t, ']');
}

/* What the caller adds between these two must need no escapes. */
static inline void json_begin_string(struct text *t, const char *key)
{
	json_key(t, key);
	text_char(t, '"');
}

static inline void json_end_string(struct text *t)
{
	text_char(t, '"');
}

static __always_inline void json_number(struct text *t, const char *key,
					u64 value)
{
	json_key(t, key);
	text_dec(t, value);
}

static __always_inline void json_seconds(struct text *t, const char *key,
					 u64 ns)
{
	json_key(t, key);
	text_seconds(t, ns);
}

/* A @value of NULL is null. */
void json_string(struct text *t, const char *key, const char *value);
void json_bool(struct text *t, const char *key, bool value);
void json_real(struct text *t, const char *key, double value, int decimals);
void json_guid(struct text *t, const char *key, u64 guid);

/*
 * A value: text from outside, up to its NUL or @len bytes, in quotes and with
 * U+FFFD in place of what is not UTF-8.
 */
void json_quote(struct text *t, const void *str, size_t len);

#endif /* BASE_JSON_H */
