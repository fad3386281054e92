// SPDX-License-Identifier: GPL-2.0
#include "decode/known.h"
#include "decode/mask.h"
#include "decode/walk.h"

enum byte_kind { UNKNOWN, SHOWN, KEY };

/* Set to @value the @bytes of each field that has this @secrecy. */
struct secret_fill {
	u8 *bytes;
	u8 value;
	enum secrecy secrecy;
};

/* No secret number shares a word with something that is not one. */
static void fill_field(void *arg, struct packet *p, enum field_id id)
{
	const struct field *row = field_row(p, id);
	const struct secret_fill *fill = arg;
	s32 known = p->view.known, start, end;

	if (!row || fields[id].secrecy != fill->secrecy)
		return;
	start = p->at[row->part] + row->offset +
		(row->bits->address & OPASNC_LOAD_OFFSET);
	end = start + (row->size ?: round_up(field_width(row), 32) / 8);
	start = max(start, p->start);
	end = min(end, known);
	if (start < end)
		memset(fill->bytes + start, fill->value, end - start);
}

static void fill_fields(const struct record *rec, bool lax,
			struct secret_fill fill)
{
	struct packet p;

	packet_init(&p, rec);
	p.lax = lax;
	packet_walk(&p, fill.secrecy, fill_field, &fill);
	while (packet_has(&p, PART_MAD) && packet_next_record(&p))
		packet_walk_record(&p, fill.secrecy, fill_field, &fill);
}

/* The checksum of TCP, UDP or ICMP would tell 16 bits about the data. */
static void zero_checksum(struct packet *p, u8 *bytes, s32 size)
{
	s32 at = p->layers.l4;

	if (!(p->layers.present & L4_LAYERS))
		return;
	at += packet_has(p, PART_TCP) ? 16 : packet_has(p, PART_UDP) ? 6 : 2;
	if (at + 2 <= size)
		memset(bytes + at, 0, 2);
}

/* All that lies before the packet is copied, and the packet is left blank. */
static u8 *copy_blank(struct record *copy, const struct record *rec, u32 size)
{
	const struct snc_header *snc = record_snc(rec);
	struct erf_marks *marks = (struct erf_marks *)(copy + 1);
	u32 len = (const u8 *)(snc + 1) - (const u8 *)rec;
	u8 *bytes = mempcpy(copy, rec, len);

	if (record_marks(rec) && !(marks->marks & ERF_MARK_SENDER))
		marks->pid = 0;
	memset(((struct snc_header *)bytes - 1)->reserved, 0,
	       sizeof(snc->reserved));
	copy->erf.rlen = __cpu_to_be16(size);
	return memset(bytes, 0, size - len);
}

void mask_copy(struct record *copy, struct packet *p, u32 size)
{
	u8 *bytes = copy_blank(copy, p->rec, size);
	struct secret_fill fill = { bytes, 0, SECRECY_PRIVATE };
	struct packet masked;

	packet_copy_known(p, p->span.data, bytes, (u8 *)copy + size - bytes);
	packet_init(&masked, copy);
	zero_checksum(&masked, bytes, masked.view.known);
	packet_walk(&masked, SECRECY_PRIVATE, fill_field, &fill);
}

void mask_copy_headers(struct record *copy, struct packet *p, u32 size)
{
	u8 *bytes = copy_blank(copy, p->rec, size);
	u32 len = (u8 *)copy + size - bytes;

	if (packet_has(p, PART_MAD))
		memcpy(bytes, p->span.data, min(len, p->view.known));
	else
		packet_copy_known(p, p->span.data, bytes, len);
}

void mask_find_keys(const struct record *rec, u8 *hidden)
{
	u8 shown[UINT16_MAX];
	struct packet p;
	u32 len, end;

	packet_init(&p, rec);
	len = p.view.known;
	memset(hidden, UNKNOWN, len);
	packet_copy_known(&p, memset(shown, SHOWN, len), hidden, len);
	fill_fields(rec, false,
		    (struct secret_fill){ hidden, SHOWN, SECRECY_PRIVATE });
	fill_fields(rec, true,
		    (struct secret_fill){ hidden, KEY, SECRECY_SECRET });

	/* A stretch of unknown bytes that are all zero has nothing to hide. */
	for (u32 start = 0; start < len; start = end) {
		u8 kind = hidden[start], any = 0;

		for (end = start; end < len && hidden[end] == kind; end++)
			any |= p.span.data[end];
		memset(hidden + start, kind == KEY || (kind == UNKNOWN && any),
		       end - start);
	}
}
