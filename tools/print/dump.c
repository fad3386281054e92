// SPDX-License-Identifier: GPL-2.0
/* A packet's bytes, as tcpdump's -x, -X and -A show them. */
#include "base/json.h"
#include "decode/mask.h"
#include "print/detail.h"

#define BYTES_A_LINE 16U
#define HEX_COLUMNS (BYTES_A_LINE / 2 * 5)

static void put_hex(struct text *t, const u8 *bytes, const u8 *hidden, u32 len)
{
	text_hex_bytes(t, bytes, len);
	for (u32 i = 0; hidden && i < len; i++)
		if (hidden[i])
			memset(t->data + t->len - 2 * (len - i), 'x', 2);
}

/* The digits are written, then spread into groups. */
static void put_groups(struct text *t, const u8 *bytes, const u8 *hidden,
		       u32 len)
{
	char *to = text_room(t, 3 * BYTES_A_LINE);
	char digits[2 * BYTES_A_LINE];

	put_hex(t, bytes, hidden, len);
	t->len += (len + 1) / 2;
	memcpy(digits, to, sizeof(digits));
#pragma GCC unroll 8
	for (size_t at = 0; at < sizeof(digits); at += 4) {
		*to++ = ' ';
		to = mempcpy(to, digits + at, 4);
	}
}

/* A line break stays only where @lines says so, and cannot forge a packet's line. */
static void put_ascii(struct text *t, const u8 *bytes, const u8 *hidden,
		      u32 len, bool lines)
{
	char *to = text_room(t, 2 * len);

	for (u32 i = 0; i < len; i++) {
		u8 c = hidden && hidden[i] ? '.' : bytes[i];

		if (unlikely(lines && c == '\n'))
			to = mempcpy(to, "\n\t", 2);
		else
			*to++ = c >= ' ' && c <= '~' ? c : '.';
	}
	t->len = to - t->data;
}

static void put_dump(struct text *t, const u8 *bytes, const u8 *hidden, u32 len,
		     bool ascii)
{
	for (u32 line = 0; line < len; line += BYTES_A_LINE) {
		const u8 *hidden_here = hidden ? hidden + line : NULL;
		u32 count = min(len - line, BYTES_A_LINE);
		size_t end;

		text_str(t, "\t0x");
		text_hex_bytes(t, (u8[]){ line >> 8, line }, 2);
		text_str(t, ": ");
		end = t->len + HEX_COLUMNS + 2;
		put_groups(t, bytes + line, hidden_here, count);
		while (ascii && t->len < end)
			text_char(t, ' ');
		if (ascii)
			put_ascii(t, bytes + line, hidden_here, count, false);
		text_char(t, '\n');
	}
}

void detail_bytes(struct text *t, const struct record *rec,
		  const struct print_config *config)
{
	const u8 *hidden = NULL;
	u8 map[UINT16_MAX];
	struct packet p;

	packet_init(&p, rec);
	if (!config->show_keys && packet_has(&p, PART_MAD)) {
		mask_find_keys(rec, map);
		hidden = map;
	}
	if (config->json) {
		json_begin_string(t, "bytes");
		put_hex(t, p.span.data, hidden, p.view.known);
		json_end_string(t);
	} else if (config->hex || config->hex_and_ascii) {
		put_dump(t, p.span.data, hidden, p.view.known,
			 config->hex_and_ascii);
	} else {
		text_char(t, '\t');
		put_ascii(t, p.span.data, hidden, p.view.known, true);
		text_char(t, '\n');
	}
}
