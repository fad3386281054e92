// SPDX-License-Identifier: GPL-2.0
/*
 * ERF records of type 27. The comment in each is what we read back; the other
 * tags are there for Wireshark.
 */
#include <endian.h>
#include <stdio.h>

#include "format/format.h"
#include "format/pcap_format.h"

#define FILTER_SHOWN 4096UL

static u8 *put_tag(u8 *to, u16 code, const void *value, size_t len)
{
	const struct tag tag = { htobe16(code), htobe16(len) };

	return put_padded(mempcpy(to, &tag, sizeof(tag)), value, len);
}

static u8 *put_text(u8 *to, u16 code, const char *text)
{
	if (!text || !*text)
		return to;
	return put_tag(to, code, text, min(strlen(text), FILTER_SHOWN));
}

static u8 *put_number(u8 *to, u16 code, u64 value, size_t len)
{
	u64 big = htobe64(value);

	return put_tag(to, code, (u8 *)(&big + 1) - len, len);
}

static u8 *put_known(u8 *to, u16 code, u64 value, size_t len)
{
	return value ? put_number(to, code, value, len) : to;
}

static u8 *put_comment(u8 *to, const struct item *item)
{
	char text[META_TEXT_MAX];

	return put_tag(to, META_COMMENT, text, meta_format(item, text));
}

static u8 *put_capture(u8 *to, const struct item *item)
{
	if (item->port->program[0])
		to = put_text(to, META_PROGRAM, PROGRAM_NAME);
	to = put_text(to, META_VERSION, item->port->program);
	return put_text(to, META_FILTER, item->port->filter);
}

static u8 *put_host(u8 *to, const struct item *item)
{
	to = put_text(to, META_HOST, item->port->host);
	return put_text(to, META_OS, item->port->kernel);
}

static u8 *put_interface(u8 *to, const struct item *item)
{
	const struct port *port = item->port;
	char text[LABEL_MAX];

	to = put_text(to, META_NAME, provenance_name(port, text));
	to = put_text(to, META_DESCRIPTION, provenance_description(port, text));
	if (port->snaplen)
		to = put_number(to, META_SNAPLEN,
				port->snaplen + sizeof(struct snc_header), 4);
	to = put_known(to, META_SPEED, port->speed, 8);
	to = put_known(to, META_EUI, port->guid, 8);
	to = put_known(to, META_LID, port->lid <= 0xffff ? port->lid : 0, 2);
	return put_comment(to, item);
}

static u8 *put_statistics(u8 *to, const struct item *item)
{
	const struct counts *counts = &item->counts;

	if (item->kind == ITEM_COUNTS) {
		to = put_number(to, META_RECEIVED, counts_received(counts), 8);
		to = put_number(to, META_CAPTURED, counts->tap.captured, 8);
		to = put_number(to, META_DROPPED, counts_lost(counts), 8);
	}
	return put_comment(to, item);
}

static u8 *put_section(u8 *to, u16 code, u16 id, const struct item *item,
		       u8 *(*put_tags)(u8 *to, const struct item *item))
{
	u8 header[12], *end = put_tags(to + 8, item);

	put_number(header, code, (u32)id << 16 | (end - to), 4);
	memcpy(to, header, 8);
	return end;
}

static u8 *put_tags(u8 *to, const struct item *item)
{
	u16 id = item->port->interface + 1;
	u64 time = htole64(item->time);

	to = put_tag(to, META_TIME, &time, sizeof(time));
	if (item->kind != ITEM_PORT)
		return put_section(to, META_SECTION_STATISTICS, id, item,
				   put_statistics);
	to = put_section(to, META_SECTION_CAPTURE, 1, item, put_capture);
	to = put_section(to, META_SECTION_HOST, 1, item, put_host);
	return put_section(to, META_SECTION_INTERFACE, id, item, put_interface);
}

struct record *provenance_record(const struct item *item,
				 u8 buffer[META_RECORD_MAX])
{
	struct record *rec = (struct record *)buffer;
	u8 *tags = (u8 *)(rec + 1), *end = put_tags(tags, item);

	memset(end, 0, 4);
	rec->erf = (struct erf_header){
		.time = htole64(item->time),
		.type = ERF_TYPE_META | ERF_MORE,
		.flags = ERF_FLAG_VARYING | item->port->interface,
		.rlen = htobe16(round_up(end - buffer, 8)),
		.wlen = htobe16(end - tags),
	};
	rec->host = port_extension(item->port);
	return rec;
}

/* mergecap folds interfaces of one name, so the host's is part of it. */
const char *provenance_name(const struct port *port, char text[LABEL_MAX])
{
	if (port->name[0])
		snprintf(text, LABEL_MAX, "%s:%s", port->host, port->name);
	else
		snprintf(text, LABEL_MAX, "%s:%u", port->host, port->interface);
	return text;
}

const char *provenance_description(const struct port *port,
				   char text[LABEL_MAX])
{
	char *to = text;

	*to = '\0';
	if (port->guid)
		to += sprintf(to, ", GUID 0x%016llx", port->guid);
	if (port->driver[0])
		to += sprintf(to, ", driver %s", port->driver);
	if (port->firmware[0])
		to += sprintf(to, ", firmware %s", port->firmware);
	if (port->masked)
		to += sprintf(to, ", masked: keys and data are zeroed");
	return to == text ? text : text + strlen(", ");
}
