/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the fields of a packet, which protocols.def lists. */
#ifndef DECODE_FIELD_H
#define DECODE_FIELD_H

#include "decode/lid.h"
#include "decode/value_names.h"
#include "stream/record.h"

#define FIELD_ROW_(n) FIELD_ROW_##n,
#define FIELD_ROW(n) FIELD_ROW_(n)
#define FIELD(id, ...) FIELD_##id,
#define ALSO(...) FIELD_ROW(__COUNTER__)

enum field_id {
#include "decode/protocols.def"
	NR_FIELDS,
	FIRST_LONG_FIELD = FIELD_DIRECTION, /* after the short words */
};

enum field_format {
	FORMAT_DEC,
	FORMAT_HEX,
	FORMAT_LID,
	FORMAT_STATUS,
	FORMAT_IPV4,
	/* The rest are strings of bytes, not numbers. */
	FORMAT_GID,
	FORMAT_TEXT,
	FORMAT_BYTES,
};

enum secrecy {
	SECRECY_NONE,
	SECRECY_PRIVATE, /* a key or a program's data: --mask zeroes it */
	SECRECY_SECRET, /* a management key: it is not even printed */
};

/**
 * struct field - one row of the table
 * @name: NULL if the row is one more position of the field above, whose @format,
 *	@secrecy and @names then hold for it
 * @name_len: its length
 * @part: what it lies in
 * @format: how it is written
 * @secrecy: who may see it
 * @bits: a number's bits, the upper ones first
 * @offset: where a string of bytes begins in @part
 * @size: its length
 * @when: what else must be so
 * @names: names of its values
 */
struct field {
	const char *name;
	u32 name_len;
	enum part_id part;
	enum field_format format;
	enum secrecy secrecy;
	struct bit_range bits[2];
	u16 offset;
	u16 size;
	struct condition when[2];
	const struct value_names *names;
};

extern const struct field fields[NR_FIELDS + 1];

/* A field's next row, or NULL. */
static inline const struct field *field_next_row(const struct field *row)
{
	return row[1].name ? NULL : row + 1;
}

static inline u32 field_width(const struct field *row)
{
	return row->bits[0].width + row->bits[1].width + 8 * row->size;
}

/* The bits in the widest of a field's rows. */
u32 field_widest(enum field_id id);

enum part_state { PART_IS_UNSOUGHT, PART_IS_ABSENT, PART_IS_PRESENT };

/**
 * struct packet - a record being decoded. It points into itself: do not copy it.
 * @rec: the record
 * @span: its bytes
 * @view: the same, as the module sees a packet
 * @layers: where its headers lie
 * @start: where the record in hand may be read from
 * @end: where what can be read ends: before the ICRC, or at the snap length
 * @index: how many times packet_next_record() has moved on
 * @lax: take soft tests for passed
 * @libraries: which of PSM2 and OPX's releases may have sent it, if that was learnt
 * @explained: its line has said what its tag and length mean
 * @state: each part's enum part_state
 * @at: where those that are present begin
 */
struct packet {
	const struct record *rec;
	struct opasnc_span span;
	struct opasnc_packet view;
	struct opasnc_layers layers;
	s32 start;
	s32 end;
	u32 index;
	bool lax;
	u8 libraries;
	bool explained;
	u8 state[NR_PARTS];
	s32 at[NR_PARTS];
};

void packet_init(struct packet *p, const struct record *rec);
bool packet_seek(struct packet *p, enum part_id part);

/* A condition that names no part. */
bool packet_passes(struct packet *p, const struct condition *test);

/* Say that @part begins at @offset. Returns true. */
static __always_inline bool packet_found(struct packet *p, enum part_id part,
					 s32 offset)
{
	p->at[part] = offset;
	p->state[part] = PART_IS_PRESENT;
	return true;
}

static inline bool packet_seek_layer(struct packet *p, enum part_id part)
{
	p->state[part] = PART_IS_ABSENT;
	return p->layers.present & BIT(part) &&
	       packet_found(p, part, opasnc_layer_offset(&p->layers, part));
}

static __always_inline bool packet_has(struct packet *p, enum part_id part)
{
	if (__builtin_constant_p(part) && part < PART_SNC &&
	    !(p->layers.present & BIT(part)))
		return false;
	if (p->state[part] == PART_IS_UNSOUGHT)
		return packet_seek(p, part);
	return p->state[part] == PART_IS_PRESENT;
}

/* Can these bytes be read, for the record in hand? */
static __always_inline bool packet_holds(const struct packet *p, s32 offset,
					 u32 size)
{
	return offset >= p->start && offset + (s32)size <= p->end;
}

/* The big-endian word at @offset in the packet, which must be there. */
static __always_inline u32 packet_be32(const struct packet *p, s32 offset)
{
	__be32 raw;

	memcpy(&raw, p->span.data + offset, sizeof(raw));
	return __be32_to_cpu(raw);
}

/* The same; false if it cannot be read. */
static __always_inline bool packet_word(const struct packet *p, s32 offset,
					u32 *word)
{
	if (!packet_holds(p, offset, sizeof(*word)))
		return false;
	*word = packet_be32(p, offset);
	return true;
}

/* Bytes after the Omni-Path headers on the wire, less padding and ICRC. */
u32 packet_payload_len(struct packet *p);

/*
 * Fields are at first those of an SA table's first record, or of an Aggregate's
 * first part. Move them on to the next; false if there is none.
 */
bool packet_next_record(struct packet *p);

/* Where an SA packet's records end, and its padding begins. */
s32 packet_records_end(struct packet *p);

/**
 * struct field_reading - small enough to be returned in registers
 * @value: a number's; 0 unless it is @whole
 * @row: the index of the row that fits the packet, or NR_FIELDS
 * @whole: there is one, and its bits were not cut off
 */
struct field_reading {
	u64 value;
	u32 row;
	bool whole;
};

struct field_reading field_read(struct packet *p, enum field_id id);

/* The row of a field that fits the packet, even if its bytes were cut off. */
static inline const struct field *field_row(struct packet *p, enum field_id id)
{
	u32 row = field_read(p, id).row;

	return row < NR_FIELDS ? &fields[row] : NULL;
}

/* False or NULL if the packet lacks the field, or it was cut off. */
const u8 *field_bytes(struct packet *p, enum field_id id, u32 *size);

static inline bool field_get(struct packet *p, enum field_id id, u64 *value)
{
	struct field_reading reading = field_read(p, id);

	if (reading.whole)
		*value = reading.value;
	return reading.whole;
}

/* The same, with 0 for a field that is not there. */
static inline u64 field_value(struct packet *p, enum field_id id)
{
	return field_read(p, id).value;
}

/* What @value is called in this packet's field, or NULL. */
const char *field_value_name(struct packet *p, enum field_id id, u64 value);

/* Add a field's name for its value, or else the value; false if it is absent. */
bool text_field(struct text *t, struct packet *p, enum field_id id);

static inline void text_formatted(struct text *t, enum field_format format,
				  u64 value)
{
	if (format == FORMAT_DEC)
		text_dec(t, value);
	else if (format == FORMAT_LID)
		text_lid(t, value);
	else if (format == FORMAT_IPV4)
		text_ipv4(t, value);
	else
		text_hex(t, value);
}

/* Add a number as @id's are written. */
static inline void text_number(struct text *t, enum field_id id, u64 value)
{
	text_formatted(t, fields[id].format, value);
}

#endif /* DECODE_FIELD_H */
