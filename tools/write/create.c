// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/log.h"
#include "write/create.h"

#define WRITE_FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)
#define PRIVATE_MODE 0600

/* A capture holds this lock on its file, where the file system has locks. */
static bool lock(int fd)
{
	return !flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

static bool is_input(const struct files_config *files, const struct stat *st)
{
	return S_ISREG(st->st_mode) && registry_has_file(files->registry, st);
}

static int create_new(const char *path)
{
	int fd = open(path, WRITE_FLAGS | O_CREAT | O_EXCL, PRIVATE_MODE);

	if (fd >= 0)
		lock(fd);
	return fd;
}

/* Nobody else can have it open, or know it by another name. */
static bool is_private(const struct stat *st)
{
	return st->st_uid == geteuid() && st->st_nlink <= 1 &&
	       !(st->st_mode & 077);
}

/* Another user's link would let that user choose what is overwritten. */
static bool is_planted_link(const char *path, const struct stat *entry)
{
	struct stat target;

	return S_ISLNK(entry->st_mode) && entry->st_uid &&
	       entry->st_uid != geteuid() &&
	       (stat(path, &target) || !S_ISFIFO(target.st_mode));
}

/* This and the next two return NULL, or why the file cannot be written. */
static const char *empty_in_place(int fd, const struct stat *st)
{
	if (st->st_nlink > 1)
		return "it has another name too";
	if (st->st_uid != geteuid() && fchown(fd, geteuid(), getegid()))
		return "it belongs to another user";
	/* Not every file system has modes. */
	fchmod(fd, PRIVATE_MODE);
	return st->st_size && ftruncate(fd, 0) ? strerror(errno) : NULL;
}

static const char *check_open(const struct files_config *files, int fd,
			      struct stat *st)
{
	if (fd < 0 || fstat(fd, st))
		return strerror(errno);
	if (isatty(fd))
		return "it is a terminal";
	return is_input(files, st) ? "it is being read" : NULL;
}

static const char *replace_existing(const struct files_config *files,
				    const char *path, int *fd)
{
	struct stat entry, st = {};
	const char *problem;

	if (lstat(path, &entry))
		return strerror(errno);
	if (is_planted_link(path, &entry)) {
		if (unlink(path))
			return "it is another user's link";
	} else {
		/* With O_CREAT, fs.protected_fifos has its say. */
		*fd = open(path,
			   WRITE_FLAGS | (S_ISREG(entry.st_mode) ? 0 : O_CREAT),
			   PRIVATE_MODE);
		problem = check_open(files, *fd, &st);
		if (problem || !S_ISREG(st.st_mode))
			return problem;
		if (!lock(*fd))
			return "another capture is writing it";
		if (is_private(&st) || S_ISLNK(entry.st_mode) || unlink(path))
			return empty_in_place(*fd, &st);
		close(*fd);
	}
	*fd = create_new(path);
	return *fd < 0 ? strerror(errno) : NULL;
}

int create_file(const struct files_config *files, const char *path,
		bool replace)
{
	bool named = strcmp(path, "-");
	int fd = named ? create_new(path) :
			 fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	const char *problem;
	struct stat st;

	if (fd < 0 && errno == EEXIST && replace)
		problem = replace_existing(files, path, &fd);
	else
		problem = check_open(files, fd, &st);
	if (!problem)
		return fd;
	log_msg("cannot write %s: %s; choose another file with -w",
		named ? path : "standard output", problem);
	if (fd >= 0)
		close(fd);
	return -1;
}

static bool is_being_written(const char *path)
{
	int fd = open(path, WRITE_FLAGS | O_NOFOLLOW | O_NONBLOCK);
	bool locked = fd >= 0 && !lock(fd);

	if (fd >= 0)
		close(fd);
	return locked;
}

bool remove_file(const struct files_config *files, const char *path)
{
	struct stat st;

	if (lstat(path, &st) || !S_ISREG(st.st_mode) || is_input(files, &st) ||
	    is_being_written(path))
		return false;
	if (!unlink(path))
		return true;
	log_errno("cannot remove %s", path);
	return false;
}
