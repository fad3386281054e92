// SPDX-License-Identifier: GPL-2.0
/*
 * pcapng. Provenance and counts go into the blocks that the format has for
 * them, so that they take no frame number. Wireshark's tools drop statistics
 * blocks, so loss and the final counts are records too, as events are.
 */
#include <endian.h>
#include <opasnc/version.h>

#include "format/format.h"
#include "format/pcap_format.h"
#include "stream/batch.h"

#define FLAG_INBOUND 1
#define FLAG_OUTBOUND 2

/* Headers, padding, the two options and their end, and the closing size. */
#define PACKET_OVERHEAD 60

static inline u8 *put_option(u8 *to, u16 code, const void *value, size_t len)
{
	const struct tag tag = { code, len };

	return put_padded(mempcpy(to, &tag, sizeof(tag)), value, len);
}

static u8 *put_text(u8 *to, u16 code, const char *text)
{
	return *text ? put_option(to, code, text, strlen(text)) : to;
}

static u8 *put_u64(u8 *to, u16 code, u64 value)
{
	return put_option(to, code, &value, sizeof(value));
}

static u8 *put_comment(u8 *to, const struct item *item)
{
	char text[META_TEXT_MAX];

	return put_option(to, PCAPNG_COMMENT, text, meta_format(item, text));
}

/* Begin a block with its fixed part; returns where the rest goes. */
static inline u8 *begin_block(struct output *out, const void *head, size_t len,
			      size_t room)
{
	u8 *to = output_reserve(out, PACKET_OVERHEAD + room);

	return mempcpy(to + sizeof(struct pcapng_block), head, len);
}

static inline void end_block(struct output *out, u32 type, u8 *to, bool packet)
{
	struct pcapng_block *block = (void *)(out->buffer + out->used);
	const u32 tail[2] = { PCAPNG_END, to + sizeof(tail) - (u8 *)block };

	*block = (struct pcapng_block){ type, tail[1] };
	output_commit(out, mempcpy(to, tail, sizeof(tail)), packet);
}

static void pcapng_begin(struct encoder *enc)
{
	const struct pcapng_section head = { PCAPNG_MAGIC, 1, 0, -1 };
	u8 *to = begin_block(&enc->out, &head, sizeof(head), LABEL_MAX);

	to = put_text(to, PCAPNG_SECTION_PROGRAM,
		      PROGRAM_NAME " " OPASNC_VERSION);
	end_block(&enc->out, PCAPNG_SECTION, to, false);
}

static u8 *put_port(u8 *to, const struct item *item)
{
	const struct port *port = item->port;
	char text[LABEL_MAX];

	to = put_text(to, PCAPNG_IF_NAME, provenance_name(port, text));
	to = put_text(to, PCAPNG_IF_DESCRIPTION,
		      provenance_description(port, text));
	to = put_text(to, PCAPNG_IF_OS, port->kernel);
	if (port->speed)
		to = put_u64(to, PCAPNG_IF_SPEED, port->speed);
	if (port->guid)
		to = put_u64(to, PCAPNG_IF_EUI, htobe64(port->guid));
	return put_comment(to, item);
}

static void put_interface(struct encoder *enc, const struct item *item)
{
	const struct pcapng_interface head = { LINKTYPE_ERF, 0, PCAP_SNAPLEN };
	const u8 nanoseconds = 9;
	u8 *to = begin_block(&enc->out, &head, sizeof(head), META_RECORD_MAX);

	to = put_option(to, PCAPNG_IF_RESOLUTION, &nanoseconds, 1);
	if (item) {
		to = put_port(to, item);
		*per_port(&enc->interfaces, item->port, u32) =
			enc->nr_interfaces;
	}
	enc->nr_interfaces++;
	end_block(&enc->out, PCAPNG_INTERFACE, to, false);
}

static inline struct pcapng_stamp stamp(u32 interface, u64 time)
{
	u64 ns = erf_time_to_ns(time);

	return (struct pcapng_stamp){ interface, ns >> 32, ns };
}

