/* SPDX-License-Identifier: GPL-2.0 */
/* The source and the chain of sinks that a command line asks for. */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "cli/filters.h"

/* Begin the run's knowledge, with the list of names, if it has none. 0 or -1. */
int pipeline_knowledge(const struct options *o, struct registry *registry);

/* @offsets is for the caller to free, once the source is closed. */
struct source *pipeline_source(const struct options *o,
			       const struct filters *filters,
			       struct registry *registry, s64 **offsets);

/* This is what creates the output, so call it when nothing else can fail. */
struct sink *pipeline_sink(const struct options *o,
			   const struct filters *filters,
			   struct registry *registry, struct source *source,
			   struct tally *tally);

#endif /* CLI_PIPELINE_H */
