// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/stop.h"
#include "format/output.h"
#include "format/uncache.h"

/* A batch of this size is not worth copying to save a system call. */
#define OUTPUT_DIRECT (16 << 10)

void output_open(struct output *out, int fd, const char *path)
{
	struct stat st;

	out->name = strcmp(path, "-") ? path : "standard output";
	out->fd = fd;
	out->regular = !fstat(fd, &st) && S_ISREG(st.st_mode);
}

/* Returns how many bytes were written, with errno set if that is not all. */
static size_t write_fully(const struct output *out, struct iovec iov[2])
{
	struct pollfd room = { .fd = out->fd, .events = POLLOUT };
	size_t done = 0;

	while (iov[0].iov_len || iov[1].iov_len) {
		ssize_t result;
		size_t len;

		if (stop_level == STOP_NOW && !out->regular) {
			errno = EINTR;
			break;
		}
		result = writev(out->fd, iov, 2);
		len = max(result, 0);
		if (result < 0 && errno == EAGAIN)
			poll(&room, 1, -1);
		else if (result < 0 && errno != EINTR)
			break;
		for (int i = 0; i < 2 && len; i++) {
			size_t part = min(len, iov[i].iov_len);

			iov[i].iov_base = (u8 *)iov[i].iov_base + part;
			iov[i].iov_len -= part;
			done += part;
			len -= part;
		}
	}
	return done;
}

/* How much of @len bytes is whole records; their packets are added up. */
static size_t whole_records(const struct output *out, const u8 *data,
			    size_t len, u64 *packets)
{
	size_t whole = 0;

	while (whole < len) {
		bool packet;
		size_t size = out->measure(data + whole, &packet);

		if (size > len - whole)
			break;
		whole += size;
		*packets += packet;
	}
	return whole;
}

static void hang_up(struct output *out)
{
	out->status = 1;
	out->tally->hung_up = true;
}

/* Cut off the torn record. Returns how many of the @done bytes stay. */
static size_t recover(struct output *out, const u8 *data, size_t done,
		      u64 *packets)
{
	size_t whole;

	if (errno == EPIPE || errno == ECONNRESET) {
		hang_up(out);
	} else {
		log_msg("%s: %s", out->name,
			errno == EINTR ? STOP_GAVE_UP : strerror(errno));
		out->status = -1;
	}
	whole = whole_records(out, out->buffer, min(done, out->used), packets);
	if (done > out->used)
		whole += whole_records(out, data, done - out->used, packets);
	if (out->regular && whole < done &&
	    ftruncate(out->fd, lseek(out->fd, 0, SEEK_CUR) - (done - whole)))
		log_errno("%s: cannot remove a partial record", out->name);
	return whole;
}

static void uncache_written(struct output *out, u64 least)
{
	if (!out->uncacher || !out->regular ||
	    out->written - out->uncached < least)
		return;
	if (uncache(out->uncacher, out->fd, out->uncached, out->written))
		out->uncached = out->written;
}

static void write_out(struct output *out, const struct batch *batch)
{
	struct iovec iov[2] = {
		{ out->buffer, out->used },
		{ (void *)batch->data, batch->size },
	};
	u64 packets = out->packets + batch->count, saved = 0;
	size_t done = 0;

	if (!out->status) {
		done = write_fully(out, iov);
		if (done < out->used + batch->size)
			done = recover(out, batch->data, done, &saved);
		else
			saved = packets;
	}
	out->tally->saved += saved;
	out->tally->unwritten += packets - saved;
	out->tally->bytes += done;
	out->written += done;
	out->packets = 0;
	out->used = 0;
	uncache_written(out, UNCACHE_STEP);
}

void output_flush(struct output *out)
{
	if (out->used)
		write_out(out, &(const struct batch){ .data = out->buffer });
}

void output_batch(struct output *out, const struct batch *batch)
{
	if (batch->size >= OUTPUT_DIRECT ||
	    batch->size > OUTPUT_BUFFER - out->used) {
		write_out(out, batch);
		return;
	}
	memcpy(out->buffer + out->used, batch->data, batch->size);
	out->used += batch->size;
	out->packets += batch->count;
}

void output_probe(struct output *out)
{
	struct pollfd reader = { .fd = out->fd };

	if (!out->regular && !out->status && poll(&reader, 1, 0) > 0)
		hang_up(out);
}

/* The kernel's own stamp is too coarse to tell a later run which is newest. */
static void stamp(const struct output *out)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };

	clock_gettime(CLOCK_REALTIME, &times[1]);
	futimens(out->fd, times);
}

int output_close(struct output *out)
{
	output_flush(out);
	if (out->tally->bytes >= UNCACHE_STEP)
		uncache_written(out, 1);
	if (out->in_series) {
		stamp(out);
		/* uncache() may hold a copy of the descriptor for a while. */
		flock(out->fd, LOCK_UN);
	}
	if (close(out->fd) && !out->status) {
		log_errno("%s", out->name);
		out->status = -1;
	}
	return out->status;
}
