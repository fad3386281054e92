/* SPDX-License-Identifier: GPL-2.0 */
/* The user's commands, which run beside the capture. */
#ifndef WRITE_COMMAND_H
#define WRITE_COMMAND_H

#include <sys/types.h>
#include <opasnc/base.h>

/* Of each kind, so that slow commands cannot take over the node. */
#define MAX_CHILDREN 16

struct child {
	const char *command;
	char *file;
	pid_t pid;
	bool in_shell;
};

/* Those that are running, oldest first. It begins zeroed. */
struct commands {
	struct child children[2 * MAX_CHILDREN];
	size_t nr_children;
	bool failed;
};

/* Start @command, with no shell, and with @file as its last argument. */
void command_on_file(struct commands *c, const char *command, const char *file);

/* Start @command in a shell, with @file in $OPASNC_FILE. It never waits. */
void command_in_shell(struct commands *c, const char *command,
		      const char *file);

/* Collect those that have ended. */
void command_reap(struct commands *c);

/*
 * Wait for command_on_file() on @file, or for every command if that is NULL.
 * False if any has ever failed.
 */
bool command_wait(struct commands *c, const char *file);

/* Is there such a program for command_on_file()? If not, say so. */
bool command_exists(const char *command);

#endif /* WRITE_COMMAND_H */
