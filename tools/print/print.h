/* SPDX-License-Identifier: GPL-2.0 */
/* Packets and numbers in words. */
#ifndef PRINT_PRINT_H
#define PRINT_PRINT_H

#include "stream/stream.h"

/* By how many times -t is given. */
enum time_style {
	TIME_OF_DAY,
	TIME_NONE,
	TIME_EPOCH,
	TIME_SINCE_LAST,
	TIME_DATE,
	TIME_SINCE_FIRST,
};

/**
 * struct print_config - how to print
 * @verbose: -v: every field
 * @hex: -x: the bytes
 * @hex_and_ascii: -X: the same, with their characters
 * @ascii: -A: only those
 * @brief: -q: no more than the hosts, the transport and the length
 * @link: -e: the link header too
 * @numbers: -#: frame numbers
 * @time_style: an enum time_style
 * @json: one object a line
 * @show_keys: do not mask keys
 * @mask: leave out users' and commands' names
 * @flush: write each line at once
 * @live: the other processors are for the node's own work
 */
struct print_config {
	bool verbose;
	bool hex;
	bool hex_and_ascii;
	bool ascii;
	bool brief;
	bool link;
	bool numbers;
	unsigned int time_style;
	bool json;
	bool show_keys;
	bool mask;
	bool flush;
	bool live;
};

static inline bool print_has_bytes(const struct print_config *config)
{
	return config->hex || config->hex_and_ascii || config->ascii;
}

/* A sink that prints packets and events to standard output, behind learn_open(). */
struct sink *print_open(const struct print_config *config);

/* These two print to standard output, and return an exit status. */
int decode_explain(const char *kind, const char *value);
int decode_list_fields(void);

#endif /* PRINT_PRINT_H */
