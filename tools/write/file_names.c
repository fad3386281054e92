// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "write/file_names.h"

#define HOUR 3600ULL
#define DAY (24 * HOUR)

static const char *const suffixes[FILE_NAMES_NR_FORMS] = {
	"",    ".gz",	".bz2", ".xz", ".zst", ".lz4",
	".lz", ".lzma", ".lzo", ".br", ".Z",
};

/* Whatever a host is called, it stays one part of one file's name. */
static char *put_host(char *to)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, HOST_NAME_MAX);
	for (const char *c = host; *c; c++)
		*to++ = *c == '/' || *c == '%' || (u8)*c < ' ' ? '_' : *c;
	return to;
}

/* Put in the host for %h and, if there is a @zone, that for %Z. */
static char *expand(const char *pattern, const char *zone)
{
	char *name = xreallocarray(NULL, strlen(pattern) + 1, HOST_NAME_MAX);
	char *to = name;

	while (*pattern) {
		size_t len = *pattern == '%' && pattern[1] ? 2 : 1;

		if (len == 2 && pattern[1] == 'h')
			to = put_host(to);
		else if (len == 2 && pattern[1] == 'Z' && zone)
			to = mempcpy(to, zone, strnlen(zone, HOST_NAME_MAX));
		else
			to = mempcpy(to, pattern, len);
		pattern += len;
	}
	*to = '\0';
	return name;
}

char *file_names_expand(const char *pattern, bool timed, u64 time)
{
	char *format = expand(pattern, NULL);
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

static const char *extension(const char *name)
{
	const char *base = basename(name), *dot = strrchr(base, '.');

	return dot && dot != base ? dot : base + strlen(base);
}

char *file_names_number(const char *name, u64 number)
{
	const char *dot = extension(name);

	return xasprintf("%.*s-%05llu%s", (int)(dot - name), name, number, dot);
}

static bool same_name(const char *pattern, u64 time, u64 span)
{
	char *first = file_names_expand(pattern, true, time);
	char *later = file_names_expand(pattern, true, time_after(time, span));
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
bool file_names_repeat(const struct files_config *config)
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

char *file_names_form(const char *name, size_t form)
{
	return xasprintf("%s%s", name, suffixes[form]);
}

bool file_names_taken(const char *name, size_t nr_forms)
{
	bool taken = false;

	for (size_t i = 0; i < nr_forms && !taken; i++) {
		char *path = file_names_form(name, i);
		struct stat st;

		taken = !lstat(path, &st);
		free(path);
	}
	return taken;
}

/**
 * struct search - what file_names_find() looks for
 * @formats: the pattern, with the host in it, for winter and for summer time,
 *	since strptime() cannot read the name of a zone
 * @timed: it goes through strftime()
 * @numbered: a name must have a number
 * @nr_numbers: which is below this
 */
struct search {
	char *formats[2];
	bool timed;
	bool numbered;
	u64 nr_numbers;
};

/* strptime() is lenient, so the time that it finds must give the name again. */
static bool fits_format(const char *format, const char *name)
{
	struct tm tm = { .tm_year = 100, .tm_mday = 1 };
	char again[2 * PATH_MAX];

	return strptime(name, format, &tm) &&
	       strftime(again, sizeof(again), format, &tm) &&
	       !strcmp(again, name);
}

static bool fits(const struct search *s, const char *name)
{
	if (!s->timed)
		return !strcmp(name, s->formats[0]);
	return fits_format(s->formats[0], name) ||
	       fits_format(s->formats[1], name);
}

static bool fits_with_number(const struct search *s, struct found_file *file)
{
	const char *name = file->name, *dot = extension(name);
	const char *dash = memrchr(name, '-', dot - name);
	char *plain, *again;

	if (!dash)
		return false;
	file->number = strtoull(dash + 1, NULL, 10);
	plain = xasprintf("%.*s%s", (int)(dash - name), name, dot);
	again = file_names_number(plain, file->number);
	file->numbered = file->number < s->nr_numbers && !strcmp(again, name) &&
			 fits(s, plain);
	free(again);
	free(plain);
	return file->numbered;
}

static bool recognise(const struct search *s, const char *path,
		      struct found_file *file)
{
	const char *dot = extension(path);
	struct stat st;

	for (size_t i = 0; i < FILE_NAMES_NR_FORMS; i++) {
		if (i && strcmp(dot, suffixes[i]))
			continue;
		*file = (struct found_file){ .name = xstrdup(path) };
		file->name[strlen(path) - strlen(suffixes[i])] = '\0';
		if ((fits_with_number(s, file) ||
		     (!s->numbered && fits(s, file->name))) &&
		    !lstat(path, &st) && S_ISREG(st.st_mode)) {
			file->time = (u64)st.st_mtim.tv_sec * NSEC_PER_SEC +
				     st.st_mtim.tv_nsec;
			return true;
		}
		free(file->name);
	}
	return false;
}

/* For glob(): every file in the folders that the pattern can lead to. */
static char *wildcard(const struct search *s)
{
	const char *from = s->formats[0], *end = basename(from);
	char *pattern = xzalloc(2 * strlen(from) + sizeof("*"));
	char *to = pattern;

	for (; from < end; from++) {
		if (s->timed && *from == '%') {
			from += 1 + strspn(from + 1, "_-^#EO0123456789");
			*to++ = '*';
			continue;
		}
		if (strchr("*?[\\", *from))
			*to++ = '\\';
		*to++ = *from;
	}
	*to = '*';
	return pattern;
}

static int by_time(const void *left, const void *right)
{
	const struct found_file *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return strcmp(a->name, b->name);
}

static int by_name(const void *left, const void *right)
{
	const struct found_file *a = left, *b = right;

	return strcmp(a->name, b->name) ?: by_time(a, b);
}

/* A file that is there in two forms counts once, with the earlier time. */
static size_t sort_found(struct found_file *found, size_t count)
{
	size_t kept = 0;

	qsort(found, count, sizeof(*found), by_name);
	for (size_t i = 0; i < count; i++) {
		if (kept && !strcmp(found[i].name, found[kept - 1].name))
			free(found[i].name);
		else
			found[kept++] = found[i];
	}
	qsort(found, kept, sizeof(*found), by_time);
	return kept;
}

size_t file_names_find(const struct files_config *config, bool timed,
		       bool numbered, struct found_file **found)
{
	struct search s = {
		.timed = timed,
		.numbered = numbered,
		.nr_numbers = max(config->keep, FILE_NAMES_NR_NUMBERS),
	};
	glob_t paths = {};
	size_t count = 0;
	char *pattern;

	tzset();
	for (int i = 0; i < 2; i++)
		s.formats[i] =
			expand(config->pattern, timed ? tzname[i] : NULL);
	pattern = wildcard(&s);
	glob(pattern, GLOB_NOSORT | GLOB_PERIOD, NULL, &paths);
	*found = xreallocarray(NULL, paths.gl_pathc + 1, sizeof(**found));
	for (size_t i = 0; i < paths.gl_pathc; i++)
		count += recognise(&s, paths.gl_pathv[i], &(*found)[count]);
	globfree(&paths);
	free(pattern);
	free(s.formats[0]);
	free(s.formats[1]);
	return sort_found(*found, count);
}
