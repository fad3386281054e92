/* SPDX-License-Identifier: GPL-2.0 */
/* The formats that can be written. */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "format/infiniband.h"
#include "format/meta.h"
#include "format/output.h"
#include "stream/per_port.h"

#define PROGRAM_NAME "opasnc-capture"
#define META_RECORD_MAX (2 * META_TEXT_MAX)
#define LABEL_MAX 512

/**
 * struct encoder - one file's state
 * @frames: how many Wireshark will count so far
 * @records: ERF: how many have been written, as long as that matters
 * @last_time: ERF: the time of the last of them
 * @interfaces: pcapng: each port's number, as a u32
 * @nr_interfaces: pcapng: how many have one
 * @infiniband: as in its struct file_format
 * @converted: the packet in hand, if that made it another record
 * @out: where it goes
 */
struct encoder {
	u64 frames;
	u64 records;
	u64 last_time;
	struct per_port interfaces;
	u32 nr_interfaces;
	bool infiniband;
	u8 converted[IB_RECORD_MAX];
	struct output out;
};

/**
 * struct file_format - how to write one
 * @name: also its extension
 * @overhead: the most that it adds to a packet's record
 * @infiniband: write as InfiniBand records the packets that can be
 * @begin: write the file's header, or NULL
 * @event: write a port or an event. An @initial one is no news: it tells how
 *	things were when the file began.
 * @packets: write a batch
 * @end: finish the file, or NULL
 * @measure: see struct output
 */
struct file_format {
	const char *name;
	u32 overhead;
	bool infiniband;
	void (*begin)(struct encoder *enc);
	void (*event)(struct encoder *enc, const struct item *item,
		      bool initial);
	void (*packets)(struct encoder *enc, const struct batch *batch);
	void (*end)(struct encoder *enc);
	size_t (*measure)(const u8 *data, bool *packet);
};

extern const struct file_format format_erf, format_pcap, format_pcapng;

/* NULL if there is no such format. */
const struct file_format *format_named(const char *name);
const struct file_format *format_of_path(const char *path);

/* An ERF provenance record for a port or an event, in @buffer. */
struct record *provenance_record(const struct item *item,
				 u8 buffer[META_RECORD_MAX]);

/* What Wireshark is to call a port, and to say of it. */
const char *provenance_name(const struct port *port, char text[LABEL_MAX]);
const char *provenance_description(const struct port *port,
				   char text[LABEL_MAX]);

static inline u64 counts_received(const struct counts *counts)
{
	return counts->tap.captured + counts->tap.filtered + counts->discarded +
	       counts_lost(counts);
}

/* A packet's record as it goes into the file. */
static inline const struct record *encoder_record(struct encoder *enc,
						  const struct record *rec)
{
	return unlikely(enc->infiniband) ?
		       infiniband_record(rec, enc->converted) :
		       rec;
}

static inline bool record_is_packet(const struct record *rec)
{
	u8 type = rec->erf.type & ~ERF_MORE;

	return type == ERF_TYPE_OPA_SNC || type == ERF_TYPE_INFINIBAND;
}

static inline u32 record_uncut_size(const struct record *rec)
{
	const u8 *end = (const u8 *)(rec + 1);

	while (end[-8] & ERF_MORE)
		end += 8;
	return max(record_size(rec),
		   (u32)(end - (const u8 *)rec) + __be16_to_cpu(rec->erf.wlen));
}

/* Append @len bytes, and zeros up to a multiple of 4. */
static inline u8 *put_padded(u8 *to, const void *data, size_t len)
{
	memset(to + (len & ~3UL), 0, 4);
	memcpy(to, data, len);
	return to + ((len + 3) & ~3UL);
}

#endif /* FORMAT_FORMAT_H */
