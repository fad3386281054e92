// SPDX-License-Identifier: GPL-2.0
/* A packet's fields, as bytes and in words. */
#include "decode/field.h"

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
	/* Nearly all fields that are read lie in these, or test them. */
	packet_seek_layer(p, PART_9B);
	packet_seek_layer(p, PART_BTH);
	packet_seek_layer(p, PART_KDETH);
	packet_seek_layer(p, PART_PAYLOAD);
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
		if (!n->when.bits.width || packet_passes(p, &n->when))
			name = name_of(n, value);
	return name;
}

static noinline bool text_string_field(struct text *t, struct packet *p,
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
