// SPDX-License-Identifier: GPL-2.0
/*
 * The blocks of a pcapng file. libpcap is of no use here: it hides interfaces,
 * comments and statistics, which is where provenance and counts are.
 */
#include <endian.h>

#include "base/alloc.h"
#include "format/container.h"
#include "format/pcap_format.h"

#define BLOCK_MAX (16 << 20)
#define RESOLUTION_BINARY 0x80

struct interface {
	u16 linktype;
	u64 per_second;
	u64 unit_ns; /* 0 if that is no whole number */
	s64 offset;
};

/* An option's value, or a body: what lies between a block's two sizes. */
struct bytes {
	const u8 *data;
	u32 len;
};

/* The first option @code after @skip bytes; empty if there is none. */
static struct bytes find_option(const struct container *c, struct bytes body,
				size_t skip, u16 code)
{
	while (skip + sizeof(struct tag) <= body.len) {
		const struct tag *tag = (const void *)(body.data + skip);
		u32 len = container_u16(c, tag->len);

		skip += sizeof(*tag);
		if (tag->code == PCAPNG_END || len > body.len - skip)
			break;
		if (container_u16(c, tag->code) == code)
			return (struct bytes){ body.data + skip, len };
		skip += (len + 3) & ~3U;
	}
	return (struct bytes){ body.data, 0 };
}

static void set_clock(const struct container *c, struct interface *iface,
		      struct bytes body)
{
	const size_t skip = sizeof(struct pcapng_interface);
	struct bytes option = find_option(c, body, skip, PCAPNG_IF_RESOLUTION);
	u8 resolution = option.len ? *option.data : 6;
	u64 offset = 0;

	iface->per_second = 1;
	for (u8 i = resolution & ~RESOLUTION_BINARY;
	     i && iface->per_second <= UINT64_MAX / 10; i--)
		iface->per_second *= resolution & RESOLUTION_BINARY ? 2 : 10;
	iface->unit_ns = NSEC_PER_SEC % iface->per_second ?
				 0 :
				 NSEC_PER_SEC / iface->per_second;

	option = find_option(c, body, skip, PCAPNG_IF_TIME_OFFSET);
	if (option.len == sizeof(offset))
		memcpy(&offset, option.data, sizeof(offset));
	iface->offset = c->swapped ? __builtin_bswap64(offset) : offset;
}

static bool parse_interface(struct container *c, struct bytes body,
			    struct unit *unit)
{
	const struct pcapng_interface *head = (const void *)body.data;
	struct bytes comment, name;
	struct interface *iface;

	if (body.len < sizeof(*head))
		return false;
	c->interfaces = xreallocarray(c->interfaces, c->nr_interfaces + 1,
				      sizeof(*iface));
	iface = &c->interfaces[c->nr_interfaces];
	iface->linktype = container_u16(c, head->linktype);
	set_clock(c, iface, body);

	comment = find_option(c, body, sizeof(*head), PCAPNG_COMMENT);
	name = find_option(c, body, sizeof(*head), PCAPNG_IF_NAME);
	*unit = (struct unit){
		.kind = UNIT_INTERFACE,
		.data = comment.data,
		.len = comment.len,
		.name = (const char *)name.data,
		.name_len = name.len,
		.interface = c->first_interface + c->nr_interfaces + 1,
	};
	return true;
}

static inline u64 stamp_ns(const struct container *c,
			   const struct interface *iface,
			   const struct pcapng_stamp *stamp)
{
	u64 ticks = (u64)container_u32(c, stamp->time_high) << 32 |
		    container_u32(c, stamp->time_low);
	u64 ns = ticks * iface->unit_ns;

	if (unlikely(!iface->unit_ns))
		ns = (__uint128_t)ticks * NSEC_PER_SEC / iface->per_second;
	return ns + (u64)iface->offset * NSEC_PER_SEC;
}

static bool parse_statistics(struct container *c, struct bytes body,
			     struct unit *unit)
{
	const struct pcapng_stamp *stamp = (const void *)body.data;
	struct bytes comment;
	u32 id;

	if (body.len < sizeof(*stamp))
		return false;
	id = container_u32(c, stamp->interface);
	if (id >= c->nr_interfaces)
		return false;
	comment = find_option(c, body, sizeof(*stamp), PCAPNG_COMMENT);
	*unit = (struct unit){
		.kind = UNIT_COMMENT,
		.data = comment.data,
		.len = comment.len,
		.interface = c->first_interface + id + 1,
		.time = erf_time_from_ns(
			stamp_ns(c, &c->interfaces[id], stamp)),
	};
	return true;
}

