/* SPDX-License-Identifier: GPL-2.0 */
/* The files of a rotation or a recorder: which comes next, and which goes. */
#ifndef WRITE_SERIES_H
#define WRITE_SERIES_H

#include <sys/queue.h>

#include "write/write.h"

/* Oldest first. */
struct file_queue {
	STAILQ_HEAD(, queued_file) head;
	u64 count;
};

/**
 * struct series - files that are named after one pattern
 * @files: that pattern. The caller sets this and the next nine.
 * @commands: those that may still be at work on its files
 * @timed: it goes through strftime()
 * @numbered: every name has a number, not only one that would be taken
 * @number: the next to try
 * @wrap: where numbers begin again at 0, or 0
 * @keep: the most files to keep, or 0
 * @keep_first: how many of the run's first files are never removed
 * @keep_earlier: how many of the latest of earlier runs, likewise
 * @verbose: say so when a file of this run is removed, too
 * @earlier: files of earlier runs, which count only under -W
 * @latest: this run's files after the first, if there is a bound
 * @nr_first: how many first files there are
 * @nr_forms: how many of a name's forms are worth looking for
 * @used: a tree of the run's names that have no number
 * @name: the newest file's
 */
struct series {
	const struct files_config *files;
	struct commands *commands;
	bool timed;
	bool numbered;
	u64 number;
	u64 wrap;
	u64 keep;
	u64 keep_first;
	u64 keep_earlier;
	bool verbose;
	struct file_queue earlier;
	struct file_queue latest;
	u64 nr_first;
	size_t nr_forms;
	void *used;
	char *name;
};

/* Look for what earlier runs have left, to carry on after it. */
void series_open(struct series *s);
void series_close(struct series *s);

/* Make room for one more file, and return a name that nothing has. */
const char *series_next(struct series *s, u64 time);

/* Remove the file that would go next, unless it is the newest. False if none. */
bool series_shrink(struct series *s);

#endif /* WRITE_SERIES_H */
