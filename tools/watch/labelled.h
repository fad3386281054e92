/* SPDX-License-Identifier: GPL-2.0 */
/* Counters by their labels. They are bounded in number, and idle ones expire. */
#ifndef WATCH_LABELLED_H
#define WATCH_LABELLED_H

#include "base/table.h"
#include "base/text.h"

/**
 * struct labelled - the counters that have one set of labels
 * @entry: by a hash of those
 * @labels: as they are written, each after a comma; NULL if it has expired
 * @expires: when, or 0 for never
 * @values: the counters
 */
struct labelled {
	struct table_entry entry;
	char *labels;
	u64 expires;
	u64 values[];
};

/**
 * struct labelled_set - those with the same label names
 * @names: those names, up to a NULL
 * @table: of struct labelled
 * @nr_expiring: how many of them expire
 * @next_expiry: none does before this
 */
struct labelled_set {
	const char *const *names;
	struct table table;
	u32 nr_expiring;
	u64 next_expiry;
};

/* Half of @limit, a power of two, is for those that expire. */
void labelled_init(struct labelled_set *set, const char *const *names,
		   u32 limit, size_t nr_values);
void labelled_free(struct labelled_set *set);

/* Add a label. Whatever its value holds, it stays one line of ASCII. */
void text_label(struct text *labels, const char *name, const char *value);

/* The counters whose labels have these @texts, kept until @expires; or NULL. */
u64 *labelled_get(struct labelled_set *set, const char *const *texts,
		  u64 expires);
void labelled_expire(struct labelled_set *set, u64 now);

/* The first if @after is NULL, else the next; then NULL. */
const struct labelled *labelled_next(const struct labelled_set *set,
				     const struct labelled *after);

#endif /* WATCH_LABELLED_H */
