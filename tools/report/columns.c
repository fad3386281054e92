// SPDX-License-Identifier: GPL-2.0
#include "report/columns.h"
#include "report/findings.h"

#define COLUMNS 80

struct figure figure(double value, const char *unit)
{
	static const char *const prefixes[] = { "n", "u", "m", "",
						"k", "M", "G", "T" };
	double size = value < 0 ? -value : value;
	size_t prefix = 3;
	struct figure result;

	/* Nobody counts in kiloseconds. */
	for (; size >= 999.5 && prefix < 7 && strcmp(unit, "s"); size /= 1000)
		prefix++;
	for (; size > 0 && size < 0.9995 && prefix; size *= 1000)
		prefix--;
	snprintf(result.text, sizeof(result.text),
		 size < 999.5 ? "%s%.3g %s%s" : "%s%.0f %s%s",
		 value < 0 ? "-" : "", size, prefixes[prefix], unit);
	return result;
}

void text_sparkline(struct text *out, const u64 *values, unsigned int count)
{
	static const char *const bars[] = {
		"\u2581", "\u2582", "\u2583", "\u2584",
		"\u2585", "\u2586", "\u2587", "\u2588",
	};
	u64 greatest = 0;

	for (unsigned int i = 0; i < count; i++)
		greatest = max(greatest, values[i]);
	for (unsigned int i = 0; i < count; i++)
		text_str(out, values[i] ? bars[(8 * values[i] - 1) / greatest] :
					  ".");
}

void text_wrapped(struct text *out, unsigned int indent, struct text *words)
{
	const size_t width = COLUMNS - indent;
	struct text safe = { 0 };
	const char *rest;

	text_escaped(&safe, text_cstr(words), words->len);
	words->len = 0;
	for (rest = text_cstr(&safe); strlen(rest) > width;) {
		const char *end = memrchr(rest, ' ', width + 1);

		end = end ?: strchr(rest, ' ');
		if (!end)
			break;
		text_bytes(out, rest, end - rest);
		text_printf(out, "\n%*s", indent, "");
		rest = end + 1;
	}
	text_printf(out, "%s\n", rest);
	text_free(&safe);
}

void text_timed(struct text *out, u64 time, struct text *words)
{
	text_str(out, "  ");
	text_time(out, time);
	text_str(out, "  ");
	text_wrapped(out, strlen("  00:00:00.000  "), words);
}

void text_more(struct text *out, u64 count)
{
	if (count)
		text_printf(out, "  and %llu more, which --json lists\n",
			    count);
}
