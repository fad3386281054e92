// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/value.h"

#define DIGITS "0123456789"
#define VALUE_MAX 0x1p63

/* Digits and a point, but no sign or exponent. Returns their end, or NULL. */
static const char *decimal(const char *text, double *value)
{
	size_t len = strspn(text, DIGITS ".");
	char *end;

	*value = strtod(text, &end);
	return len && end == text + len ? end : NULL;
}

bool value_size(const char *text, u64 unit, u64 *bytes)
{
	static const char prefixes[] = "kmgt";
	double value;
	const char *suffix = decimal(text, &value), *prefix;

	if (!suffix)
		return false;
	if (*suffix) {
		prefix = strchr(prefixes, tolower((u8)*suffix++));
		if (!prefix || (*suffix && strcasecmp(suffix, "b") &&
				strcasecmp(suffix, "ib")))
			return false;
		unit = 1ULL << 10 * (prefix - prefixes + 1);
	}
	value = value * unit + 0.5;
	*bytes = min(value, VALUE_MAX);
	return value < VALUE_MAX;
}

static double time_unit(const char *text, size_t len)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {
		{ "", 1 },     { "us", 0.000001 }, { "ms", 0.001 },
		{ "s", 1 },    { "m", 60 },	   { "min", 60 },
		{ "h", 3600 }, { "d", 86400 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strlen(units[i].name) == len &&
		    !strncasecmp(text, units[i].name, len))
			return units[i].seconds;
	return 0;
}

bool value_time(const char *text, u64 *time)
{
	double sum = 0, value;

	do {
		size_t len;

		text = decimal(text, &value);
		if (!text)
			return false;
		len = strcspn(text, DIGITS);
		if (!time_unit(text, len))
			return false;
		sum += value * time_unit(text, len) * ERF_SECOND;
		text += len;
	} while (*text);
	*time = min(sum + 0.5, VALUE_MAX);
	return sum < VALUE_MAX;
}

bool value_extent(const char *text, struct extent *extent)
{
	*extent = (struct extent){};
	extent->by_count = spelling_number(text, &extent->packets);
	return extent->by_count || (text[strspn(text, DIGITS ".")] &&
				    value_time(text, &extent->time));
}
