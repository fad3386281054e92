// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/table.h"

static void allocate(struct table *table)
{
	table->buckets = xzalloc(table->limit * sizeof(*table->buckets));
	table->entries = xzalloc(table->limit * table->size);
}

bool table_evict_any(void *owner, void *entry)
{
	return true;
}

void table_free(struct table *table)
{
	free(table->buckets);
	free(table->entries);
}

/* The link that leads to the key's entry, or the zero that ends its chain. */
static u32 *link_to(const struct table *table, struct table_key key)
{
	/* Ids often run in sequence, and then their buckets share cache lines. */
	u64 hash = stir2(key.a >> 6, key.b) + key.a % 64;
	u32 *link = &table->buckets[hash & (table->limit - 1)];

	while (*link) {
		struct table_entry *entry = table_at(table, *link - 1);

		if (entry->key.a == key.a && entry->key.b == key.b) {
			entry->recent = true;
			break;
		}
		link = &entry->next;
	}
	return link;
}

void *table_find(const struct table *table, struct table_key key)
{
	u32 at = table->count ? *link_to(table, key) : 0;

	return at ? table_at(table, at - 1) : NULL;
}

static void *unlink_entry(struct table *table, struct table_entry *entry)
{
	*link_to(table, entry->key) = entry->next;
	return memset(entry, 0, table->size);
}

void table_remove(struct table *table, void *entry)
{
	struct table_entry *blank = unlink_entry(table, entry);

	blank->next = table->spare;
	table->spare = table_index(table, blank) + 1;
}

static struct table_entry *take_spare(struct table *table)
{
	struct table_entry *entry = table_at(table, table->spare - 1);

	table->spare = entry->next;
	entry->next = 0;
	return entry;
}

static struct table_entry *make_room(struct table *table)
{
	struct table_entry *entry;

	for (;; entry->recent = false) {
		entry = table_at(table, table->hand++ & (table->limit - 1));
		if (!entry->recent && table->evict(table->owner, entry))
			break;
	}
	return unlink_entry(table, entry);
}

void *table_get(struct table *table, struct table_key key)
{
	struct table_entry *entry = table_find(table, key);

	if (entry)
		return entry;
	if (!table->count)
		allocate(table);
	if (table->spare)
		entry = take_spare(table);
	else if (table->count < table->limit)
		entry = table_at(table, table->count++);
	else if (table->evict)
		entry = make_room(table);
	else
		return NULL;

	*link_to(table, key) = table_index(table, entry) + 1;
	entry->key = key;
	return entry;
}
