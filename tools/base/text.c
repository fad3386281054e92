// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"

static const char hex_digits[] = "0123456789abcdef";

static const char digit_pairs[100][3] = {
	"00", "01", "02", "03", "04", "05", "06", "07", "08", "09", "10", "11",
	"12", "13", "14", "15", "16", "17", "18", "19", "20", "21", "22", "23",
	"24", "25", "26", "27", "28", "29", "30", "31", "32", "33", "34", "35",
	"36", "37", "38", "39", "40", "41", "42", "43", "44", "45", "46", "47",
	"48", "49", "50", "51", "52", "53", "54", "55", "56", "57", "58", "59",
	"60", "61", "62", "63", "64", "65", "66", "67", "68", "69", "70", "71",
	"72", "73", "74", "75", "76", "77", "78", "79", "80", "81", "82", "83",
	"84", "85", "86", "87", "88", "89", "90", "91", "92", "93", "94", "95",
	"96", "97", "98", "99",
};

void text_grow(struct text *t, size_t more)
{
	t->size = 2 * (t->len + more) + 256;
	t->data = xreallocarray(t->data, t->size, 1);
}

void text_free(struct text *t)
{
	free(t->data);
	*t = (struct text){};
}

void text_printf(struct text *t, const char *format, ...)
{
	va_list args;
	char *str;

	va_start(args, format);
	str = xvasprintf(format, args);
	va_end(args);
	text_str(t, str);
	free(str);
}

static __always_inline void put_digits(struct text *t, u64 value, u32 digits)
{
	char *start = text_room(t, digits);

	t->len += digits;
#pragma GCC unroll 4
	for (; digits > 1; digits -= 2, value /= 100)
		memcpy(start + digits - 2, digit_pairs[value % 100], 2);
	if (digits)
		*start = '0' + value;
}

void text_dec_long(struct text *t, u64 value)
{
	u32 digits = 2;

	for (u64 limit = 100; digits < 20 && value >= limit; limit *= 10)
		digits++;
	put_digits(t, value, digits);
}

void text_hex(struct text *t, u64 value)
{
	u32 len = 2 + (67 - __builtin_clzll(value | 1)) / 4;
	char *start = text_room(t, len);

	t->len += len;
	start[0] = '0';
	start[1] = 'x';
	for (; len > 2; value >>= 4)
		start[--len] = hex_digits[value & 0xf];
}

void text_hex_bytes(struct text *t, const u8 *bytes, size_t len)
{
	char *to = text_room(t, 2 * len);

	t->len += 2 * len;
	for (; len; len--, bytes++) {
		*to++ = hex_digits[*bytes >> 4];
		*to++ = hex_digits[*bytes & 0xf];
	}
}

void text_ipv4(struct text *t, u32 address)
{
	for (int shift = 24; shift >= 0; shift -= 8) {
		text_dec(t, address >> shift & 0xff);
		if (shift)
			text_char(t, '.');
	}
}

void text_gid(struct text *t, const u8 *gid)
{
	char str[INET6_ADDRSTRLEN];

	text_str(t, inet_ntop(AF_INET6, gid, str, sizeof(str)));
}

void text_escaped(struct text *t, const void *str, size_t len)
{
	for (const u8 *c = str; len && *c; len--, c++) {
		if (text_is_plain(*c)) {
			text_char(t, *c);
		} else if (*c == '\\') {
			text_str(t, "\\\\");
		} else {
			text_str(t, "\\x");
			text_hex_bytes(t, c, 1);
		}
	}
}

static const struct tm *local_time(u64 ns)
{
	static __thread time_t last = -1;
	static __thread struct tm tm;
	time_t seconds = ns / NSEC_PER_SEC;

	if (seconds != last)
		localtime_r(&seconds, &tm);
	last = seconds;
	return &tm;
}

void text_date(struct text *t, u64 ns)
{
	const struct tm *tm = local_time(ns);

	put_digits(t, 1900 + tm->tm_year, 4);
	text_char(t, '-');
	put_digits(t, 1 + tm->tm_mon, 2);
	text_char(t, '-');
	put_digits(t, tm->tm_mday, 2);
}

static void put_fraction(struct text *t, u64 ns)
{
	text_char(t, '.');
	put_digits(t, ns % NSEC_PER_SEC, 9);
}

static void put_time(struct text *t, u64 hours, u32 minutes, u32 seconds)
{
	if (hours < 10)
		text_char(t, '0');
	text_dec(t, hours);
	text_char(t, ':');
	put_digits(t, minutes, 2);
	text_char(t, ':');
	put_digits(t, seconds, 2);
}

void text_clock(struct text *t, u64 ns)
{
	const struct tm *tm = local_time(ns);

	put_time(t, tm->tm_hour, tm->tm_min, tm->tm_sec);
	put_fraction(t, ns);
}

void text_duration(struct text *t, u64 ns)
{
	u64 seconds = ns / NSEC_PER_SEC;

	put_time(t, seconds / 3600, seconds / 60 % 60, seconds % 60);
	put_fraction(t, ns);
}

void text_delay(struct text *t, u64 ns)
{
	u64 tenths = ns / 100;
	const char *unit = " us";

	if (ns >= NSEC_PER_SEC / 1000) {
		tenths = ns / (ns < NSEC_PER_SEC ? 100000 : 100000000);
		unit = ns < NSEC_PER_SEC ? " ms" : " s";
	}
	text_dec(t, tenths / 10);
	if (tenths < 100 || ns >= NSEC_PER_SEC) {
		text_char(t, '.');
		text_dec(t, tenths % 10);
	}
	text_str(t, unit);
}

void text_seconds(struct text *t, u64 ns)
{
	text_dec(t, ns / NSEC_PER_SEC);
	put_fraction(t, ns);
}

int text_print(struct text *t)
{
	size_t len = t->len;

	t->len = 0;
	if ((!len || fwrite(t->data, len, 1, stdout)) && !fflush(stdout))
		return 0;
	clearerr(stdout);
	if (errno == EPIPE)
		return 1;
	log_errno("standard output");
	return -1;
}
