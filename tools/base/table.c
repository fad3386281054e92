// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/table.h"

#define HUGE_PAGE (2UL << 20)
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
	table->buckets = xzalloc(table->limit * sizeof(*table->buckets));
	table->entries = xzalloc(table->limit * table->size);
}

bool table_evict_any(void *owner, void *entry)
{
	return true;
}

/* Those that lie wholly in it, and have not been touched yet. */
static void want_huge_pages(void *memory, size_t size)
{
	size_t skip = -(uintptr_t)memory % HUGE_PAGE;

	if (size >= skip + HUGE_PAGE)
		madvise((u8 *)memory + skip, (size - skip) & -HUGE_PAGE,
			MADV_HUGEPAGE);
}

void table_free(struct table *table)
{
	free(table->buckets);
	free(table->entries);
}

static u32 *bucket_of(const struct table *table, struct table_key key)
{
	/* Ids often run in sequence, and then their buckets share cache lines. */
	u64 hash = stir2(key.a >> 6, key.b) + key.a % 64;

	return &table->buckets[hash & (table->limit - 1)];
}

static bool has_key(const struct table_entry *entry, struct table_key key)
{
	return entry->key.a == key.a && entry->key.b == key.b;
}

/* The link that leads to the key's entry, or the zero that ends its chain. */
static u32 *link_to(const struct table *table, struct table_key key)
{
	u32 *link = bucket_of(table, key);

	while (*link) {
		struct table_entry *entry = table_at(table, *link - 1);

		if (has_key(entry, key)) {
			entry->recent = true;
			break;
		}
		link = &entry->next;
	}
	return link;
}

const void *table_prefetch(const struct table *table, struct table_key key,
			   u32 step)
{
	const struct table_entry *entry;
	const u32 *bucket;

	if (table->count < TABLE_LARGE)
		return NULL;
	bucket = bucket_of(table, key);
	__builtin_prefetch(bucket);
	if (!step || !*bucket)
		return NULL;
	for (entry = table_at(table, *bucket - 1); --step;
	     entry = table_at(table, entry->next - 1)) {
		if (has_key(entry, key))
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

		*bucket_of(table, entry->key) = 0;
		memset(entry, 0, table->size);
	}
	table->count = 0;
	table->hand = 0;
	table->spare = 0;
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
	if (!table->entries)
		allocate(table);
	if (table->count == TABLE_LARGE && !keep_small)
		want_huge_pages(table->entries, table->limit * table->size);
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
