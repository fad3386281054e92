/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table of bounded size, whose entries never move. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <opasnc/base.h>

#define TABLE_LARGE 8192 /* entries, which are no longer all in the cache */
#define PREFETCH_STEPS 3

struct table_key {
	u64 a;
	u64 b;
};

/* The first member of every entry. */
struct table_entry {
	struct table_key key;
	u32 next;
	bool recent;
};

/**
 * struct table - set the first four members, and leave the rest zero
 * @size: bytes in an entry
 * @limit: the most entries; a power of two. Memory is touched as they come.
 * @evict: offered an entry that has not been used lately, when the table is
 *	full. It may refuse, but not all of them. Without it, none is evicted.
 * @owner: for @evict
 * @count: entries, with the removed ones, which are all zeros
 * @hand: the next to be offered
 * @spare: the first removed entry, as in @buckets
 * @nr_buckets: they grow with @count
 * @buckets: each the index of an entry plus one, as in table_entry.next
 * @entries: in the order of their creation, until one is evicted or removed
 */
struct table {
	size_t size;
	u32 limit;
	bool (*evict)(void *owner, void *entry);
	void *owner;
	u32 count;
	u32 hand;
	u32 spare;
	u32 nr_buckets;
	u32 *buckets;
	u8 *entries;
};

/* For table.evict, where any entry may go. */
bool table_evict_any(void *owner, void *entry);

void table_free(struct table *table);

/* Remove every entry, in a time that goes by how many there are. */
void table_clear(struct table *table);

/*
 * Begin to load what a search will soon read. Each step, from 0, reads what the
 * one before has loaded. Returns the entry if that has reached it.
 */
const void *table_prefetch(const struct table *table, struct table_key key,
			   u32 step);

static inline void prefetch_all(const void *memory, size_t size)
{
	for (size_t at = 0; at < size; at += 64)
		__builtin_prefetch((const u8 *)memory + at);
	__builtin_prefetch((const u8 *)memory + size - 1);
}

/* A zeroed entry for a key that has none; NULL if there is no room. */
void *table_add(struct table *table, struct table_key key);

/* An array of pointers to the entries, as qsort() leaves it, to be freed. */
void *table_sorted(const struct table *table,
		   int (*compare)(const void *a, const void *b));

/* Its memory is the first to be used again. */
void table_remove(struct table *table, void *entry);

/*
 * From now on, large tables that evict hold a few megabytes each, whatever their
 * limit. This is for a program that is left running.
 */
void tables_keep_small(void);

static inline void *table_at(const struct table *table, u32 index)
{
	return table->entries + index * table->size;
}

static inline u32 table_index(const struct table *table, const void *entry)
{
	return (u32)((const u8 *)entry - table->entries) / (u32)table->size;
}

static inline u64 pair(u32 high, u32 low)
{
	return (u64)high << 32 | low;
}

/* Mix @value into @hash. */
static inline u64 stir(u64 hash, u64 value)
{
	unsigned __int128 product = hash ^ value ^ 0x243f6a8885a308d3ULL;

	product *= 0x9e3779b97f4a7c15ULL;
	return (u64)(product >> 64) ^ (u64)product;
}

static inline u64 stir2(u64 first, u64 second)
{
	return stir(stir(0, first), second);
}

static inline u64 stir_bytes(u64 hash, const void *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++)
		hash = stir(hash, ((const u8 *)bytes)[i]);
	return stir(hash, len);
}

static inline u32 *table_bucket(const struct table *table, struct table_key key)
{
	/* Ids often run in sequence, and then their buckets share cache lines. */
	u64 hash = stir2(key.a >> 6, key.b) + key.a % 64;

	return &table->buckets[hash & (table->nr_buckets - 1)];
}

static inline bool table_has_key(const struct table_entry *entry,
				 struct table_key key)
{
	return entry->key.a == key.a && entry->key.b == key.b;
}

static __always_inline void *table_find(const struct table *table,
					struct table_key key)
{
	struct table_entry *entry;

	if (!table->count)
		return NULL;
	for (u32 at = *table_bucket(table, key); at; at = entry->next) {
		entry = table_at(table, at - 1);
		if (likely(table_has_key(entry, key))) {
			entry->recent = true;
			return entry;
		}
	}
	return NULL;
}

/* The entry, which is zeroed if it is new; NULL if there is no room. */
static __always_inline void *table_get(struct table *table,
				       struct table_key key)
{
	return table_find(table, key) ?: table_add(table, key);
}

#endif /* BASE_TABLE_H */
