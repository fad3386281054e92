/* SPDX-License-Identifier: GPL-2.0 */
/* A file or a pipe that always ends on a whole record. */
#ifndef FORMAT_OUTPUT_H
#define FORMAT_OUTPUT_H

#include "stream/stream.h"
#include "stream/tally.h"

#define OUTPUT_BUFFER (256 << 10)

/**
 * struct output - buffered writing
 * @name: for messages
 * @measure: the size of the record at @data, and whether it is a packet
 * @tally: where to account for what is written
 * @fd: the file
 * @regular: it is no pipe or device
 * @uncacher: keeps it out of the page cache, or NULL
 * @in_series: it is one of a rotation's or a recorder's files
 * @status: 0; 1 if the reader has gone; -1 after an error. Once it is not 0,
 *	all that is written is dropped.
 * @written: bytes in the file
 * @uncached: how many of them have been handed to uncache()
 * @packets: packets in @buffer
 * @used: bytes in @buffer
 * @buffer: whole records
 */
struct output {
	const char *name;
	size_t (*measure)(const u8 *data, bool *packet);
	struct tally *tally;
	int fd;
	bool regular;
	struct uncacher *uncacher;
	bool in_series;
	int status;
	u64 written;
	u64 uncached;
	u64 packets;
	size_t used;
	u8 buffer[OUTPUT_BUFFER];
};

/* The caller has set @measure, @tally, @uncacher and @in_series. */
void output_open(struct output *out, int fd, const char *path);
int output_close(struct output *out);

void output_flush(struct output *out);
void output_batch(struct output *out, const struct batch *batch);

/* Notice that a pipe's reader has gone, though there is nothing to write. */
void output_probe(struct output *out);

/* Room for a record of up to @size bytes, which output_commit() ends. */
static inline u8 *output_reserve(struct output *out, size_t size)
{
	if (unlikely(size > OUTPUT_BUFFER - out->used))
		output_flush(out);
	return out->buffer + out->used;
}

static inline void output_commit(struct output *out, const u8 *end, bool packet)
{
	out->used = end - out->buffer;
	out->packets += packet;
}

static inline u64 output_size(const struct output *out)
{
	return out->written + out->used;
}

#endif /* FORMAT_OUTPUT_H */
