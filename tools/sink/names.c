// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "alloc.h"
#include "names.h"
#include "source/source.h"

#define HOUR 3600ULL
#define DAY (24 * HOUR)

/* Whatever a host is called, it stays one part of one file's name. */
static char *put_host(char *to)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, HOST_NAME_MAX);
	for (const char *c = host; *c; c++)
		*to++ = *c == '/' || *c == '%' || (u8)*c < ' ' ? '_' : *c;
	return to;
}

static char *expand_host(const char *pattern)
{
	char *name = xreallocarray(NULL, strlen(pattern) + 1, HOST_NAME_MAX);
	char *to = name;

	while (*pattern) {
		size_t len = *pattern == '%' && pattern[1] ? 2 : 1;

		if (len == 2 && pattern[1] == 'h')
			to = put_host(to);
		else
			to = mempcpy(to, pattern, len);
		pattern += len;
	}
	*to = '\0';
	return name;
}

char *names_expand(const char *pattern, bool timed, u64 time)
{
	char *format = expand_host(pattern);
	time_t seconds = time >> 32;
	char name[2 * PATH_MAX];
	char *result;
	struct tm tm;

	if (timed && localtime_r(&seconds, &tm) &&
	    strftime(name, sizeof(name), format, &tm))
		result = xstrdup(name);
	else
		result = xstrdup(format);
	free(format);
	return result;
}

char *names_number(const char *name, u64 number)
{
	const char *base = basename(name), *dot = strrchr(base, '.');

	if (!dot || dot == base)
		dot = base + strlen(base);
	return xasprintf("%.*s-%05llu%s", (int)(dot - name), name, number, dot);
}

static bool same_name(const char *pattern, u64 time, u64 span)
{
	char *first = names_expand(pattern, true, time);
	char *later = names_expand(pattern, true, time_after(time, span));
	bool same = !strcmp(first, later);

	free(first);
	free(later);
	return same;
}

/*
 * Either the pattern is too coarse for the period, or it lacks a larger unit
 * and comes round with it. Both are tried from the start of a year in local
 * time, where every unit begins.
 */
bool names_repeat(const struct files_config *config)
{
	static const u64 cycles[] = {
		60, HOUR, 12 * HOUR, DAY, 7 * DAY, 31 * DAY, 365 * DAY,
	};
	struct tm new_year = { .tm_year = 101, .tm_mday = 1, .tm_isdst = -1 };
	u64 time = (u64)mktime(&new_year) << 32;
	u64 duration = config->duration ?: UINT64_MAX;

	if (!config->period || duration <= config->period)
		return false;
	if (same_name(config->pattern, time, config->period))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(cycles); i++)
		if (cycles[i] * ERF_SECOND < duration &&
		    cycles[i] * ERF_SECOND > config->period &&
		    same_name(config->pattern, time, cycles[i] * ERF_SECOND))
			return true;
	return false;
}

/* How many of a file's compressed forms @fn is true of. */
static int each_compressed(const char *name, bool (*fn)(const char *path))
{
	static const char *const suffixes[] = {
		".gz", ".bz2", ".xz", ".zst", ".lz4", ".lz", ".lzma", ".Z",
	};
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *path = xasprintf("%s%s", name, suffixes[i]);

		count += fn(path);
		free(path);
	}
	return count;
}

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

bool names_taken(const char *name)
{
	return exists(name) || each_compressed(name, exists);
}

static bool remove_file(const char *path)
{
	struct stat st;

	if (stat(path, &st) || source_reads(&st))
		return false;
	if (!unlink(path))
		return true;
	warn("cannot remove %s", path);
	return false;
}

void names_remove(const char *name)
{
	remove_file(name);
}

void names_remove_compressed(const char *name)
{
	each_compressed(name, remove_file);
}
