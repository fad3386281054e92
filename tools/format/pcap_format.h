/* SPDX-License-Identifier: GPL-2.0 */
/* The pcap and pcapng formats. Fields are in the writer's byte order. */
#ifndef FORMAT_PCAP_FORMAT_H
#define FORMAT_PCAP_FORMAT_H

#include <opasnc/base.h>

#define LINKTYPE_ERF 197
#define PCAP_SNAPLEN 262144
#define PCAP_MAGIC_MICRO 0xa1b2c3d4
#define PCAP_MAGIC_NANO 0xa1b23c4d

struct pcap_head {
	u32 magic;
	u16 major;
	u16 minor;
	u32 reserved[2];
	u32 snaplen;
	u32 linktype;
} __packed;

struct pcap_packet {
	u32 seconds;
	u32 fraction;
	u32 caplen;
	u32 len;
} __packed;

#define PCAPNG_MAGIC 0x1a2b3c4d

enum pcapng_type {
	PCAPNG_INTERFACE = 1,
	PCAPNG_OLD_PACKET = 2,
	PCAPNG_SIMPLE_PACKET = 3,
	PCAPNG_STATISTICS = 5,
	PCAPNG_PACKET = 6,
	PCAPNG_JOURNAL = 9,
	PCAPNG_CUSTOM = 0xbad,
	PCAPNG_SECTION = 0x0a0d0d0a,
	PCAPNG_CUSTOM_LOCAL = 0x40000bad,
};

enum pcapng_option {
	PCAPNG_END = 0,
	PCAPNG_COMMENT = 1,
	PCAPNG_SECTION_PROGRAM = 4,
	PCAPNG_IF_NAME = 2,
	PCAPNG_IF_DESCRIPTION = 3,
	PCAPNG_IF_EUI = 7,
	PCAPNG_IF_SPEED = 8,
	PCAPNG_IF_RESOLUTION = 9,
	PCAPNG_IF_OS = 12,
	PCAPNG_IF_TIME_OFFSET = 14,
	PCAPNG_PACKET_FLAGS = 2,
	PCAPNG_PACKET_DROPS = 4,
	PCAPNG_STAT_RECEIVED = 4,
	PCAPNG_STAT_DROPPED = 5,
	PCAPNG_STAT_DELIVERED = 8,
};

/* One of the four below follows, then options, then @size again. */
struct pcapng_block {
	u32 type;
	u32 size;
} __packed;

struct pcapng_section {
	u32 magic;
	u16 major;
	u16 minor;
	s64 length;
} __packed;

struct pcapng_interface {
	u16 linktype;
	u16 reserved;
	u32 snaplen;
} __packed;

/* All that a statistics block has. */
struct pcapng_stamp {
	u32 interface;
	u32 time_high;
	u32 time_low;
} __packed;

struct pcapng_packet {
	struct pcapng_stamp stamp;
	u32 caplen;
	u32 len;
} __packed;

/* A pcapng option, or big-endian, an ERF tag. Its value is padded to 4. */
struct tag {
	u16 code;
	u16 len;
} __packed;

#endif /* FORMAT_PCAP_FORMAT_H */
