// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/stop.h"
#include "write/command.h"

static void forget(struct commands *c, struct child *child)
{
	free(child->file);
	memmove(child, child + 1,
		(c->children + --c->nr_children - child) * sizeof(*child));
}

/* True if it has ended, and the next has taken its place. */
static bool collect(struct commands *c, struct child *child, int flags)
{
	int status = 0;
	pid_t pid = waitpid(child->pid, &status, flags);

	if (!pid || (pid < 0 && errno == EINTR))
		return false;
	if (status) {
		log_msg("%s failed on %s", child->command, child->file);
		c->failed = true;
	}
	forget(c, child);
	return true;
}

/* It is never killed: a compressor would leave half a file. */
static void wait_for(struct commands *c, struct child *child)
{
	if (collect(c, child, WNOHANG))
		return;
	if (stop_level == STOP_ASKED)
		log_msg("waiting for %s on %s; a second signal ends the wait",
			child->command, child->file);
	while (stop_level != STOP_NOW)
		if (collect(c, child, 0))
			return;
	log_msg("%s is left running on %s", child->command, child->file);
	forget(c, child);
}

void command_reap(struct commands *c)
{
	for (size_t i = c->nr_children; i--;)
		collect(c, &c->children[i], WNOHANG);
}

bool command_wait(struct commands *c, const char *file)
{
	for (size_t i = c->nr_children; i--;)
		if (!file || (!c->children[i].in_shell &&
			      !strcmp(file, c->children[i].file)))
			wait_for(c, &c->children[i]);
	return !c->failed;
}

/* The oldest of a kind, if no more of that kind may run. */
static struct child *in_the_way(struct commands *c, bool in_shell)
{
	size_t count = 0;

	command_reap(c);
	for (size_t i = c->nr_children; i--;)
		if (c->children[i].in_shell == in_shell &&
		    ++count == MAX_CHILDREN)
			return &c->children[i];
	return NULL;
}

/* In a session of its own, so that Ctrl-C ends the capture alone. */
static int spawn(pid_t *pid, char *const argv[])
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attr;
	sigset_t all;
	int error;

	sigfillset(&all);
	posix_spawnattr_init(&attr);
	posix_spawnattr_setsigdefault(&attr, &all);
	posix_spawnattr_setflags(&attr,
				 POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, _PATH_DEVNULL,
					 O_RDONLY, 0);
	error = posix_spawnp(pid, argv[0], &actions, &attr, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attr);
	return error;
}

static void start(struct commands *c, const char *command, const char *file,
		  char *const argv[], bool in_shell)
{
	struct child *oldest = in_the_way(c, in_shell);
	pid_t pid;

	/* A slow compressor holds the capture up; a hung shell command may not. */
	if (oldest && (in_shell || stop_level == STOP_NOW)) {
		log_msg("%s is not run on %s, as %d commands are still running",
			command, file, MAX_CHILDREN);
		c->failed = true;
		return;
	}
	if (oldest)
		wait_for(c, oldest);
	errno = spawn(&pid, argv);
	if (errno) {
		log_errno("cannot run %s", command);
		c->failed = true;
		return;
	}
	c->children[c->nr_children++] =
		(struct child){ command, xstrdup(file), pid, in_shell };
}

/* Blanks set arguments apart, unless the whole is the path of a program. */
static const char *separators(const char *command)
{
	return access(command, X_OK) ? " \t" : "";
}

void command_on_file(struct commands *c, const char *command, const char *file)
{
	char **argv = xreallocarray(NULL, strlen(command) + 2, sizeof(*argv));
	char *last = xasprintf("%s%s", *file == '-' ? "./" : "", file);
	char *words = xstrdup(command), *rest = words;
	const char *blanks = separators(command);
	size_t argc = 0;

	while ((argv[argc] = strtok_r(rest, blanks, &rest)))
		argc++;
	argv[argc++] = last;
	argv[argc] = NULL;
	start(c, command, file, argv, false);
	free(words);
	free(last);
	free(argv);
}

void command_in_shell(struct commands *c, const char *command, const char *file)
{
	char *const argv[] = { _PATH_BSHELL, "-c", (char *)command, NULL };

	setenv("OPASNC_FILE", file, true);
	start(c, command, file, argv, true);
}

bool command_exists(const char *command)
{
	int len = strcspn(command, separators(command));
	const char *search = getenv("PATH") ?: _PATH_DEFPATH;
	char *path = xstrdup(memchr(command, '/', len) ? "" : search);
	char *rest = path, *folder;
	bool found = false;

	while (len && !found && (folder = strsep(&rest, ":"))) {
		char *program = xasprintf("%s%s%.*s", folder,
					  *folder ? "/" : "", len, command);

		found = !access(program, X_OK);
		free(program);
	}
	free(path);
	if (!found)
		log_msg("-z: there is no program '%.*s'", len, command);
	return found;
}
