/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded numbers, the same on every machine: SplitMix64. */
#ifndef SELFTESTS_RANDOM_H
#define SELFTESTS_RANDOM_H

#include <stdlib.h>
#include <opasnc/base.h>

static __always_inline u64 random_next(u64 *state)
{
	u64 z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static __always_inline u32 random_below(u64 *state, u32 limit)
{
	return random_next(state) % limit;
}

/* A number from the environment, such as SEED. */
static inline u64 setting(const char *name, u64 fallback)
{
	const char *text = getenv(name);

	return text && *text ? strtoull(text, NULL, 0) : fallback;
}

#endif /* SELFTESTS_RANDOM_H */
