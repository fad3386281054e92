/* SPDX-License-Identifier: GPL-2.0 */
/* Reading about a process in /proc. It may be gone, or hidden, or lying. */
#ifndef LIVE_PROC_H
#define LIVE_PROC_H

#include <stdio.h>
#include <sys/stat.h>

#include <opasnc/base.h>

#define COMMAND_LEN 16

FILE *proc_open(u32 pid, const char *name);
bool proc_read_stat(u32 pid, char command[COMMAND_LEN], u32 *parent);

/* False unless it is something with no name, such as a pipe or a socket. */
bool proc_stat_fd(u32 pid, int fd, struct stat *st);

/*
 * Call @fn with each short NAME=VALUE that it was started with. This can wait
 * for as long as the process is stuck in the kernel.
 */
void proc_each_variable(u32 pid, void (*fn)(const char *text, void *data),
			void *data);

#endif /* LIVE_PROC_H */
