/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a history that a triggered file begins with. */
#ifndef WRITE_PRETRIGGER_H
#define WRITE_PRETRIGGER_H

#include "write/history.h"
#include "write/write.h"
#include "write/writer.h"

/**
 * struct pretrigger - where in the history that is
 * @first: its first item, if @any
 * @any: it has one
 * @rest: where the others follow
 * @time: when it begins
 * @packets: how many it has
 * @ledger: the ports as they stood before it, to be freed
 */
struct pretrigger {
	struct item first;
	bool any;
	struct history_cursor rest;
	u64 time;
	u64 packets;
	struct ledger ledger;
};

/*
 * Find the last @before of the history, counting back from @time, and the @facts
 * that held where that begins.
 */
void pretrigger_find(struct pretrigger *pre, const struct history *h,
		     const struct extent *before, u64 time,
		     struct facts *facts);

/* Returns as writer_put() does. */
int pretrigger_write(struct pretrigger *pre, const struct history *h,
		     struct writer *writer);

/*
 * If that is less than was asked for, say so in words that are to be freed.
 * The stream began at @start.
 */
char *pretrigger_shortfall(const struct pretrigger *pre,
			   const struct history *h, const struct extent *before,
			   u64 start, u64 time);

#endif /* WRITE_PRETRIGGER_H */
