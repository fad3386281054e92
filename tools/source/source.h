/* SPDX-License-Identifier: GPL-2.0 */
/* Capture files as a source. */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "stream/stream.h"

/**
 * struct merge_config - what to read
 * @registry: where to register the files and their ports
 * @paths: files, folders of them, or "-" for standard input
 * @nr_paths: how many
 * @offsets: ERF time to take off each port's times, by its index, or NULL
 * @nr_offsets: how many
 * @first_pass: the files will be read again, so refuse a pipe, and leave it to
 *	the next time to say what is amiss inside them
 */
struct merge_config {
	struct registry *registry;
	const char *const *paths;
	unsigned int nr_paths;
	const s64 *offsets;
	unsigned int nr_offsets;
	bool first_pass;
};

/* The items of all the files, by time. On return each is known to be a capture. */
struct source *merge_open(const struct merge_config *config);

#endif /* SOURCE_SOURCE_H */
