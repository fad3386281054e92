/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The facts that hold at one point of a stream, and which of them a file has
 * been told. A fact is written just before the first packet that it is about, so
 * a file has those of its own packets and no others.
 */
#ifndef WRITE_FACTS_H
#define WRITE_FACTS_H

#include "base/table.h"
#include "stream/batch.h"

#define FACTS_OF_PACKET 6

/**
 * struct facts - all zeros at first
 * @held: the facts
 * @links: lead to them from what packets show
 * @told_shapes: a cache of the kinds of packet for which nothing is due
 * @serial: rises with each fact and each file, and so empties that cache
 * @file: what it was when the file began
 * @worthy: how many facts are worth telling, at most
 * @owed: how many of those the file has not been told
 * @of_qps: some fact has been about a QP
 */
struct facts {
	struct table held;
	struct table links;
	struct told_shape *told_shapes;
	u64 serial;
	u64 file;
	u64 worthy;
	u64 owed;
	bool of_qps;
};

/* What is to be written before a packet, in the order in which it was learnt. */
struct facts_due {
	struct held_fact *at[FACTS_OF_PACKET];
	u32 count;
};

void facts_free(struct facts *facts);
void facts_copy(struct facts *to, const struct facts *from);
void facts_begin_file(struct facts *facts);

/*
 * Take an item that is a fact. Returns true if the file has been told of an
 * owner that this does away with, and fills in @end, which says so. Where there
 * is no file, @end may be NULL.
 */
bool facts_note(struct facts *facts, const struct item *item, union fact *end);

/*
 * How many of @batch's first packets need nothing told. It looks no further than
 * @bytes. If that is none, @due has what the first one needs.
 */
u64 facts_count_told(struct facts *facts, const struct batch *batch, u64 bytes,
		     struct facts_due *due);

/* Make @item of a fact that is due, and count it as told. */
void facts_tell(struct facts *facts, struct held_fact *held, struct item *item);

#endif /* WRITE_FACTS_H */
