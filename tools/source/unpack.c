// SPDX-License-Identifier: GPL-2.0
/*
 * libarchive reads all but gzip. It does not verify gzip's checksum, so that
 * damage would pass for packets; that is left to zlib.
 */
#include <archive.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/alloc.h"
#include "format/container.h"
#include "source/unpack.h"

#define CUT_SHORT "the compressed data is cut short"
#define DAMAGED "the compressed data is damaged"

/**
 * struct unpack - one input's decompressor
 * @archive: NULL for gzip
 * @in: the input of the call to @archive that is being made
 * @opened: @archive has read its header
 * @drained: it has been given the whole input
 * @stream: zlib's state. Its input fields serve @archive too.
 * @between: gzip is between members, where the file may end
 * @capacity: of @buffer
 * @buffer: compressed bytes
 */
struct unpack {
	struct archive *archive;
	struct input *in;
	bool opened;
	bool drained;
	z_stream stream;
	bool between;
	size_t capacity;
	u8 buffer[];
};

static const struct compression {
	const char *magic;
	int (*support)(struct archive *archive);
} compressions[] = {
	{ "\x1f\x8b\x08" },
	{ "\xfd\x37zXZ", archive_read_support_filter_xz },
	{ "\x28\xb5\x2f\xfd", archive_read_support_filter_zstd },
	{ "\x50\x2a\x4d\x18", archive_read_support_filter_zstd }, /* pzstd */
	{ "BZh", archive_read_support_filter_bzip2 },
	{ "\x04\x22\x4d\x18", archive_read_support_filter_lz4 },
	{ "\x02\x21\x4c\x18", archive_read_support_filter_lz4 }, /* lz4 -l */
};

static size_t gunzip(struct input *in, u8 *to, size_t size)
{
	struct unpack *u = in->unpack;
	z_stream *z = &u->stream;
	int status;

	/* Tape and block devices leave zeros after the last member. */
	for (; u->between && z->avail_in && !*z->next_in; z->avail_in--)
		z->next_in++;
	u->between &= !z->avail_in;

	z->next_out = to;
	z->avail_out = size;
	status = inflate(z, Z_NO_FLUSH);
	if (status == Z_STREAM_END) {
		u->between = true;
		inflateReset(z);
	} else if (status == Z_BUF_ERROR) {
		z->next_in = u->buffer;
		z->avail_in = input_fetch(in, u->buffer, u->capacity);
		if (in->ended && !u->between)
			input_finish(in, CUT_SHORT);
	} else if (status != Z_OK) {
		input_finish(in, DAMAGED);
	}
	return size - z->avail_out;
}

/* libarchive cannot come back later, so this waits for an idle pipe. */
static la_ssize_t feed(struct archive *archive, void *data, const void **bytes)
{
	struct unpack *u = data;
	struct input *in = u->in;
	size_t len = u->stream.avail_in;

	u->stream.avail_in = 0;
	while (!len && !u->drained && !*in->stopped) {
		len = input_fetch(in, u->buffer, u->capacity);
		u->drained = in->ended;
		in->ended = false;
	}
	*bytes = u->buffer;
	return (la_ssize_t)len;
}

/* libarchive ends, with no error, at whatever is not another stream. */
static bool is_used_up(struct input *in)
{
	struct archive *archive = in->unpack->archive;
	const void *more;

	feed(archive, in->unpack, &more);
	return (u64)archive_filter_bytes(archive, -1) == in->fetched;
}

static la_ssize_t read_archive(struct input *in, u8 *to, size_t size)
{
	struct unpack *u = in->unpack;
	struct archive_entry *entry;

	u->in = in;
	if (!u->opened) {
		int status =
			archive_read_open(u->archive, u, NULL, feed, NULL) ?:
				archive_read_next_header(u->archive, &entry);

		if (status == ARCHIVE_EOF)
			return 0;
		if (status || archive_filter_count(u->archive) < 2)
			return -1;
		u->opened = true;
	}
	return archive_read_data(u->archive, to, size);
}

size_t unpack_read(struct input *in, u8 *to, size_t size)
{
	struct unpack *u = in->unpack;
	la_ssize_t len;

	if (!u->archive)
		return gunzip(in, to, size);
	len = read_archive(in, to, size);
	if (len > 0)
		return len;
	if (len < 0)
		input_finish(in, u->drained ? CUT_SHORT : DAMAGED);
	else
		input_finish(in, is_used_up(in) ? NULL : DAMAGED);
	return 0;
}

static const struct compression *compression_of(const struct input *in)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++) {
		const char *magic = compressions[i].magic;

		if (input_left(in) >= CONTAINER_PEEK &&
		    !memcmp(in->data, magic, strlen(magic)) &&
		    !container_is_surely_erf(in->data, input_left(in)))
			return &compressions[i];
	}
	return NULL;
}

void unpack_start(struct input *in)
{
	const struct compression *compression = compression_of(in);
	struct unpack *u;

	if (!compression)
		return;
	u = xzalloc(sizeof(*u) + in->capacity);
	u->capacity = in->capacity;
	u->stream.avail_in = input_left(in);
	u->stream.next_in = memcpy(u->buffer, in->data, input_left(in));
	in->unpack = u;
	in->end = in->data;
	if (!compression->support) {
		if (inflateInit2(&u->stream, 16 + MAX_WBITS) != Z_OK)
			out_of_memory();
		return;
	}
	u->archive = archive_read_new();
	if (!u->archive)
		out_of_memory();
	archive_read_support_format_raw(u->archive);
	archive_read_support_format_empty(u->archive);
	/* A warning means that it would run a program to do the work. */
	if (compression->support(u->archive) != ARCHIVE_OK)
		input_finish(in, "this libarchive lacks its compression");
}

void unpack_free(struct unpack *u)
{
	if (u && u->archive)
		archive_read_free(u->archive);
	else if (u)
		inflateEnd(&u->stream);
	free(u);
}
