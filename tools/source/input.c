// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/ahead.h"
#include "source/unpack.h"

#define BUFFERS_TOTAL (32UL << 20)
#define BUFFER_MIN (8UL << 10)
#define BUFFER_MAX (128UL << 10) /* it stays in the processor's cache */
#define MAX_OPEN 16
#define MAX_AHEAD 4 /* files */
#define AHEAD_AFTER \
	(512 << 10) /* bytes: less is read before a thread has started */
#define IDLE_MS 250

static void release(struct input *in)
{
	if (in->fd >= 0)
		close(in->fd);
	in->fd = -1;
}

int input_open(struct input *in, const char *path, size_t nr_files,
	       struct registry *registry)
{
	bool named = strcmp(path, "-");
	struct stat st;

	*in = (struct input){ .path = path };
	in->fd = named ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) :
			 fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (in->fd < 0 || fstat(in->fd, &st))
		return -1;
	registry_add_file(registry, &st);
	in->regular = S_ISREG(st.st_mode);
	in->size = in->regular ? st.st_size : 0;
	in->reopen = named && in->regular && nr_files > MAX_OPEN;
	in->few = nr_files <= MAX_AHEAD;

	in->capacity =
		min(max(BUFFERS_TOTAL / nr_files, BUFFER_MIN), BUFFER_MAX);
	in->buffer = xreallocarray(NULL, in->capacity, 1);
	in->data = in->buffer;
	in->end = in->buffer;
	return 0;
}

void input_close(struct input *in)
{
	ahead_free(in->ahead);
	release(in);
	unpack_free(in->unpack);
	free(in->buffer);
	in->ahead = NULL;
	in->unpack = NULL;
	in->buffer = NULL;
}

size_t input_fetch(struct input *in, u8 *to, size_t size)
{
	struct pollfd pipe = { .fd = in->fd, .events = POLLIN };
	ssize_t len = -1;

	if (!in->regular) {
		in->idle = poll(&pipe, 1, in->idle ? IDLE_MS : 0) <= 0;
		if (in->idle)
			return 0;
	}
	if (in->fd < 0)
		in->fd = open(in->path, O_RDONLY | O_CLOEXEC);
	if (in->fd >= 0)
		len = in->reopen ? pread(in->fd, to, size, in->fetched) :
				   read(in->fd, to, size);
	if (len <= 0)
		input_finish(in, len ? strerror(errno) : NULL);
	if (in->reopen)
		release(in);
	len = max(len, 0);
	in->fetched += len;
	return len;
}

size_t input_read(struct input *in, u8 *to, size_t size)
{
	return in->unpack ? unpack_read(in, to, size) :
			    input_fetch(in, to, size);
}

void input_make_room(struct input *in, size_t size)
{
	size_t left = input_left(in);

	in->base = input_offset(in);
	memmove(in->buffer, in->data, left);
	if (size > in->capacity) {
		in->capacity = size;
		in->buffer = xreallocarray(in->buffer, size, 1);
	}
	in->data = in->buffer;
	in->end = in->buffer + left;
}

static void read_more(struct input *in, size_t size)
{
	if (in->data != in->buffer || size > in->capacity)
		input_make_room(in, size);
	in->end += input_read(in, in->end, in->capacity - input_left(in));
	if (!in->unpack && !in->base)
		unpack_start(in);
	if (in->regular && in->few && in->base >= AHEAD_AFTER && !in->ended)
		ahead_start(in);
}

enum input_result input_need(struct input *in, size_t size)
{
	while (input_left(in) < size) {
		if (in->ended)
			return INPUT_END;
		if (in->ahead)
			ahead_read(in);
		else
			read_more(in, size);
		if (in->idle || *in->stopped)
			return INPUT_IDLE;
	}
	return INPUT_READY;
}
