/* SPDX-License-Identifier: GPL-2.0 */
/* What happened in a capture, and what went wrong. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "stream/stream.h"
#include "track/knowledge.h"

struct annotations;
struct results;

/*
 * A sink that prints its report to standard output when it is closed. Given
 * @annotations, it leaves its findings there instead.
 */
struct sink *report_open(const struct knowledge *knowledge, bool json,
			 struct annotations *annotations);

/*
 * A sink that prints nothing, and is read as it runs. It does not match packets
 * between ports, or follow sweeps, and without @words it only counts its findings.
 * Call report_conclude() once, before it is closed.
 */
struct sink *report_open_running(const struct knowledge *knowledge, bool words);

/* Every port has been watched up to @time, though it may have been silent. */
void report_watched_until(struct sink *sink, u64 time);

/*
 * Judge what is still open: for now, or for good. Each fault counts once. The first
 * returns how many entries it had to look at.
 */
u32 report_look(struct sink *sink);
void report_conclude(struct sink *sink);

/* The traffic, operations and findings since they were last forgotten. */
const struct results *report_so_far(struct sink *sink);
void report_forget(struct sink *sink);

/*
 * Read @source to its end and estimate, from packets seen at both ends, how far
 * each port's clock is ahead of the first host's. Returns ERF time differences
 * by port index, @count of them, to be freed; NULL on failure.
 */
s64 *report_clock_offsets(struct source *source, unsigned int *count);

#endif /* REPORT_REPORT_H */
