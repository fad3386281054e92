// SPDX-License-Identifier: GPL-2.0
/* The header and the packets of a pcap file. */
#include <stdio.h>

#include "format/container.h"
#include "format/pcap_format.h"
#include "format/skipped.h"

/* As in Wireshark, the time is the ERF record's: opapacketcapture's is wrong. */
size_t pcap_parse(struct container *c, const u8 *data, size_t left,
		  struct unit *unit)
{
	const struct pcap_packet *head = (const void *)data;
	u32 len = container_u32(c, head->caplen);

	if (unlikely(len > PCAP_SNAPLEN))
		return unit_damaged(unit, "a packet has an impossible length");
	unit_record(unit, head + 1, len);
	return sizeof(*head) + len;
}

size_t pcap_parse_head(struct container *c, const u8 *data, size_t left,
		       struct unit *unit)
{
	const struct pcap_head *head = (const void *)data;
	u16 linktype;

	if (left < sizeof(*head))
		return sizeof(*head);
	linktype = container_u32(c, head->linktype);
	if (linktype != LINKTYPE_ERF) {
		snprintf(c->problem, sizeof(c->problem),
			 "its link type is %s (%u), not ERF",
			 linktype_name(linktype), linktype);
		return unit_damaged(unit, c->problem);
	}
	unit->kind = UNIT_OTHER;
	return sizeof(*head);
}

bool pcap_recognise(struct container *c, const u8 *data)
{
	const struct pcap_head *head = (const void *)data;
	u32 magic;

	c->swapped = head->major != 2;
	magic = container_u32(c, head->magic);
	return container_u16(c, head->major) == 2 &&
	       (magic == PCAP_MAGIC_MICRO || magic == PCAP_MAGIC_NANO);
}
