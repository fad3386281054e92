/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looking up processes and their users. A stuck process or a dead directory
 * server can hold that up for ever, so a thread does it, and nobody has to wait.
 */
#ifndef LIVE_PROCESSES_H
#define LIVE_PROCESSES_H

#include <linux/opasnc.h>

#include "base/table.h"
#include "live/job.h"

/**
 * struct local_process - one that has been asked about
 * @entry: by its pid and when it started
 * @uid: its user
 * @command: its name
 * @user: the user's name, or empty
 * @hints: its job and rank
 * @answered: @user and @hints are final
 * @missed: someone has had to do without them
 */
struct local_process {
	struct table_entry entry;
	u32 uid;
	char command[16];
	char user[36];
	struct job_hints hints;
	bool answered;
	bool missed;
};

/**
 * struct processes - the latest ones
 * @table: of struct local_process
 * @questions: a pipe to the thread, or -1 while there is none
 * @answers: one from it, to poll
 * @waiting: how many questions are open
 * @asked: when the last was put, by the monotonic clock in nanoseconds
 */
struct processes {
	struct table table;
	int questions;
	int answers;
	u32 waiting;
	s64 asked;
};

void processes_init(struct processes *all);
void processes_free(struct processes *all);

/* Have @owner's process looked up, unless that has been done. Returns its key. */
struct table_key processes_ask(struct processes *all,
			       const struct opasnc_owner *owner);

/* The next one whose answer has come, or NULL. */
const struct local_process *processes_next_answer(struct processes *all);

#endif /* LIVE_PROCESSES_H */
