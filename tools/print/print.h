/* SPDX-License-Identifier: GPL-2.0 */
/* Packets and numbers in words. */
#ifndef PRINT_PRINT_H
#define PRINT_PRINT_H

#include "stream/stream.h"

/**
 * struct print_config - how to print
 * @verbose: -v: every field
 * @hex: -x: the bytes
 * @hex_and_ascii: -X: the same, with their characters
 * @ascii: -A: only those
 * @brief: -q: no more than the hosts, the transport and the length
 * @link: -e: the link header too
 * @numbers: -#: frame numbers
 * @time_style: how many times -t was given
 * @json: one object a line
 * @show_keys: do not mask keys
 * @mask: leave out users' and commands' names
 * @flush: write each line at once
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
};

/* A sink that prints packets and events to standard output, behind learn_open(). */
struct sink *print_open(const struct print_config *config);

/* These two print to standard output, and return an exit status. */
int decode_explain(const char *kind, const char *value);
int decode_list_fields(void);

#endif /* PRINT_PRINT_H */