static void put_statistics(struct encoder *enc, const struct item *item,
			   bool comment)
{
	const struct pcapng_stamp head =
		stamp(*per_port(&enc->interfaces, item->port, u32), item->time);
	u8 *to = begin_block(&enc->out, &head, sizeof(head), META_RECORD_MAX);
	const struct counts *counts = &item->counts;

	if (item->kind == ITEM_COUNTS) {
		to = put_u64(to, PCAPNG_STAT_RECEIVED, counts_received(counts));
		to = put_u64(to, PCAPNG_STAT_DROPPED, counts_lost(counts));
		to = put_u64(to, PCAPNG_STAT_DELIVERED, counts->tap.captured);
	}
	if (comment)
		to = put_comment(to, item);
	end_block(&enc->out, PCAPNG_STATISTICS, to, false);
}

static inline u8 *put_packet_options(u8 *to, const struct record *rec)
{
	u8 direction = record_snc(rec)->direction;
	u32 flags = direction == SNC_INBOUND ? FLAG_INBOUND : FLAG_OUTBOUND;

	if (direction <= SNC_INBOUND)
		to = put_option(to, PCAPNG_PACKET_FLAGS, &flags, sizeof(flags));
	if (unlikely(rec->erf.lctr))
		to = put_u64(to, PCAPNG_PACKET_DROPS, be16toh(rec->erf.lctr));
	return to;
}

/* An event's @batch has only the registry. */
static __always_inline void put_record(struct encoder *enc,
				       const struct batch *batch,
				       const struct record *rec, bool packet)
{
	const struct record *written = packet ? encoder_record(enc, rec) : rec;
	u32 interface = enc->nr_interfaces == 1 ?
				0 :
				*per_port(&enc->interfaces,
					  port_of(batch->registry, rec), u32);
	const struct pcapng_packet head = {
		.stamp = stamp(interface, record_time(rec)),
		.caplen = record_size(written),
		.len = record_uncut_size(written),
	};
	u8 *to = begin_block(
		&enc->out, &head, sizeof(head),
		head.caplen + (batch->comment ? BATCH_COMMENT_MAX + 4 : 0));

	to = put_padded(to, written, head.caplen);
	if (unlikely(batch->comment))
		to = put_text(to, PCAPNG_COMMENT, batch->comment);
	if (packet)
		to = put_packet_options(to, rec);
	end_block(&enc->out, PCAPNG_PACKET, to, packet);
}

static bool must_survive(const struct counts *counts)
{
	return counts->final || counts->unknown || counts_lost(counts);
}

static void pcapng_event(struct encoder *enc, const struct item *item,
			 bool initial)
{
	u8 buffer[META_RECORD_MAX];
	bool counts = item->kind == ITEM_COUNTS;
	bool record = counts ? must_survive(&item->counts) : !initial;

	if (item->kind == ITEM_PORT) {
		put_interface(enc, item);
		return;
	}
	if (counts || initial)
		put_statistics(enc, item, !record);
	if (record) {
		put_record(enc,
			   &(struct batch){ .registry = item->port->registry },
			   provenance_record(item, buffer), false);
		enc->frames++;
	}
}

static void pcapng_packets(struct encoder *enc, const struct batch *batch)
{
	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec))
		put_record(enc, batch, rec, true);
}

/* libpcap does not open a file that has no interface. */
static void pcapng_end(struct encoder *enc)
{
	if (!enc->nr_interfaces)
		put_interface(enc, NULL);
}

static size_t pcapng_measure(const u8 *data, bool *packet)
{
	const struct pcapng_block *block = (const void *)data;
	const struct pcapng_packet *head = (const void *)(block + 1);

	*packet = block->type == PCAPNG_PACKET &&
		  record_is_packet((const void *)(head + 1));
	return block->size;
}

const struct file_format format_pcapng = {
	.name = "pcapng",
	.overhead = PACKET_OVERHEAD,
	.begin = pcapng_begin,
	.event = pcapng_event,
	.packets = pcapng_packets,
	.end = pcapng_end,
	.measure = pcapng_measure,
};
