// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/times.h"
#include "base/threads.h"
#include "live/processes.h"

#define MAX_PROCESSES BIT(14)

/* The thread shares nothing else, so it can be left behind if it is stuck. */
struct thread_ends {
	int questions;
	int answers;
};

static void look_up(struct local_process *process)
{
	struct passwd entry, *user;
	char room[4096];

	process->hints = job_hints_read(process->entry.key.a, process->command);
	if (!getpwuid_r(process->uid, &entry, room, sizeof(room), &user) &&
	    user && strlen(user->pw_name) < sizeof(process->user))
		memcpy(process->user, user->pw_name, strlen(user->pw_name));
}

static void *answer_questions(void *data)
{
	struct thread_ends *ends = data;
	struct local_process process;

	while (read(ends->questions, &process, sizeof(process)) > 0) {
		look_up(&process);
		if (write(ends->answers, &process, sizeof(process)) < 0)
			break;
	}
	close(ends->questions);
	close(ends->answers);
	free(ends);
	return NULL;
}

static bool start_thread(struct thread_ends ends)
{
	struct thread_ends *own = xzalloc(sizeof(*own));
	pthread_t thread;

	*own = ends;
	if (thread_start(&thread, answer_questions, own))
		return !pthread_detach(thread);
	free(own);
	return false;
}

static void start(struct processes *all)
{
	int questions[2] = { -1, -1 }, answers[2] = { -1, -1 };

	if (!pipe2(questions, O_CLOEXEC) && !pipe2(answers, O_CLOEXEC) &&
	    !fcntl(questions[1], F_SETFL, O_NONBLOCK) &&
	    !fcntl(answers[0], F_SETFL, O_NONBLOCK) &&
	    start_thread((struct thread_ends){ questions[0], answers[1] })) {
		all->questions = questions[1];
		all->answers = answers[0];
		return;
	}
	for (int i = 0; i < 2; i++) {
		close(questions[i]);
		close(answers[i]);
	}
}

void processes_init(struct processes *all)
{
	*all = (struct processes){
		.table = { sizeof(struct local_process), MAX_PROCESSES,
			   table_evict_any },
		.questions = -1,
		.answers = -1,
	};
}

void processes_free(struct processes *all)
{
	close(all->questions);
	close(all->answers);
	table_free(&all->table);
}

struct table_key processes_ask(struct processes *all,
			       const struct opasnc_owner *owner)
{
	const struct table_key key = { owner->pid, owner->started };
	struct local_process *process = table_find(&all->table, key);

	if (process && process->uid == owner->uid &&
	    !strcmp(process->command, owner->name))
		return key;
	process = table_get(&all->table, key);
	*process = (struct local_process){ process->entry, owner->uid,
					   .hints = NO_JOB_HINTS };
	snprintf(process->command, sizeof(process->command), "%.15s",
		 owner->name);
	if (all->questions < 0)
		start(all);
	if (write(all->questions, process, sizeof(*process)) > 0) {
		all->waiting++;
		all->asked = clock_ns(CLOCK_MONOTONIC);
	}
	return key;
}

const struct local_process *processes_next_answer(struct processes *all)
{
	struct local_process answer, *process;

	while (all->waiting &&
	       read(all->answers, &answer, sizeof(answer)) > 0) {
		all->waiting--;
		process = table_find(&all->table, answer.entry.key);
		if (!process || process->uid != answer.uid)
			continue;
		memcpy(process->user, answer.user, sizeof(process->user));
		process->hints = answer.hints;
		process->answered = true;
		return process;
	}
	return NULL;
}
