// SPDX-License-Identifier: GPL-2.0
/* Finding a packet's parts, and reading its fields. */
#include "decode/field.h"
#include "decode/lid.h"

u32 field_widest(enum field_id id)
{
	u32 width = 0;

	for (const struct field *row = &fields[id]; row;
	     row = field_next_row(row))
		width = max(width, field_width(row));
	return width;
}

void packet_init(struct packet *p, const struct record *rec)
{
	p->rec = rec;
	record_packet(rec, &p->span, &p->view);
	opasnc_locate(&p->view, LAYER(IPOIB), &p->layers);
	p->start = 0;
	p->end = min((s32)p->view.known, (s32)p->view.len - OPA_ICRC_LEN);
	p->index = 0;
	p->lax = false;
	p->libraries = 0;
	p->explained = false;
	memset(p->state, PART_IS_UNSOUGHT, sizeof(p->state));
	packet_found(p, PART_SNC, 0);
}

static noinline u32 load_from_layer(const struct packet *p, u32 address)
{
	return opasnc_load(&p->view, &p->layers, address);
}

static __always_inline u32 load_outside(const struct packet *p, u32 address)
{
	if (!(address & OPASNC_LOAD_META))
		return load_from_layer(p, address);
	if (address == LOAD_PORT)
		return record_snc(p->rec)->port;
	return opasnc_load(&p->view, &p->layers, address);
}

/* @base is where the part begins. */
static __always_inline bool read_bits(const struct packet *p, s32 base,
				      const struct bit_range *bits, u32 *value)
{
	u32 word;

	if (!(bits->address & IN_PART))
		word = load_outside(p, bits->address);
	else if (!packet_word(p, base + (bits->address & OPASNC_LOAD_OFFSET),
			      &word))
		return false;
	else if (bits->address & OPASNC_LOAD_LE)
		word = __builtin_bswap32(word);
	*value = word >> bits->shift & (BIT_ULL(bits->width) - 1);
	return true;
}

static noinline bool passes(const struct packet *p, s32 base,
			    const struct condition *test)
{
	u32 value = 0;

	if (test->soft && p->lax)
		return true;
	read_bits(p, base, &test->bits, &value);
	return (value >= test->low && value <= test->high) != test->negated;
}

static __always_inline bool all_pass(const struct packet *p, s32 base,
				     const struct condition *tests,
				     size_t count)
{
	for (; count && tests->bits.width; count--, tests++)
		if (!passes(p, base, tests))
			return false;
	return true;
}

bool packet_seek(struct packet *p, enum part_id part)
{
	const struct position *position = parts[part].positions;

	if (!position && p->layers.present & BIT(part))
		return packet_found(p, part,
				    opasnc_layer_offset(&p->layers, part));
	for (; position && position->tests[0].bits.width; position++)
		if (packet_has(p, position->parent) && !position->ahead &&
		    all_pass(p, p->at[position->parent], position->tests,
			     ARRAY_SIZE(position->tests)))
			return packet_found(p, part,
					    p->at[position->parent] +
						    position->offset);
	p->state[part] = PART_IS_ABSENT;
	return false;
}

static __always_inline const struct field *find_row(struct packet *p,
						    enum field_id id)
{
	for (const struct field *row = &fields[id]; row;
	     row = field_next_row(row))
		if (packet_has(p, row->part) &&
		    all_pass(p, p->at[row->part], row->when,
			     ARRAY_SIZE(row->when)))
			return row;
	return NULL;
}

const struct field *field_row(struct packet *p, enum field_id id)
{
	return find_row(p, id);
}

bool field_get(struct packet *p, enum field_id id, u64 *value)
{
	const struct field *row = find_row(p, id);
	u32 upper, lower = 0;

	if (!row || !read_bits(p, p->at[row->part], &row->bits[0], &upper))
		return false;
	if (row->bits[1].width &&
	    !read_bits(p, p->at[row->part], &row->bits[1], &lower))
		return false;
	*value = (u64)upper << row->bits[1].width | lower;
	return true;
}

const u8 *field_bytes(struct packet *p, enum field_id id, u32 *size)
{
	const struct field *row = field_row(p, id);

	if (!row || !packet_holds(p, p->at[row->part] + row->offset, row->size))
		return NULL;
	if (size)
		*size = row->size;
	return p->span.data + p->at[row->part] + row->offset;
}

u32 packet_payload_len(struct packet *p)
{
	u32 rest = p->layers.payload + OPA_ICRC_LEN;
	u32 word;

	if (likely(packet_has(p, PART_9B) && packet_has(p, PART_BTH)))
		rest += packet_word(p, p->layers.bth, &word) ? word >> 20 & 3 :
							       0;
	else
		rest += packet_has(p, PART_FM) ?
				3 :
				field_value(p, FIELD_BTH_PADCNT);
	if (packet_has(p, PART_16B))
		rest++; /* the tail byte */
	return p->view.len > rest ? p->view.len - rest : 0;
}

const char *field_value_name(struct packet *p, enum field_id id, u64 value)
{
	const char *name = NULL;

	if (fields[id].format == FORMAT_STATUS)
		return mad_status_name(field_value(p, FIELD_MAD_CLASS), value);
	for (const struct value_names *n = fields[id].names; n && !name;
	     n = n->next)
		if (all_pass(p, 0, &n->when, 1))
			name = name_of(n, value);
	return name;
}

void text_formatted(struct text *t, enum field_format format, u64 value)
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

static bool text_string_field(struct text *t, struct packet *p,
			      enum field_id id)
{
	u32 size;
	const u8 *bytes = field_bytes(p, id, &size);

	if (!bytes)
		return false;
	if (fields[id].format == FORMAT_GID) {
		text_gid(t, bytes);
	} else if (fields[id].format == FORMAT_BYTES) {
		text_hex_bytes(t, bytes, size);
	} else {
		text_char(t, '"');
		text_escaped(t, bytes, size);
		text_char(t, '"');
	}
	return true;
}

bool text_field(struct text *t, struct packet *p, enum field_id id)
{
	const char *name;
	u64 value;

	if (fields[id].format >= FORMAT_GID)
		return text_string_field(t, p, id);
	if (!field_get(p, id, &value))
		return false;
	name = fields[id].names ? field_value_name(p, id, value) : NULL;
	if (name)
		text_str(t, name);
	else
		text_number(t, id, value);
	return true;
}
