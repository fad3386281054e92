// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <pcap/pcap.h>

#include "container.h"
#include "pcap_format.h"

static bool is_erf(const struct erf_header *erf)
{
	u8 type = erf->type & ~ERF_MORE;

	return type && type <= ERF_TYPE_PAD &&
	       be16toh(erf->rlen) >= sizeof(*erf);
}

static size_t erf_parse(struct container *c, const u8 *data, size_t left,
			struct unit *unit)
{
	const struct erf_header *erf = (const void *)data;

	if (unlikely(!is_erf(erf)))
		return unit_damaged(unit, "not an ERF record");
	unit_record(unit, data, be16toh(erf->rlen));
	if (unlikely((erf->type & ~ERF_MORE) == ERF_TYPE_PAD))
		unit->kind = UNIT_OTHER;
	return unit->len;
}

/* As in Wireshark, the time is the ERF record's: opapacketcapture's is wrong. */
static size_t pcap_parse(struct container *c, const u8 *data, size_t left,
			 struct unit *unit)
{
	const struct pcap_packet *head = (const void *)data;
	u32 len = container_u32(c, head->caplen);

	if (unlikely(len > PCAP_SNAPLEN))
		return unit_damaged(unit, "a packet has an impossible length");
	unit_record(unit, head + 1, len);
	return sizeof(*head) + len;
}

static size_t pcap_parse_head(struct container *c, const u8 *data, size_t left,
			      struct unit *unit)
{
	const struct pcap_head *head = (const void *)data;
	u16 linktype;

	if (left < sizeof(*head))
		return sizeof(*head);
	linktype = container_u32(c, head->linktype);
	if (linktype != LINKTYPE_ERF) {
		snprintf(c->problem, sizeof(c->problem),
			 "its link type is %s, not ERF",
			 pcap_datalink_val_to_description_or_dlt(linktype));
		return unit_damaged(unit, c->problem);
	}
	unit->kind = UNIT_OTHER;
	return sizeof(*head);
}

static bool is_pcap(struct container *c, const struct pcap_head *head)
{
	u32 magic;

	c->swapped = head->major != 2;
	magic = container_u32(c, head->magic);
	return container_u16(c, head->major) == 2 &&
	       (magic == PCAP_MAGIC_MICRO || magic == PCAP_MAGIC_NANO);
}

static bool is_pcapng(const struct pcapng_block *block)
{
	const struct pcapng_section *section = (const void *)(block + 1);

	return block->type == PCAPNG_SECTION &&
	       (section->magic == PCAPNG_MAGIC ||
		section->magic == __builtin_bswap32(PCAPNG_MAGIC));
}

static const char *other_compression(const u8 *data)
{
	static const char *const kinds[][2] = {
		{ "\x28\xb5\x2f\xfd", "compressed; pipe zstdcat into -r -" },
		{ "\xfd\x37zXZ", "compressed; pipe xzcat into -r -" },
		{ "\x04\x22\x4d\x18", "compressed; pipe lz4cat into -r -" },
		{ "BZh91AY", "compressed; pipe bzcat into -r -" },
	};
	u8 type = ((const struct erf_header *)data)->type & ~ERF_MORE;

	/* A time stamp can be anything. */
	if (type >= ERF_TYPE_META && type <= ERF_TYPE_OPA_9B)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!memcmp(data, kinds[i][0], strlen(kinds[i][0])))
			return kinds[i][1];
	return NULL;
}

/* Text can pass for an ERF header, but only for one of a huge record. */
static bool is_text(const u8 *data)
{
	for (size_t i = 0; i < CONTAINER_PEEK; i++)
		if (iscntrl(data[i]) && !isspace(data[i]))
			return false;
	return true;
}

const char *container_open(struct container *c, const u8 *data)
{
	*c = (struct container){};
	if (is_pcapng((const void *)data))
		c->parse = pcapng_parse;
	else if (is_pcap(c, (const void *)data))
		c->parse = pcap_parse_head;
	else if (other_compression(data))
		return other_compression(data);
	else if (is_erf((const void *)data) && !is_text(data))
		c->parse = erf_parse;
	else
		return "not an ERF, pcap or pcapng file";
	c->native = c->parse == erf_parse;
	return NULL;
}

void container_advance(struct container *c, const struct unit *unit)
{
	if (c->parse == pcap_parse_head)
		c->parse = pcap_parse;
	if (unit->kind == UNIT_INTERFACE)
		c->nr_links++;
	if (unit->kind == UNIT_SECTION) {
		c->first_link += c->nr_links;
		c->nr_links = 0;
	}
}

void container_close(struct container *c)
{
	free(c->links);
	c->links = NULL;
}
