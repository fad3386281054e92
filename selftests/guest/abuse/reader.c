// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "reader.h"
#include "stream/record.h"

size_t reader_size(const struct reader *reader)
{
	return (size_t)reader->args.nr_blocks * reader->args.block_size;
}

void reader_start(struct reader *reader, struct opasnc_start args)
{
	struct opasnc_reason reason;

	*reader = (struct reader){ .fd = open_device(), .args = args };
	if (ioctl(reader->fd, OPASNC_IOC_START, &reader->args)) {
		ioctl(reader->fd, OPASNC_IOC_REASON, &reason);
		err(1, "start: %s", reason.text);
	}
	reader->ring = mmap(NULL, reader_size(reader), PROT_READ, MAP_SHARED,
			    reader->fd, 0);
	require(reader->ring != MAP_FAILED);
	reader->taken =
		xzalloc(reader->args.nr_blocks * sizeof(*reader->taken));
	reader->held = xzalloc(reader->args.nr_blocks * sizeof(*reader->held));
}

static void check_record(const struct reader *reader, const struct record *rec)
{
	u32 snaplen = reader->args.snaplen;
	struct opasnc_packet pkt;
	struct opasnc_span span;

	require(rec->erf.type == (ERF_TYPE_OPA_SNC | ERF_MORE));
	require(record_size(rec) >= sizeof(*rec) + sizeof(struct snc_header));
	require((rec->erf.flags & ERF_FLAG_INTERFACE) <
		reader->args.nr_adapters);
	require(!memcmp(record_snc(rec)->reserved, "\0\0\0\0\0", 6));

	record_packet(rec, &span, &pkt);
	require(pkt.direction <= SNC_INBOUND && pkt.len <= OPA_MAX_LEN);
	require(!snaplen || pkt.known <= round_up((u64)snaplen, 8));
	for (const u8 *pad = span.data + span.len;
	     pad < (const u8 *)record_next(rec); pad++)
		require(!*pad);
}

static void check_block(const struct reader *reader,
			const struct opasnc_block *block)
{
	const u8 *data = reader->ring + block->index * reader->args.block_size;
	const struct record *rec = record_at(data);
	u64 time = block->first_time;

	require(block->index < reader->args.nr_blocks);
	require(block->records && block->len <= reader->args.block_size);
	require(time >= reader->fence && time == record_time(rec));
	for (u32 i = 0; i < block->records; i++, rec = record_next(rec)) {
		require(record_time(rec) >= time);
		time = record_time(rec);
		check_record(reader, rec);
	}
	require((const u8 *)rec == data + block->len);
	require(time == block->last_time);
}

void reader_exchange(struct reader *reader)
{
	struct opasnc_exchange args = {
		.give = (uintptr_t)reader->held,
		.nr_give = reader->nr_held,
		.take = (uintptr_t)reader->taken,
	};

	require(!ioctl(reader->fd, OPASNC_IOC_EXCHANGE, &args));
	for (u32 i = 0; i < args.nr_take; i++) {
		check_block(reader, &reader->taken[i]);
		reader->held[i] = reader->taken[i].index;
		reader->records += reader->taken[i].records;
	}
	reader->nr_held = args.nr_take;
	reader->fence = args.fence;
	reader->ended = args.ended;
}

/* All adapters together, with all loss in lost[0]. */
struct opasnc_counts reader_counts(const struct reader *reader)
{
	struct opasnc_get_counts args = {};
	struct opasnc_counts sum = {};

	for (; args.slot < reader->args.nr_adapters; args.slot++) {
		require(!ioctl(reader->fd, OPASNC_IOC_COUNTS, &args));
		sum.seen[0] += args.counts.seen[0] + args.counts.seen[1];
		sum.captured += args.counts.captured;
		sum.filtered += args.counts.filtered;
		for (int i = 0; i < OPASNC_NR_LOSSES; i++)
			sum.lost[0] += args.counts.lost[i];
	}
	require(sum.seen[0] == sum.captured + sum.filtered + sum.lost[0]);
	return sum;
}

/* Wait until so many packets have passed the filter. */
void reader_await(const struct reader *reader, u64 packets)
{
	for (int tries = 0;; tries++) {
		struct opasnc_counts counts = reader_counts(reader);

		if (counts.captured + counts.lost[0] >= packets)
			return;
		require(tries < 6000);
		usleep(10000);
	}
}

void reader_close(struct reader *reader)
{
	munmap(reader->ring, reader_size(reader));
	close(reader->fd);
	free(reader->taken);
	free(reader->held);
}

void reader_finish(struct reader *reader)
{
	require(!ioctl(reader->fd, OPASNC_IOC_STOP));
	reader_exchange(reader);
	require(reader->ended);
	require(reader_counts(reader).captured == reader->records);
	reader_close(reader);
}
