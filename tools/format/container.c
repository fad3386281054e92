// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/container.h"
#include "format/pcap_format.h"
#include "format/skipped.h"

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
			 "its link type is %s (%u), not ERF",
			 linktype_name(linktype), linktype);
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

static bool is_opa(const struct erf_header *erf)
{
	u8 type = erf->type & ~ERF_MORE;

	return is_erf(erf) && type >= ERF_TYPE_META && type <= ERF_TYPE_OPA_9B;
}

bool container_is_surely_erf(const u8 *data, size_t len)
{
	const struct erf_header *erf = (const void *)data;
	size_t size = be16toh(erf->rlen);

	if (!is_opa(erf) || len < size + CONTAINER_PEEK)
		return is_opa(erf) && len == size;
	/* The top of the next record's time is the same for half a year. */
	return is_opa((const void *)(data + size)) && data[7] == data[size + 7];
}

bool container_is_text(const u8 *data, size_t len)
{
	for (size_t i = 0; i < len && i < CONTAINER_PEEK; i++)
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
	/* Text can pass for an ERF header, but only for one of a huge record. */
	else if (is_erf((const void *)data) &&
		 !container_is_text(data, CONTAINER_PEEK))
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
