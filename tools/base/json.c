// SPDX-License-Identifier: GPL-2.0
#include <iconv.h>
#include <pthread.h>

#include "base/json.h"

/* Take one character, or U+FFFD for a byte that begins none. */
static u32 utf8_take(const u8 **str, const u8 *end)
{
	size_t left = end - *str, room = sizeof(u32);
	u32 code = 0xfffd;
	char *to = (char *)&code;
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static iconv_t utf8;

	pthread_mutex_lock(&lock);
	utf8 = utf8 ?: iconv_open("WCHAR_T", "UTF-8");
	iconv(utf8, (char **)str, &left, &to, &room);
	pthread_mutex_unlock(&lock);
	*str += !!room;
	return code <= 0x10ffff ? code : 0xfffd;
}

static void put_escape(struct text *t, u32 code)
{
	if (code == '"' || code == '\\')
		text_printf(t, "\\%c", code);
	else if (code <= 0xffff)
		text_printf(t, "\\u%04x", code);
	else
		text_printf(t, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10),
			    0xdc00 + (code & 0x3ff));
}

void json_quote(struct text *t, const void *str, size_t len)
{
	const u8 *c = str, *end = c + strnlen(str, len);

	text_char(t, '"');
	while (c < end) {
		const u8 *start = c;

		while (c < end && text_is_plain(*c) && *c != '"')
			c++;
		text_bytes(t, start, c - start);
		if (c < end)
			put_escape(t, utf8_take(&c, end));
	}
	text_char(t, '"');
}

void json_string(struct text *t, const char *key, const char *value)
{
	json_key(t, key);
	if (value)
		json_quote(t, value, SIZE_MAX);
	else
		text_str(t, "null");
}

void json_bool(struct text *t, const char *key, bool value)
{
	json_key(t, key);
	text_str(t, value ? "true" : "false");
}

void json_real(struct text *t, const char *key, double value, int decimals)
{
	json_key(t, key);
	text_printf(t, "%.*f", decimals, value);
}

void json_guid(struct text *t, const char *key, u64 guid)
{
	json_key(t, key);
	text_printf(t, "\"0x%016llx\"", guid);
}
