// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "watch/replace.h"

/* A link is not followed: the folder often belongs to another user. */
bool may_replace(const char *path, const struct registry *registry)
{
	struct stat st;

	if (lstat(path, &st))
		return true;
	if (!S_ISREG(st.st_mode))
		log_msg("%s is not a regular file, and the metrics would replace it",
			path);
	else if (registry_has_file(registry, &st))
		log_msg("%s is being read, and the metrics would replace it",
			path);
	else
		return true;
	return false;
}

bool is_same_file(const char *a, const char *b)
{
	struct stat x, y;

	return !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev &&
	       x.st_ino == y.st_ino;
}

static bool fill(int fd, const struct text *text)
{
	for (size_t done = 0; done < text->len;) {
		ssize_t len = write(fd, text->data + done, text->len - done);

		if (len < 0)
			return false;
		done += len;
	}
	return !fchmod(fd, 0644);
}

/* node_exporter reads only names that end in .prom, so never the new file. */
bool replace_file(const char *path, const struct text *text)
{
	char *name = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(name, O_CLOEXEC);
	bool good = fd >= 0 && fill(fd, text);
	int error;

	good = fd >= 0 && !close(fd) && good && !rename(name, path);
	error = errno;
	if (fd >= 0 && !good)
		unlink(name);
	free(name);
	errno = error;
	return good;
}
