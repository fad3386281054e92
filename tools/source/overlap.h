/* SPDX-License-Identifier: GPL-2.0 */
/* What overlapping captures have in common passes once. */
#ifndef SOURCE_OVERLAP_H
#define SOURCE_OVERLAP_H

#include "source/file.h"
#include "source/repeats.h"
#include "stream/ledger.h"

/**
 * struct overlap - all the files
 * @several: there is more than one
 * @nameless: one begins with a nameless port, and may be another's copy
 * @compare_all: how many reasons there are to compare every packet
 * @ledger: what has been passed on of each port
 * @accounts: each port's struct account
 * @repeats: the latest packets and events
 */
struct overlap {
	bool several;
	bool nameless;
	size_t compare_all;
	struct ledger ledger;
	struct per_port accounts;
	struct repeats repeats;
};

/* Is the event that @f has just given news? It may be changed to be so. */
bool overlap_event(struct overlap *o, struct file *f, struct item *item);

/*
 * Drop repeats from the start of @rest, and move new packets that follow them
 * to @item, up to the time @until. A port that was held back comes first.
 * @close: another file begins near this time. False if there is no item.
 */
bool overlap_packets(struct overlap *o, struct file *f, struct item *rest,
		     u64 until, bool close, struct item *item);

/* Once @f has ended, get the counts that this leaves, until it returns false. */
bool overlap_end_of_file(struct overlap *o, struct file *f, struct item *item);

/* Once reading has stopped, take back final counts that were not the last. */
bool overlap_stopped(struct overlap *o, u64 time, struct item *item);
void overlap_free(struct overlap *o);

#endif /* SOURCE_OVERLAP_H */
