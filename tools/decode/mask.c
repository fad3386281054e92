// SPDX-License-Identifier: GPL-2.0
/* Hiding keys and the data of applications. */
#include "decode/decode.h"
#include "decode/walk.h"

struct cover {
	u8 *bytes;
	u8 fill;
	bool changed;
};

static void cover_bytes(struct cover *cover, const struct packet *p, s32 from,
			s32 to)
{
	s32 known = p->view.known;

	from = max(from, p->start);
	to = min(to, known);
	if (from >= to)
		return;
	for (s32 i = from; i < to && !cover->changed; i++)
		cover->changed = cover->bytes[i] != cover->fill;
	memset(cover->bytes + from, cover->fill, to - from);
}

/* No secret number shares a word with something that is not one. */
static void cover_field(void *arg, struct packet *p, enum field_id id)
{
	struct cover *cover = arg;
	const struct field *row = field_row(p, id);
	s32 at;

	if (!row)
		return;
	at = p->at[row->part] + row->offset +
	     (row->bits->address & OPASNC_LOAD_OFFSET);
	cover_bytes(cover, p, at,
		    at + (row->size ?: round_up(field_width(row), 32) / 8));
}

bool packet_fill_secrets(const struct record *rec, enum secrecy least,
			 u8 *bytes, u8 fill)
{
	struct cover cover = { bytes, fill };
	struct packet p;

	packet_init(&p, rec);
	p.lax = true;
	packet_walk(&p, FIRST_LONG_FIELD, least, cover_field, &cover);
	while (packet_has(&p, PART_MAD) && packet_next_record(&p))
		packet_walk(&p, FIRST_RECORD_FIELD, least, cover_field, &cover);
	return cover.changed;
}

/* Any message can begin as IPoIB does, so what follows must look right too. */
static u32 headers_len(struct packet *p)
{
	if (packet_has(p, PART_IPOIB) && !packet_has(p, PART_IP) &&
	    !packet_has(p, PART_IPV6) &&
	    !field_value_name(p, FIELD_ARP_OPCODE,
			      field_value(p, FIELD_ARP_OPCODE)))
		return p->layers.payload;
	return opasnc_headers_len(&p->view, &p->layers);
}

void decode_mask(struct record *rec)
{
	struct cover cover = {};
	struct packet p;
	s32 end;

	packet_init(&p, rec);
	cover.bytes = (u8 *)p.span.data;
	end = p.view.len - packet_has(&p, PART_16B); /* less its tail */
	cover_bytes(&cover, &p, headers_len(&p), end - OPA_ICRC_LEN);
	/* The ICRC of what was there would tell 32 bits about it. */
	if (packet_fill_secrets(rec, SECRECY_PRIVATE, cover.bytes, 0) ||
	    cover.changed)
		cover_bytes(&cover, &p, end - OPA_ICRC_LEN, end);
}
