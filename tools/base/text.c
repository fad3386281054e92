// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))
#define NINE_DIGITS 100000000 /* the least number that has them */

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

/*
 * Numbers are converted eight digits at a time, in one word whose lowest byte is
 * the first digit. Each step splits every group of digits in two.
 */
static __always_inline u64 digits_of_groups(u64 groups)
{
	u64 upper = groups * 10486 >> 20 & 0x0000007f0000007fULL; /* by 100 */

	groups = upper | (groups - 100 * upper) << 16;
	upper = groups * 103 >> 10 & 0x000f000f000f000fULL; /* by 10 */
	return (upper | (groups - 10 * upper) << 8) | EACH_BYTE('0');
}

static __always_inline u64 decimal_digits(u32 value)
{
	return digits_of_groups(value / 10000 | (u64)(value % 10000) << 32);
}

static __always_inline u64 hex_digits(u32 value)
{
	u64 x = value;

	x = (x | x << 16) & 0x0000ffff0000ffffULL;
	x = (x | x << 8) & 0x00ff00ff00ff00ffULL;
	x = __builtin_bswap64((x | x << 4) & EACH_BYTE(0xf));
	return x + EACH_BYTE('0') +
	       ((x + EACH_BYTE(6)) >> 4 & EACH_BYTE(1)) * ('a' - '0' - 10);
}

/* The last @count of such a word. */
static __always_inline void put_last(struct text *t, u64 digits, u32 count)
{
	digits = htole64(digits >> (64 - 8 * count));
	text_padded(t, &digits, sizeof(digits), count);
}

/* The same, of one that is not all zeros, from the first that is none. */
static __always_inline void put_significant(struct text *t, u64 digits)
{
	put_last(t, digits, 8 - __builtin_ctzll(digits ^ EACH_BYTE('0')) / 8);
}

static __always_inline void put_digits(struct text *t, u32 value, u32 count)
{
	put_last(t, decimal_digits(value), count);
}

static noinline void put_huge(struct text *t, u64 value)
{
	u64 upper = value / NINE_DIGITS;

	put_significant(t, decimal_digits(upper / NINE_DIGITS ?: upper));
	if (upper >= NINE_DIGITS)
		put_digits(t, upper % NINE_DIGITS, 8);
	put_digits(t, value % NINE_DIGITS, 8);
}

void text_dec_long(struct text *t, u64 value)
{
	/* What follows need not wait for the digits to know how many they are. */
	if (value < 10000)
		put_last(t, digits_of_groups(value) << 32,
			 2 + (value >= 100) + (value >= 1000));
	else if (likely(value < NINE_DIGITS))
		put_significant(t, decimal_digits(value));
	else
		put_huge(t, value);
}

void text_hex(struct text *t, u64 value)
{
	u32 count = (67 - __builtin_clzll(value | 1)) / 4;

	text_str(t, "0x");
	if (unlikely(count > 8))
		put_last(t, hex_digits(value >> 32), count - 8);
	put_last(t, hex_digits(value), min(count, 8U));
}

void text_hex_bytes(struct text *t, const u8 *bytes, size_t len)
{
	for (u32 word; len >= sizeof(word); len -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		put_last(t, hex_digits(be32toh(word)), 8);
		bytes += sizeof(word);
	}
	for (; len; len--)
		put_last(t, hex_digits(*bytes++), 2);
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

/* A second, with its time of day as put_last() takes it. */
struct local_time {
	time_t seconds;
	struct tm tm;
	u64 clock;
};

static noinline void find_local_time(struct local_time *local, time_t seconds)
{
	const struct tm *tm = localtime_r(&seconds, &local->tm);

	local->seconds = seconds;
	local->clock = decimal_digits(tm->tm_hour * 1000000 +
				      tm->tm_min * 1000 + tm->tm_sec);
	local->clock += (u64)(':' - '0') << 16 | (u64)(':' - '0') << 40;
}

static inline const struct local_time *local_time(u64 ns)
{
	static __thread struct local_time last = { .seconds = -1 };

	if (unlikely((time_t)(ns / NSEC_PER_SEC) != last.seconds))
		find_local_time(&last, ns / NSEC_PER_SEC);
	return &last;
}

void text_date(struct text *t, u64 ns)
{
	const struct tm *tm = &local_time(ns)->tm;

	put_digits(t, 1900 + tm->tm_year, 4);
	text_char(t, '-');
	put_digits(t, 1 + tm->tm_mon, 2);
	text_char(t, '-');
	put_digits(t, tm->tm_mday, 2);
}

static __always_inline void put_fraction(struct text *t, u64 ns)
{
	u32 fraction = ns % NSEC_PER_SEC;

	text_char(t, '.');
	text_char(t, '0' + fraction / NINE_DIGITS);
	put_digits(t, fraction % NINE_DIGITS, 8);
}

void text_clock(struct text *t, u64 ns)
{
	put_last(t, local_time(ns)->clock, 8);
	put_fraction(t, ns);
}

void text_duration(struct text *t, u64 ns)
{
	u64 seconds = ns / NSEC_PER_SEC, hours = seconds / 3600;

	if (hours < 10)
		text_char(t, '0');
	text_dec(t, hours);
	text_char(t, ':');
	put_digits(t, seconds / 60 % 60, 2);
	text_char(t, ':');
	put_digits(t, seconds % 60, 2);
	put_fraction(t, ns);
}

void text_delay(struct text *t, u64 ns)
{
	bool is_long = ns >= NSEC_PER_SEC, is_short = ns < NSEC_PER_SEC / 1000;
	u64 tenth = is_long ? 100000000 : is_short ? 100 : 100000;
	u64 tenths = (ns + tenth / 2) / tenth;

	if (tenths < 100 || is_long) {
		text_dec(t, tenths / 10);
		text_char(t, '.');
		text_dec(t, tenths % 10);
	} else {
		text_dec(t, (ns + 5 * tenth) / (10 * tenth));
	}
	text_str(t, is_long ? " s" : is_short ? " us" : " ms");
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
