/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a file holds besides packets: provenance, counts, events and facts. In
 * every format each is one comment, as Documentation/formats.rst describes.
 */
#ifndef FORMAT_META_H
#define FORMAT_META_H

#include "stream/stream.h"

#define META_TEXT_MAX 16384

/* The tags of an ERF provenance record. */
enum meta_tag {
	META_COMMENT = 1,
	META_TIME = 2,
	META_NAME = 12,
	META_DESCRIPTION = 13,
	META_PROGRAM = 16,
	META_OS = 17,
	META_HOST = 18,
	META_SNAPLEN = 29,
	META_FILTER = 36,
	META_VERSION = 47,
	META_SPEED = 66,
	META_EUI = 70,
	META_LID = 72,
	META_RECEIVED = 196,
	META_CAPTURED = 198,
	META_DROPPED = 200,
	META_SECTION_CAPTURE = 0xff00,
	META_SECTION_HOST = 0xff01,
	META_SECTION_INTERFACE = 0xff03,
	META_SECTION_STATISTICS = 0xff05,
};

/* Put an event or a port into words. Returns their length. */
size_t meta_format(const struct item *item, char text[META_TEXT_MAX]);

bool meta_is_ours(const void *comment, size_t len);

/*
 * The reverse of meta_format(), or false for a comment of another kind. A port
 * is described in @port, and a fact in @fact; an event's time and port are left
 * zero. Strings lie in @text.
 */
bool meta_parse(char *text, struct item *item, struct port *port,
		union fact *fact);

#endif /* FORMAT_META_H */
