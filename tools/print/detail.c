// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "decode/query.h"
#include "decode/summary.h"
#include "decode/walk.h"
#include "print/detail.h"
#include "track/learnt_field.h"

#define INDENT "    "

struct detail {
	struct text *t;
	const struct print_config *config;
};

static bool is_hidden(const struct detail *d, enum field_id id)
{
	return fields[id].secrecy == SECRECY_SECRET && !d->config->show_keys;
}

static bool is_there(struct packet *p, enum field_id id)
{
	u64 value;

	return fields[id].format < FORMAT_GID ? field_get(p, id, &value) :
						!!field_bytes(p, id, NULL);
}

static __always_inline void put_name(struct text *t, bool json,
				     const char *name, size_t len)
{
	char *to;

	if (json) {
		json_later_key(t, name, len);
		return;
	}
	to = text_room(t, len + sizeof(INDENT));
	t->len += len + sizeof(INDENT);
	*(char *)mempcpy(mempcpy(to, INDENT, strlen(INDENT)), name, len) = ' ';
}

static void put_meaning(const struct detail *d, const char *name,
			const char *meaning)
{
	if (!meaning)
		return;
	put_name(d->t, d->config->json, name, strlen(name));
	if (d->config->json) {
		json_quote(d->t, meaning, SIZE_MAX);
	} else {
		text_str(d->t, meaning);
		text_char(d->t, '\n');
	}
}

static inline void put_number(struct text *t, struct packet *p,
			      enum field_id id, u64 value)
{
	const char *name;

	text_number(t, id, value);
	name = fields[id].names ? field_value_name(p, id, value) : NULL;
	if (name) {
		text_str(t, " (");
		text_str(t, name);
		text_char(t, ')');
	}
	text_char(t, '\n');
}

void detail_line(struct text *t, struct packet *p, enum field_id id)
{
	text_printf(t, "%s ", fields[id].name);
	put_number(t, p, id, field_value(p, id));
}

/* Many readers of JSON would round a number of 64 bits. */
static void put_json_number(struct text *t, enum field_id id, u64 value)
{
	if (field_width(&fields[id]) <= 32 &&
	    fields[id].format != FORMAT_IPV4) {
		text_dec(t, value);
		return;
	}
	text_char(t, '"');
	text_number(t, id, value);
	text_char(t, '"');
}

static void put_string(const struct detail *d, struct packet *p,
		       enum field_id id)
{
	bool json = d->config->json;
	const u8 *bytes;
	u32 size;

	bytes = field_bytes(p, id, &size);
	if (!bytes)
		return;
	put_name(d->t, json, fields[id].name, fields[id].name_len);
	if (json && fields[id].format == FORMAT_TEXT) {
		json_quote(d->t, bytes, size);
		return;
	}
	text_str(d->t, json ? "\"" : "");
	text_field(d->t, p, id);
	text_char(d->t, json ? '"' : '\n');
}

static void put_field(void *arg, struct packet *p, enum field_id id)
{
	const struct detail *d = arg;
	u64 value;

	if (is_hidden(d, id)) {
		put_meaning(d, fields[id].name,
			    is_there(p, id) ? "masked" : NULL);
	} else if (fields[id].format >= FORMAT_GID) {
		put_string(d, p, id);
	} else if (!field_get(p, id, &value)) {
		return;
	} else if (d->config->json) {
		put_name(d->t, true, fields[id].name, fields[id].name_len);
		put_json_number(d->t, id, value);
	} else {
		put_name(d->t, false, fields[id].name, fields[id].name_len);
		put_number(d->t, p, id, value);
	}
}

static void begin_json_record(struct text *t, u32 index)
{
	if (index == 1)
		json_begin_array(t, "more");
	else
		json_end_object(t);
	json_begin_object(t, NULL);
	json_number(t, "index", index);
}

static void put_further_records(struct detail *d, struct packet *p)
{
	struct text *t = d->t;

	while (packet_next_record(p)) {
		if (d->config->json)
			begin_json_record(t, p->index);
		else
			text_str(t, "  next record:\n");
		packet_walk_record(p, SECRECY_NONE, put_field, d);
	}
	if (d->config->json && p->index) {
		json_end_object(t);
		json_end_array(t);
	}
}

void detail_fields(struct text *t, const struct record *rec,
		   const struct print_config *config)
{
	struct detail d = { t, config };
	struct packet p;

	packet_init(&p, rec);
	packet_walk(&p, SECRECY_NONE, put_field, &d);
	if (packet_has(&p, PART_SA)) {
		put_meaning(&d, "sa-input", query_input(&p));
		put_meaning(&d, "sa-result", query_result(&p));
		put_meaning(&d, "fabric-op", query_operation(&p));
	}
	put_further_records(&d, &p);
}

static void put_learnt_number(struct text *t, const struct field *field,
			      u64 value, bool json)
{
	bool quoted = json &&
		      (field_width(field) > 32 || field->format == FORMAT_IPV4);
	const char *name = field->names ? name_of(field->names, value) : NULL;

	text_str(t, quoted ? "\"" : "");
	text_formatted(t, json && !quoted ? FORMAT_DEC : field->format, value);
	text_str(t, quoted ? "\"" : "");
	if (name && !json)
		text_printf(t, " (%s)", name);
}

static void put_learnt(struct text *t, const struct field *field,
		       const struct learnt_value *value, bool json)
{
	put_name(t, json, field->name, strlen(field->name));
	if (field->format != FORMAT_TEXT) {
		put_learnt_number(t, field, value->number, json);
	} else if (json) {
		json_quote(t, value->text, SIZE_MAX);
	} else {
		text_char(t, '"');
		text_escaped(t, value->text, SIZE_MAX);
		text_char(t, '"');
	}
	text_str(t, json ? "" : "\n");
}

void detail_learnt(struct text *t, struct packet_info *pi,
		   const struct print_config *config)
{
	const struct learnt_field *learnt;

	for (size_t i = 0; learnt_fields[i]; i++) {
		for (learnt = learnt_fields[i]; learnt->field.name; learnt++) {
			struct learnt_value value = {};

			if (learnt->heads && !learnt->get(pi, &value))
				break;
			if (!learnt->unprinted &&
			    !(config->mask && learnt->field.secrecy) &&
			    learnt->get(pi, &value))
				put_learnt(t, &learnt->field, &value,
					   config->json);
		}
	}
}
