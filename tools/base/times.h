/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on ERF times, which files can set to anything; and the clocks. */
#ifndef BASE_TIMES_H
#define BASE_TIMES_H

#include <time.h>
#include <opasnc/erf.h>

#define ERF_SECOND BIT_ULL(32)
#define ERF_MILLISECOND (ERF_SECOND / 1000)

/* These stop at the last time there is, and at the first. */
static inline u64 time_after(u64 time, u64 span)
{
	return time + min(span, UINT64_MAX - time);
}

static inline u64 time_before(u64 time, u64 span)
{
	return time - min(time, span);
}

static inline u64 time_apart(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

static inline double time_seconds(s64 span)
{
	return (double)span / ERF_SECOND;
}

/* Both ends belong to it. It is empty while @to is 0. */
struct period {
	u64 from;
	u64 to;
};

static inline void period_cover(struct period *period, struct period more)
{
	if (!more.to)
		return;
	period->from = period->to ? min(period->from, more.from) : more.from;
	period->to = max(period->to, more.to);
}

static inline s64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif /* BASE_TIMES_H */
