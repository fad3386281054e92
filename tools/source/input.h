/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of a file or a pipe, decompressed if need be. */
#ifndef SOURCE_INPUT_H
#define SOURCE_INPUT_H

#include <signal.h>

#include "stream/registry.h"

/**
 * struct input - buffered reading
 * @path: where to open it again
 * @fd: -1 while it is closed
 * @reopen: keep it closed between reads, since there are many
 * @idle: a pipe had nothing to give at the last try
 * @ended: there is no more to read
 * @problem: why, if that is not the end of a good file
 * @size: of a regular file; else 0
 * @regular: it is one
 * @fetched: bytes read from it
 * @base: the offset of @buffer in the stream, decompressed
 * @data: the first byte that has not been used, in @buffer
 * @end: the end of those that follow
 * @buffer: grows to hold the largest record
 * @capacity: its size
 * @unpack: NULL unless it is compressed
 * @few: few files are open, so that it is worth a thread
 * @ahead: NULL unless one reads it
 * @stopped: is set when there is no need to wait for more
 */
struct input {
	const char *path;
	int fd;
	bool reopen;
	bool idle;
	bool ended;
	const char *problem;
	u64 size;
	bool regular;
	u64 fetched;
	u64 base;
	u8 *data;
	u8 *end;
	u8 *buffer;
	size_t capacity;
	struct unpack *unpack;
	bool few;
	struct ahead *ahead;
	const volatile sig_atomic_t *stopped;
};

enum input_result { INPUT_END, INPUT_READY, INPUT_IDLE };

/* @nr_files: how many inputs are open at once. */
int input_open(struct input *in, const char *path, size_t nr_files,
	       struct registry *registry);
void input_close(struct input *in);

/*
 * Get @size bytes at @in->data, moving what is there. INPUT_IDLE comes as soon
 * as a pipe runs dry, and then a few times a second.
 */
enum input_result input_need(struct input *in, size_t size);

/* Bytes as they lie in the file; 0 if there are none for now, or no more. */
size_t input_fetch(struct input *in, u8 *to, size_t size);

/* The same, decompressed. */
size_t input_read(struct input *in, u8 *to, size_t size);

/* Move what is left to the start of a buffer of at least @size bytes. */
void input_make_room(struct input *in, size_t size);

static inline void input_finish(struct input *in, const char *problem)
{
	in->ended = true;
	in->problem = in->problem ?: problem;
}

static inline size_t input_left(const struct input *in)
{
	return in->end - in->data;
}

static inline u64 input_offset(const struct input *in)
{
	return in->base + (in->data - in->buffer);
}

#endif /* SOURCE_INPUT_H */
