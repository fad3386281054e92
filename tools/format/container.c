// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "format/container.h"

bool container_is_text(const u8 *data, size_t len)
{
	for (size_t i = 0; i < len && i < CONTAINER_PEEK; i++)
		if (iscntrl(data[i]) && !isspace(data[i]))
			return false;
	return true;
}

/* Its method of compression lies where an ERF record has its type. */
static bool is_zip(const u8 *data)
{
	return !memcmp(data, "PK\3\4", 4) && data[8] < ERF_TYPE_META;
}

const char *container_open(struct container *c, const u8 *data)
{
	*c = (struct container){};
	if (pcapng_recognise(data))
		c->parse = pcapng_parse;
	else if (pcap_recognise(c, data))
		c->parse = pcap_parse_head;
	else if (is_zip(data))
		return "a zip archive; unpack it, and give -r the folder";
	else if (erf_recognise(data))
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
		c->nr_interfaces++;
	if (unit->kind == UNIT_SECTION) {
		c->first_interface += c->nr_interfaces;
		c->nr_interfaces = 0;
	}
}

void container_close(struct container *c)
{
	free(c->interfaces);
	c->interfaces = NULL;
}
