/* SPDX-License-Identifier: GPL-2.0 */
/* Filter expressions, compiled to the classic BPF of <linux/opasnc.h>. */
#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include <stdio.h>
#include <linux/filter.h>

#include "stream/record.h"

struct filter;
struct knowledge;
struct names;
struct packet_info;

/**
 * struct filter_error - why an expression was refused
 * @message: one line, with the nearest known name if there is one
 * @offset: the byte of the expression that it is about
 */
struct filter_error {
	char message[256];
	size_t offset;
};

/* NULL on a mistake. An empty expression passes everything. */
struct filter *filter_compile(const char *text, struct filter_error *error);

/* The same, where @names and this node are all the hosts that can be named. */
struct filter *filter_compile_with(const char *text, const struct names *names,
				   struct filter_error *error);

/*
 * Once the files have been read: say what they lack that the filter asks for.
 * Returns false if that is a host's name.
 */
bool filter_names_known(const struct filter *filter, const struct knowledge *k);
void filter_free(struct filter *filter);

/* Print the message, the expression and a caret to standard error. */
void filter_report(const char *text, const struct filter_error *error);

/*
 * The expression in a file, which may also hold opapacketcapture's rules, to
 * be freed. A @trigger with no rules matches nothing. Reports its own errors.
 */
char *filter_read_file(const char *path, bool trigger);

/* It tests learnt fields, so that filter_match() must be given @pi. */
bool filter_needs_knowledge(const struct filter *filter);
bool filter_match(const struct filter *filter, const struct record *rec,
		  struct packet_info *pi);

/*
 * For the module. If the filter needs knowledge, this passes at least the same
 * packets, and those that teach what it needs.
 */
const struct sock_filter *filter_program(const struct filter *filter,
					 unsigned int *len);
void filter_dump(const struct filter *filter, FILE *out);

#endif /* FILTER_FILTER_H */
