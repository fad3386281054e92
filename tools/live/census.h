/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding out who has the node's QPs and user contexts: those that were there
 * at the start, and each change since. It works in short steps, and gives way
 * as soon as the ring needs its reader.
 */
#ifndef LIVE_CENSUS_H
#define LIVE_CENSUS_H

#include "live/capture.h"
#include "stream/owner.h"

struct census;

/* Of @capture's adapters. Unless it has started, no changes are followed. */
struct census *census_open(const struct capture *capture);
void census_close(struct census *census);

/* Work until the ring needs reading, a signal comes, or @ms have passed. */
void census_wait(struct census *census, int ms);

/* There is nothing to do, or to tell, until the module has a change. */
bool census_is_idle(const struct census *census);

/* What to wait for, unless the ring needs reading first. */
enum census_effort {
	CENSUS_HASTY, /* nothing */
	CENSUS_PROCESSES, /* the details of the processes found so far */
	CENSUS_FIRST, /* and before that, all contexts and the first QPs */
	CENSUS_ALL,
};

/* Take the changes so far. */
void census_catch_up(struct census *census, enum census_effort effort);

/* All that is known of @slot's adapter is told again with this LID. */
void census_set_lid(struct census *census, u32 slot, u32 lid);

/* The time of the next ownership: 0 if it has always held, UINT64_MAX if none. */
u64 census_next_time(const struct census *census);

/* Take it, and its adapter's slot. False if it turns out to be no news. */
bool census_next(struct census *census, u32 *slot, struct ownership *is);

#endif /* LIVE_CENSUS_H */
