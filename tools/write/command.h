/* SPDX-License-Identifier: GPL-2.0 */
/* The user's commands, which run beside the capture. */
#ifndef WRITE_COMMAND_H
#define WRITE_COMMAND_H

#include <opasnc/base.h>

/* Start @command, with no shell, and with @file as its last argument. */
void command_on_file(const char *command, const char *file);

/* Start @command in a shell, with @file in $OPASNC_FILE. It never waits. */
void command_in_shell(const char *command, const char *file);

/* Collect those that have ended. */
void command_reap(void);

/*
 * Wait for command_on_file() on @file, or for every command if that is NULL.
 * False if any has ever failed.
 */
bool command_wait(const char *file);

/* Is there such a program for command_on_file()? If not, say so. */
bool command_exists(const char *command);

#endif /* WRITE_COMMAND_H */
