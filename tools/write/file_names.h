/* SPDX-License-Identifier: GPL-2.0 */
/* The names of a run's files. */
#ifndef WRITE_FILE_NAMES_H
#define WRITE_FILE_NAMES_H

#include "write/write.h"

/*
 * @pattern with the host for %h and, if @timed, with @time as strftime() puts
 * it. Like the next one's, the result is to be freed.
 */
char *file_names_expand(const char *pattern, bool timed, u64 time);

/* @name with @number before its extension. */
char *file_names_number(const char *name, u64 number);

/* Would a rotation by time come back to a name that it has used? */
bool file_names_repeat(const struct files_config *config);

/* A file's forms: itself, which is 0, and what compressors make of it. */
#define FILE_NAMES_NR_FORMS 11
char *file_names_form(const char *name, size_t form);

/* Does anything have this name, in one of the first @nr_forms forms? */
bool file_names_taken(const char *name, size_t nr_forms);

/* Numbers have five digits. A longer one may be a date in someone's own name. */
#define FILE_NAMES_NR_NUMBERS 100000ULL

/**
 * struct found_file - a file that a pattern has named
 * @name: in form 0
 * @numbered: it has a number
 * @number: that number
 * @time: when it was last written, in ns
 */
struct found_file {
	char *name;
	bool numbered;
	u64 number;
	s64 time;
};

/*
 * The files that the pattern could have named, the oldest first. Returns how
 * many. The array and its names are to be freed.
 */
size_t file_names_find(const struct files_config *config, bool timed,
		       bool numbered, struct found_file **found);

#endif /* WRITE_FILE_NAMES_H */
