// SPDX-License-Identifier: GPL-2.0
/* --list-fields: a line for each name that a filter knows. */
#include "base/spelling.h"
#include "decode/aliases.h"
#include "print/list.h"
#include "print/print.h"
#include "track/learnt_field.h"

#define NAME_COLUMN "%-36s "

static void put_bits(struct text *t, const struct field *row,
		     struct bit_range bits)
{
	u32 offset = bits.address & OPASNC_LOAD_OFFSET;
	u32 low = bits.shift;

	if (bits.address == OPASNC_META_WORD_HIGH)
		low += 32;
	else if (bits.address & IN_PART)
		text_printf(t, "+%u%s", offset,
			    bits.address & OPASNC_LOAD_LE ? "le" : "");
	else if (!(bits.address & OPASNC_LOAD_META))
		text_printf(t, "<%s+%u>",
			    parts[bits.address >> OPASNC_LOAD_LAYER_SHIFT].name,
			    offset);
	else if (row->part == PART_SNC)
		return;
	else if (row->part == PART_9B)
		text_str(t, "<pbc/rhf>");
	text_printf(t, "[%u:%u]", low + bits.width - 1, low);
}

/* A part with no name of its own is told by the nearest that has one. */
static void put_part(struct text *t, enum part_id part)
{
	const struct position *position = parts[part].positions;

	if (parts[part].name) {
		text_str(t, parts[part].name);
		return;
	}
	put_part(t, position->parent);
	if (position->offset)
		text_printf(t, "+%u", position->offset);
}

/* As in bth+4[23:0]: a part, a word's offset in it, and that word's bits. */
static void put_position(struct text *t, const struct field *row)
{
	put_part(t, row->part);
	if (row->size)
		text_printf(t, "+%u", row->offset);
	for (size_t i = 0; i < ARRAY_SIZE(row->bits) && row->bits[i].width; i++)
		put_bits(t, row, row->bits[i]);
}

static void put_type(struct text *t, const struct field *field, u32 width)
{
	static const char *const formats[] = {
		[FORMAT_IPV4] = "ipv4",
		[FORMAT_GID] = "gid",
		[FORMAT_TEXT] = "text",
		[FORMAT_BYTES] = "bytes",
	};

	if (formats[field->format])
		text_printf(t, "%-6s ", formats[field->format]);
	else
		text_printf(t, "u%-5u ", width);
}

static void put_value_names(struct text *t, const struct field *field)
{
	for (const struct value_names *n = field->names; n; n = n->next) {
		for (u32 i = 0; i < n->count; i++) {
			text_char(t, ' ');
			text_as_word(t, n->list[i].text);
			text_printf(t,
				    field->format == FORMAT_DEC ? "=%u" :
								  "=0x%x",
				    n->list[i].value);
		}
	}
	text_char(t, '\n');
}

void list_field(struct text *t, enum field_id id)
{
	const struct field *field = &fields[id];

	/* Alone, that name could be tcpdump's too, which counts bytes. */
	text_printf(t, NAME_COLUMN,
		    id == FIELD_9B_LENGTH ? "opa.length" : field->name);
	put_type(t, field, field_widest(id));
	for (const struct field *row = field; row; row = field_next_row(row)) {
		text_str(t, row == field ? "" : "|");
		put_position(t, row);
	}
	put_value_names(t, field);
}

static void list_learnt(struct text *t, const struct field *field)
{
	text_printf(t, NAME_COLUMN, field->name);
	put_type(t, field, field_width(field));
	text_str(t, "learnt");
	put_value_names(t, field);
}

static void list_alias(struct text *t, const struct alias *alias)
{
	text_printf(t, NAME_COLUMN, alias->name);
	if (alias->expression) {
		text_printf(t, "word   %s\n", alias->expression);
		return;
	}
	text_printf(t, "alias  %s", fields[alias->fields[0]].name);
	if (alias->fields[1] != alias->fields[0])
		text_printf(t, " or %s", fields[alias->fields[1]].name);
	text_char(t, '\n');
}

int list_print(struct text *t)
{
	bool failed = text_print(t) < 0;

	text_free(t);
	return failed;
}

static bool is_alias(const char *name)
{
	for (const struct alias *alias = aliases; alias->name; alias++)
		if (!strcmp(alias->name, name))
			return true;
	return false;
}

int decode_list_fields(void)
{
	const struct learnt_field *learnt;
	struct text t = {};

	for (const struct alias *alias = aliases; alias->name; alias++)
		list_alias(&t, alias);
	/* The two layouts of PortInfo go by one name. */
	for (enum part_id part = 0; part < NR_PARTS; part++)
		if (parts[part].name && part != PART_PORTINFO_IB &&
		    !is_alias(parts[part].name))
			text_printf(&t, NAME_COLUMN "part\n", parts[part].name);
	for (enum field_id id = 0; id < NR_FIELDS; id++)
		if (fields[id].name)
			list_field(&t, id);
	for (size_t i = 0; learnt_fields[i]; i++)
		for (learnt = learnt_fields[i]; learnt->field.name; learnt++)
			list_learnt(&t, &learnt->field);
	return list_print(&t);
}
