// SPDX-License-Identifier: GPL-2.0
/* pcap: each packet is one ERF record, provenance included. */
#include "format/format.h"
#include "format/pcap_format.h"
#include "stream/batch.h"

static const struct pcap_head file_head = {
	.magic = PCAP_MAGIC_NANO,
	.major = 2,
	.minor = 4,
	.snaplen = PCAP_SNAPLEN,
	.linktype = LINKTYPE_ERF,
};

static void pcap_begin(struct encoder *enc)
{
	u8 *to = output_reserve(&enc->out, sizeof(file_head));

	output_commit(&enc->out, mempcpy(to, &file_head, sizeof(file_head)),
		      false);
}

static inline void put_record(struct output *out, const struct record *rec)
{
	u64 ns = erf_time_to_ns(record_time(rec));
	u32 size = record_size(rec);
	struct pcap_packet *head =
		(void *)output_reserve(out, sizeof(*head) + size);

	*head = (struct pcap_packet){
		.seconds = ns / NSEC_PER_SEC,
		.fraction = ns % NSEC_PER_SEC,
		.caplen = size,
		.len = record_uncut_size(rec),
	};
	output_commit(out, mempcpy(head + 1, rec, size), record_is_packet(rec));
}

static void pcap_event(struct encoder *enc, const struct item *item,
		       bool initial)
{
	u8 buffer[META_RECORD_MAX];

	put_record(&enc->out, provenance_record(item, buffer));
	enc->frames++;
}

static void pcap_packets(struct encoder *enc, const struct batch *batch)
{
	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec))
		put_record(&enc->out, encoder_record(enc, rec));
}

static size_t pcap_measure(const u8 *data, bool *packet)
{
	const struct pcap_packet *head = (const void *)data;

	*packet = false;
	if (!memcmp(data, &file_head, sizeof(file_head)))
		return sizeof(file_head);
	*packet = record_is_packet((const void *)(head + 1));
	return sizeof(*head) + head->caplen;
}

const struct file_format format_pcap = {
	.name = "pcap",
	.overhead = sizeof(struct pcap_packet),
	.begin = pcap_begin,
	.event = pcap_event,
	.packets = pcap_packets,
	.measure = pcap_measure,
};
