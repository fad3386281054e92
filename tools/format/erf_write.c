// SPDX-License-Identifier: GPL-2.0
/*
 * Native ERF: records, and nothing else. With no magic number to go by,
 * Wireshark guesses the format from how the file begins.
 */
#include <endian.h>

#include "format/format.h"
#include "stream/batch.h"

/* It gives up if time jumps back, or far ahead, in the records it samples. */
#define SAMPLED_RECORDS 20
#define JUMP_BACK ERF_SECOND
#define JUMP_AHEAD (364 * 86400 * ERF_SECOND)

/* The magic number of no other format begins with this. */
#define FIRST_BYTE 0x06

/* Use up the sample with padding records, which take no frame number. */
static void pad_sample(struct encoder *enc)
{
	const struct erf_header pad = {
		.time = htole64(enc->last_time),
		.type = ERF_TYPE_PAD,
		.flags = ERF_FLAG_VARYING,
		.rlen = htobe16(sizeof(pad)),
	};

	for (; enc->records < SAMPLED_RECORDS; enc->records++) {
		u8 *to = output_reserve(&enc->out, sizeof(pad));

		output_commit(&enc->out, mempcpy(to, &pad, sizeof(pad)), false);
	}
}

static void put_record(struct encoder *enc, const struct record *rec)
{
	u64 time = record_time(rec);
	u8 *to;

	if (enc->records && (time > time_after(enc->last_time, JUMP_AHEAD) ||
			     time_after(time, JUMP_BACK) < enc->last_time))
		pad_sample(enc);
	enc->last_time = time;
	enc->records++;

	to = output_reserve(&enc->out, record_size(rec));
	output_commit(&enc->out, mempcpy(to, rec, record_size(rec)),
		      record_is_packet(rec));
}

static void erf_event(struct encoder *enc, const struct item *item,
		      bool initial)
{
	u8 buffer[META_RECORD_MAX];
	struct record *rec = provenance_record(item, buffer);

	/* A file begins with provenance, which may be 60 ns early. */
	if (!enc->records && item->time >= FIRST_BYTE) {
		u64 time = (item->time - FIRST_BYTE) & ~0xffULL;

		rec->erf.time = htole64(time | FIRST_BYTE);
	}
	put_record(enc, rec);
	enc->frames++;
}

static void erf_packets(struct encoder *enc, const struct batch *batch)
{
	struct batch rest;

	if (likely(enc->records >= SAMPLED_RECORDS && !enc->infiniband)) {
		output_batch(&enc->out, batch);
		return;
	}
	rest = *batch;
	for (;
	     rest.count && (enc->records < SAMPLED_RECORDS || enc->infiniband);
	     rest.count--) {
		const struct record *rec = batch_first(&rest);

		put_record(enc, encoder_record(enc, rec));
		rest.data += record_size(rec);
		rest.size -= record_size(rec);
	}
	output_batch(&enc->out, &rest);
}

static size_t erf_measure(const u8 *data, bool *packet)
{
	*packet = record_is_packet(record_at(data));
	return record_size(record_at(data));
}

const struct file_format format_erf = {
	.name = "erf",
	.event = erf_event,
	.packets = erf_packets,
	.measure = erf_measure,
};