static inline bool set_packet(const struct container *c, u32 id,
			      const void *data, u32 len, struct unit *unit)
{
	if (unlikely(id >= c->nr_interfaces))
		return false;
	unit_record(unit, data, len);
	unit->interface = c->first_interface + id + 1;
	if (unlikely(c->interfaces[id].linktype != LINKTYPE_ERF)) {
		unit->kind = UNIT_NOT_ERF;
		unit->interface = c->interfaces[id].linktype;
	}
	return true;
}

/* Wireshark goes by the block's time, and editcap -t shifts only that. */
static inline void set_time(const struct container *c,
			    const struct interface *iface,
			    const struct pcapng_stamp *stamp, struct unit *unit)
{
	const struct erf_header *erf = (const void *)unit->data;
	u64 ns = stamp_ns(c, iface, stamp), own;

	if (unlikely(unit->len < sizeof(*erf)))
		return;
	own = erf_time_to_ns(le64toh(erf->time));
	if (unlikely(max(ns, own) - min(ns, own) > (iface->unit_ns ?: 1)))
		unit->time = erf_time_from_ns(ns);
}

static inline bool parse_packet(const struct container *c, u32 type,
				struct bytes body, struct unit *unit)
{
	const struct pcapng_packet *head = (const void *)body.data;
	u32 id, len;

	if (unlikely(body.len < sizeof(*head)))
		return false;
	id = container_u32(c, head->stamp.interface);
	if (unlikely(type == PCAPNG_OLD_PACKET))
		id = container_u16(c, ((const struct tag *)head)->code);
	len = container_u32(c, head->caplen);
	if (unlikely(len > body.len - sizeof(*head)) ||
	    !set_packet(c, id, head + 1, len, unit))
		return false;
	set_time(c, &c->interfaces[id], &head->stamp, unit);
	return true;
}

static bool parse_simple_packet(const struct container *c, struct bytes body,
				struct unit *unit)
{
	u32 len;

	if (body.len < sizeof(len))
		return false;
	memcpy(&len, body.data, sizeof(len));
	len = min(container_u32(c, len), body.len - (u32)sizeof(len));
	return set_packet(c, 0, body.data + sizeof(len), len, unit);
}

static bool is_by_mergecap(const struct container *c, struct bytes body)
{
	static const char name[] = "Mergecap";
	struct bytes program = find_option(
		c, body, sizeof(struct pcapng_section), PCAPNG_SECTION_PROGRAM);

	return program.len >= strlen(name) &&
	       !memcmp(program.data, name, strlen(name));
}

static bool parse_block(struct container *c, u32 type, struct bytes body,
			struct unit *unit)
{
	if (likely(type == PCAPNG_PACKET || type == PCAPNG_OLD_PACKET))
		return parse_packet(c, type, body, unit);

	unit->kind = UNIT_OTHER;
	switch (type) {
	case PCAPNG_SECTION:
		unit->kind = UNIT_SECTION;
		c->joined = is_by_mergecap(c, body);
		return true;
	case PCAPNG_INTERFACE:
		return parse_interface(c, body, unit);
	case PCAPNG_STATISTICS:
		return parse_statistics(c, body, unit);
	case PCAPNG_SIMPLE_PACKET:
		return parse_simple_packet(c, body, unit);
	case PCAPNG_JOURNAL:
	case PCAPNG_CUSTOM:
	case PCAPNG_CUSTOM_LOCAL:
		unit->kind = UNIT_FRAME;
		return true;
	default:
		return true;
	}
}

size_t pcapng_parse(struct container *c, const u8 *data, size_t left,
		    struct unit *unit)
{
	const struct pcapng_block *block = (const void *)data;
	const struct pcapng_section *section = (const void *)(block + 1);
	struct bytes body = { .data = data + sizeof(*block) };
	u32 size;

	if (unlikely(block->type == PCAPNG_SECTION))
		c->swapped = section->magic != PCAPNG_MAGIC;
	size = container_u32(c, block->size);
	if (unlikely(size < CONTAINER_PEEK || size > BLOCK_MAX || size % 4))
		return unit_damaged(unit, "a block has an impossible length");
	if (unlikely(size > left))
		return size;

	body.len = size - CONTAINER_PEEK;
	if (unlikely(
		    memcmp(body.data + body.len, &block->size, sizeof(size)) ||
		    !parse_block(c, container_u32(c, block->type), body, unit)))
		return unit_damaged(unit, "a block contradicts itself");
	return size;
}

bool pcapng_recognise(const u8 *data)
{
	const struct pcapng_block *block = (const void *)data;
	const struct pcapng_section *section = (const void *)(block + 1);

	return block->type == PCAPNG_SECTION &&
	       (section->magic == PCAPNG_MAGIC ||
		section->magic == __builtin_bswap32(PCAPNG_MAGIC));
}
