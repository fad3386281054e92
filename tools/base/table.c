// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/table.h"

#define FIRST_BUCKETS 64U
#define SMALL_ENTRIES BIT(14)
#define SMALL_BYTES BIT(21)

static bool keep_small;

void tables_keep_small(void)
{
	keep_small = true;
}

static void allocate(struct table *table)
{
	while (keep_small && table->evict && table->limit > SMALL_ENTRIES &&
	       table->limit * table->size >= SMALL_BYTES)
		table->limit /= 2;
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
	u32 *link = table_bucket(table, key);

	while (*link) {
		struct table_entry *entry = table_at(table, *link - 1);

		if (table_has_key(entry, key))
			break;
		link = &entry->next;
	}
	return link;
}

static void link_entry(struct table *table, u32 index)
{
	struct table_entry *entry = table_at(table, index);
	u32 *bucket = table_bucket(table, entry->key);

	entry->next = *bucket;
	*bucket = index + 1;
}

/* Few buckets stay in the cache. No entry is blank when this is called. */
static void add_buckets(struct table *table)
{
	u32 count =
		min(max(4 * table->nr_buckets, FIRST_BUCKETS), table->limit);

	free(table->buckets);
	table->buckets = xzalloc(count * sizeof(*table->buckets));
	table->nr_buckets = count;
	for (u32 i = 0; i < table->count; i++)
		link_entry(table, i);
}

const void *table_prefetch(const struct table *table, struct table_key key,
			   u32 step)
{
	const struct table_entry *entry;
	const u32 *bucket;

	if (table->count < TABLE_LARGE)
		return NULL;
	bucket = table_bucket(table, key);
	__builtin_prefetch(bucket);
	if (!step || !*bucket)
		return NULL;
	for (entry = table_at(table, *bucket - 1); --step;
	     entry = table_at(table, entry->next - 1)) {
		if (table_has_key(entry, key))
			return entry;
		if (!entry->next)
			return NULL;
	}
	prefetch_all(entry, table->size);
	return NULL;
}

void table_clear(struct table *table)
{
	for (u32 i = 0; i < table->count; i++) {
		struct table_entry *entry = table_at(table, i);

		*table_bucket(table, entry->key) = 0;
		memset(entry, 0, table->size);
	}
	table->count = 0;
	table->hand = 0;
	table->spare = 0;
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

static struct table_entry *take_unused(struct table *table)
{
	if (table->count == table->nr_buckets / 2 &&
	    table->nr_buckets < table->limit)
		add_buckets(table);
	if (table->count == TABLE_LARGE && !keep_small)
		want_huge_pages(table->entries, table->limit * table->size);
	return table_at(table, table->count++);
}

void *table_add(struct table *table, struct table_key key)
{
	struct table_entry *entry;

	if (!table->entries)
		allocate(table);
	if (table->spare)
		entry = take_spare(table);
	else if (table->count < table->limit)
		entry = take_unused(table);
	else if (table->evict)
		entry = make_room(table);
	else
		return NULL;
	entry->key = key;
	link_entry(table, table_index(table, entry));
	return entry;
}

void *table_sorted(const struct table *table,
		   int (*compare)(const void *a, const void *b))
{
	void **entries =
		xreallocarray(NULL, table->count + 1, sizeof(*entries));

	for (u32 i = 0; i < table->count; i++)
		entries[i] = table_at(table, i);
	qsort(entries, table->count, sizeof(*entries), compare);
	return entries;
}
