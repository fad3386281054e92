/* SPDX-License-Identifier: GPL-2.0 */
/* A growing buffer of text, for output that printf() would be too slow for. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdio.h>

#include <opasnc/base.h>

/* All zeros is an empty text. Running out of memory ends the program. */
struct text {
	char *data;
	size_t len;
	size_t size;
};

__attribute__((cold)) void text_grow(struct text *t, size_t more);
void text_free(struct text *t);

/* Where the next @more bytes go. The caller adds to t->len. */
static __always_inline char *text_room(struct text *t, size_t more)
{
	if (unlikely(t->len + more >= t->size))
		text_grow(t, more);
	return t->data + t->len;
}

/* The first @len of @size bytes. To copy all of a constant @size takes no call. */
static __always_inline void text_padded(struct text *t, const void *bytes,
					size_t size, size_t len)
{
	char *to = text_room(t, size);

	t->len += len;
	memcpy(to, bytes, size);
}

static __always_inline void text_bytes(struct text *t, const void *bytes,
				       size_t len)
{
	text_padded(t, bytes, len, len);
}

static __always_inline void text_str(struct text *t, const char *str)
{
	text_bytes(t, str, strlen(str));
}

static __always_inline void text_char(struct text *t, char c)
{
	text_bytes(t, &c, 1);
}

/* The text so far, good until the next change. */
static inline const char *text_cstr(struct text *t)
{
	*text_room(t, 1) = 0;
	return t->data;
}

void text_printf(struct text *t, const char *format, ...) __printf(2, 3);
void text_dec_long(struct text *t, u64 value); /* of two digits or more */

static inline void text_dec(struct text *t, u64 value)
{
	if (value < 10)
		text_char(t, '0' + value);
	else
		text_dec_long(t, value);
}

void text_hex(struct text *t, u64 value); /* 0x1f */
void text_hex_bytes(struct text *t, const u8 *bytes, size_t len); /* 001f */
void text_ipv4(struct text *t, u32 address);
void text_gid(struct text *t, const u8 *gid); /* or an IPv6 address */

static inline bool text_is_plain(u8 c)
{
	return c >= ' ' && c <= '~' && c != '\\';
}

/*
 * Text from outside, up to its NUL or @len bytes, made safe for a terminal:
 * whatever is not printable ASCII becomes \xNN.
 */
void text_escaped(struct text *t, const void *str, size_t len);

/* Times in nanoseconds; see erf_time_to_ns(). The first two are local. */
void text_date(struct text *t, u64 ns); /* 2001-09-09 */
void text_clock(struct text *t, u64 ns); /* 01:46:40.000000000 */
void text_duration(struct text *t, u64 ns); /* 00:00:01.500000000 */
void text_delay(struct text *t, u64 ns); /* 1.5 s, 11 ms or 80 us */
void text_seconds(struct text *t, u64 ns); /* 1.500000000 */

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/*
 * Write the text to standard output, and empty it. Returns 0; or 1 if the reader
 * has gone; or -1, with the error reported.
 */
int text_print(struct text *t);

#endif /* BASE_TEXT_H */
