// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "watch/labelled.h"

void labelled_init(struct labelled_set *set, const char *const *names,
		   u32 limit, size_t nr_values)
{
	set->names = names;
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

static struct table_key key_of(const struct labelled_set *set,
			       const char *const *texts)
{
	struct table_key key = { 0, 1 };

	for (size_t i = 0; set->names[i]; i++) {
		key.a = stir_bytes(key.a, texts[i], strlen(texts[i]));
		key.b += key.a;
	}
	return key;
}

static char *labels_of(const struct labelled_set *set, const char *const *texts)
{
	struct text t = {};
	char *labels;

	for (size_t i = 0; set->names[i]; i++)
		text_label(&t, set->names[i], texts[i]);
	labels = xstrdup(text_cstr(&t));
	text_free(&t);
	return labels;
}

u64 *labelled_get(struct labelled_set *set, const char *const *texts,
		  u64 expires)
{
	const struct table_key key = key_of(set, texts);
	struct labelled *series = table_find(&set->table, key);

	if (!series) {
		if (expires && set->nr_expiring == set->table.limit / 2)
			return NULL;
		series = table_add(&set->table, key);
		if (!series)
			return NULL;
		series->labels = labels_of(set, texts);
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
