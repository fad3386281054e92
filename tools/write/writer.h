/* SPDX-License-Identifier: GPL-2.0 */
/* One capture file, which opens by itself and accounts for its packets. */
#ifndef WRITE_WRITER_H
#define WRITE_WRITER_H

#include "stream/ledger.h"
#include "write/command.h"
#include "write/facts.h"
#include "write/series.h"
#include "write/space.h"
#include "write/write.h"

struct writer;

/**
 * struct writer_config - what the files of one run share
 * @files: what the user asked for
 * @tally: where to account for what is written
 * @space: what is to be left free
 * @commands: the user's, which run on the files
 * @facts: those that hold where the open file has got to
 * @uncacher: keeps a live capture out of the page cache
 * @series: where their names come from, or NULL for one file, which may exist
 * @shrink: remove files from it when space runs out
 * @slices: each file holds a part of the stream, and counts only that
 */
struct writer_config {
	const struct files_config *files;
	struct tally *tally;
	struct space space;
	struct commands commands;
	struct facts facts;
	struct uncacher *uncacher;
	struct series *series;
	bool shrink;
	bool slices;
};

/* After the last file: wait for the commands. False if any has failed. */
bool writers_finish(struct writer_config *config);

/* Begin a file at @time, with the ports as they stand in @ledger. */
struct writer *writer_open(struct writer_config *config, const char *path,
			   const struct ledger *ledger, u64 time);

/*
 * 0; or 1 if a pipe's reader has gone, or -1, and from then on packets are only
 * counted as unwritten.
 */
int writer_put(struct writer *writer, const struct item *item);

/*
 * The same for some of the first of @rest's packets, which it takes off: no more
 * than @limit allows, their facts included, but with @force at least one if it is
 * not too late. False if that is none.
 */
bool writer_put_some(struct writer *writer, struct item *rest,
		     struct batch_limit limit, bool force, int *status);

/* How large the file would be if it were closed now, at most. */
u64 writer_size(const struct writer *writer);

/* @whole: the slice ends here by design, not because the stream broke off. */
int writer_close(struct writer *writer, bool whole);

/* An event's record takes no more than this, unless its text is long. */
#define WRITER_EVENT_SIZE 640

#endif /* WRITE_WRITER_H */
