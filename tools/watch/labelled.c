// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "watch/labelled.h"

void labelled_init(struct labelled_set *set, u32 limit, size_t nr_values)
{
	set->table.size = sizeof(struct labelled) + nr_values * sizeof(u64);
	set->table.limit = limit;
}

void labelled_free(struct labelled_set *set)
{
	for (const struct labelled *s = NULL; (s = labelled_next(set, s));)
		free(s->labels);
	table_free(&set->table);
}

void text_label(struct text *labels, const char *name, const char *value)
{
	struct text safe = {};

	text_escaped(&safe, value, SIZE_MAX);
	text_printf(labels, ",%s=\"", name);
	for (const char *c = text_cstr(&safe); *c; c++) {
		if (*c == '"' || *c == '\\')
			text_char(labels, '\\');
		text_char(labels, *c);
	}
	text_char(labels, '"');
	text_free(&safe);
}

static struct table_key key_of(const char *labels)
{
	struct table_key key = { 0, 1 };

	for (; *labels; labels++) {
		key.a = stir(key.a, (u8)*labels);
		key.b += key.a;
	}
	return key;
}

u64 *labelled_get(struct labelled_set *set, struct text *labels, u64 expires)
{
	const char *text = text_cstr(labels);
	const struct table_key key = key_of(text);
	struct labelled *series = table_find(&set->table, key);

	labels->len = 0;
	if (!series) {
		if (expires && set->nr_expiring == set->table.limit / 2)
			return NULL;
		series = table_get(&set->table, key);
		if (!series)
			return NULL;
		series->labels = xstrdup(text);
		series->expires = expires;
		set->nr_expiring += !!expires;
	}
	if (series->expires && expires) {
		series->expires = expires;
		set->next_expiry = min(set->next_expiry, expires);
	}
	return series->values;
}

void labelled_expire(struct labelled_set *set, u64 now)
{
	if (now < set->next_expiry)
		return;
	set->next_expiry = UINT64_MAX;
	for (u32 i = 0; i < set->table.count; i++) {
		struct labelled *series = table_at(&set->table, i);

		if (series->expires > now) {
			set->next_expiry =
				min(set->next_expiry, series->expires);
		} else if (series->expires) {
			free(series->labels);
			table_remove(&set->table, series);
			set->nr_expiring--;
		}
	}
}

const struct labelled *labelled_next(const struct labelled_set *set,
				     const struct labelled *after)
{
	const struct table *table = &set->table;

	for (u32 i = after ? table_index(table, after) + 1 : 0;
	     i < table->count; i++) {
		const struct labelled *series = table_at(table, i);

		if (series->labels)
			return series;
	}
	return NULL;
}
