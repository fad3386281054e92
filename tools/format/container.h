/* SPDX-License-Identifier: GPL-2.0 */
/* What lies around the ERF records: nothing, pcap, or pcapng. */
#ifndef FORMAT_CONTAINER_H
#define FORMAT_CONTAINER_H

#include <opasnc/erf.h>

/* Enough to tell the format, and the size of anything in it. */
#define CONTAINER_PEEK 12

enum unit_kind {
	UNIT_RECORD, /* @data is an ERF record, perhaps cut */
	UNIT_INTERFACE, /* @data is its comment, and @name its name */
	UNIT_COMMENT, /* @data is the comment of a statistics block */
	UNIT_NOT_ERF, /* a packet of the link type @interface */
	UNIT_FRAME, /* something else that Wireshark gives a number */
	UNIT_SECTION, /* pcapng's interfaces begin anew */
	UNIT_OTHER,
	UNIT_DAMAGED, /* @name says how */
};

/**
 * struct unit - a record, block or header
 * @kind: what it is
 * @data: see enum unit_kind
 * @len: of @data
 * @name: see enum unit_kind
 * @name_len: of @name
 * @interface: a number for its pcapng interface, unique in the file; else 0
 * @time: its ERF time, if that is not simply the record's; else 0
 */
struct unit {
	enum unit_kind kind;
	const u8 *data;
	u32 len;
	const char *name;
	u32 name_len;
	u32 interface;
	u64 time;
};

struct interface;

/**
 * struct container - the state of one file's framing
 * @parse: returns the size of the unit at @data, of which CONTAINER_PEEK bytes
 *	are there. If @left has it all, describes it. That may be repeated
 *	until container_advance().
 * @native: it is ERF, and nothing more
 * @swapped: its numbers are in the other byte order
 * @joined: mergecap wrote this section
 * @interfaces: the interfaces of this pcapng section
 * @nr_interfaces: how many
 * @first_interface: how many the earlier sections had
 * @problem: room for the words of a UNIT_DAMAGED
 */
struct container {
	size_t (*parse)(struct container *c, const u8 *data, size_t left,
			struct unit *unit);
	bool native;
	bool swapped;
	bool joined;
	struct interface *interfaces;
	u32 nr_interfaces;
	u32 first_interface;
	char problem[80];
};

/* Know the format by its first CONTAINER_PEEK bytes; else say what it is. */
const char *container_open(struct container *c, const u8 *data);
void container_advance(struct container *c, const struct unit *unit);
void container_close(struct container *c);

/* An ERF file begins with a time, which can be any other format's magic. */
bool container_is_surely_erf(const u8 *data, size_t len);
bool container_is_text(const u8 *data, size_t len);

/* Each format's reader: how its files begin, and its @parse. */
bool erf_recognise(const u8 *data);
size_t erf_parse(struct container *c, const u8 *data, size_t left,
		 struct unit *unit);
bool pcap_recognise(struct container *c, const u8 *data);
size_t pcap_parse_head(struct container *c, const u8 *data, size_t left,
		       struct unit *unit);
size_t pcap_parse(struct container *c, const u8 *data, size_t left,
		  struct unit *unit);
bool pcapng_recognise(const u8 *data);
size_t pcapng_parse(struct container *c, const u8 *data, size_t left,
		    struct unit *unit);

static inline u16 container_u16(const struct container *c, u16 value)
{
	return c->swapped ? __builtin_bswap16(value) : value;
}

static inline u32 container_u32(const struct container *c, u32 value)
{
	return c->swapped ? __builtin_bswap32(value) : value;
}

static inline size_t unit_damaged(struct unit *unit, const char *how)
{
	unit->kind = UNIT_DAMAGED;
	unit->name = how;
	return 0;
}

static inline void unit_record(struct unit *unit, const void *data, u32 len)
{
	unit->kind = UNIT_RECORD;
	unit->data = data;
	unit->len = len;
	unit->interface = 0;
	unit->time = 0;
}

#endif /* FORMAT_CONTAINER_H */
