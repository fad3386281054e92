/* SPDX-License-Identifier: GPL-2.0 */
/* --annotate: our line and the findings, as a comment on each frame. */
#ifndef REPORT_ANNOTATE_H
#define REPORT_ANNOTATE_H

#include "base/alloc.h"
#include "stream/stream.h"

struct results;

/**
 * struct annotations - the findings of an earlier reading; all zeros is none
 * @at: by frame
 * @count: how many
 * @strings: their words, and their files' names
 */
struct annotations {
	struct annotation *at;
	size_t count;
	struct strings strings;
};

void annotations_collect(struct annotations *all,
			 const struct results *results);
void annotations_free(struct annotations *all);

/* A stage, after learn, that gives each packet its comment. */
struct sink *annotate_open(const struct annotations *all, struct sink *next);

#endif /* REPORT_ANNOTATE_H */
