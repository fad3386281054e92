/* SPDX-License-Identifier: GPL-2.0 */
/* The report, read at intervals: as a live view, and as metrics. */
#ifndef WATCH_WATCH_H
#define WATCH_WATCH_H

#include "stream/stream.h"

/**
 * struct watch_config - what to make of each interval
 * @top: show it, on the screen or as a table
 * @json: or as an object
 * @metrics: a file to keep the sums in, or NULL
 * @interval: its length, as an ERF time
 * @live: the source ends each one, with a tick that has the ports' counters
 */
struct watch_config {
	bool top;
	bool json;
	const char *metrics;
	u64 interval;
	bool live;
};

/* Will it be on the screen? Keys are read at each tick. */
bool watch_has_keys(const struct watch_config *config);

/* Empty the file of metrics, unless it is read or @written. False with a message. */
bool watch_prepare(const struct watch_config *config,
		   const struct registry *registry, const char *written);

/* The first interval begins at @start. */
struct sink *watch_open(const struct watch_config *config,
			const struct knowledge *knowledge, u64 start);

#endif /* WATCH_WATCH_H */
