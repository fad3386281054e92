/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a long capture from filling the page cache. */
#ifndef FORMAT_UNCACHE_H
#define FORMAT_UNCACHE_H

#include <opasnc/base.h>

#define UNCACHE_STEP (16ULL << 20)

/* A thread, which is started when it is first needed. */
struct uncacher *uncacher_create(void);

/* The thread ends once it has done what it was given. */
void uncacher_release(struct uncacher *u);

/*
 * Have these bytes written back and dropped from the cache, without waiting.
 * @fd may be closed on return. False if too much is waiting already.
 */
bool uncache(struct uncacher *u, int fd, u64 start, u64 end);

#endif /* FORMAT_UNCACHE_H */
