// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "live/proc.h"

#define MAX_ENVIRONMENT BIT(23)
#define MAX_VARIABLE 160

FILE *proc_open(u32 pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

/* A command's name may hold anything, so it ends at the last bracket. */
bool proc_read_stat(u32 pid, char command[COMMAND_LEN], u32 *parent)
{
	FILE *file = proc_open(pid, "stat");
	char text[128], *begin, *end;

	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	begin = strchr(text, '(');
	end = strrchr(text, ')');
	if (!begin || !end || strlen(end) < strlen(") S 0"))
		return false;
	*parent = strtoul(end + strlen(") S "), NULL, 10);
	*end = '\0';
	snprintf(command, COMMAND_LEN, "%s", begin + 1);
	return true;
}

bool proc_stat_fd(u32 pid, int fd, struct stat *st)
{
	char path[64], target[16] = "";

	/* To stat a file on a hung file system would hang. */
	snprintf(path, sizeof(path), "/proc/%u/fd/%d", pid, fd);
	return readlink(path, target, sizeof(target)) > 0 && *target != '/' &&
	       !stat(path, st);
}

void proc_each_variable(u32 pid, void (*fn)(const char *text, void *data),
			void *data)
{
	FILE *file = proc_open(pid, "environ");
	char text[MAX_VARIABLE];
	size_t len = 0;
	int c;

	if (!file)
		return;
	for (u32 i = 0; i < MAX_ENVIRONMENT && (c = getc_unlocked(file)) != EOF;
	     i++) {
		if (len < sizeof(text))
			text[len] = (char)c;
		if (!c && len < sizeof(text))
			fn(text, data);
		len = c ? len + 1 : 0;
	}
	fclose(file);
}
