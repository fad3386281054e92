/* SPDX-License-Identifier: GPL-2.0 */
/* Which port the records of one file belong to, by its provenance if it has any. */
#ifndef SOURCE_ORIGIN_H
#define SOURCE_ORIGIN_H

#include "stream.h"

#define ORIGIN_CACHE 64

/**
 * struct origin - one kind of record in a file
 * @key: how they name their port
 * @port: that port, once it is known
 * @host: what another program's provenance calls its host, or NULL
 * @name: what that calls the port, or NULL
 * @described: of a pcapng interface, the origin that our provenance gives it
 * @announced: its ITEM_PORT has been given
 * @extension: what its records are to have as their host id extension
 * @offset: what is to be taken off their times
 * @untouched: announced, and its records need neither change
 * @counts: the last in this file
 */
struct origin {
	u64 key;
	struct port *port;
	const char *host;
	const char *name;
	struct origin *described;
	bool announced;
	struct erf_host extension;
	s64 offset;
	bool untouched;
	struct counts counts;
};

/**
 * struct origins - those of one file
 * @path: the file, which stands in for a host that it does not name
 * @merged: there are other files, whose host ids may be the same by chance
 * @count: how many there are
 * @tree: all of them, by key
 * @cache: some of them
 */
struct origins {
	const char *path;
	bool merged;
	size_t count;
	void *tree;
	struct origin *cache[ORIGIN_CACHE];
};

/*
 * Records with a host id extension go by port_key(), and those without by this.
 * @interface is that of their struct unit.
 */
static inline u64 origin_bare_key(u32 interface, u8 flags)
{
	return BIT_ULL(63) | (u64)(flags & ERF_FLAG_INTERFACE) << 56 |
	       interface;
}

/* The key of a pcapng interface itself. */
static inline u64 origin_link_key(u32 interface)
{
	return BIT_ULL(62) | interface;
}

struct origin *origin_search(struct origins *origins, u64 key);

static inline struct origin *origin_get(struct origins *origins, u64 key)
{
	struct origin **slot = &origins->cache[key * GOLDEN_RATIO_64 >> 58];

	if (unlikely(!*slot || (*slot)->key != key))
		*slot = origin_search(origins, key);
	return *slot;
}

/* Take in our own provenance. */
struct origin *origin_describe(struct origins *origins,
			       const struct port *described);

/* Give @origin a port, if it has none. It came through pcapng's @interface. */
void origin_resolve(struct origins *origins, struct origin *origin,
		    u32 interface);

/*
 * Go through the tags of a provenance record. Returns true with our comment in
 * @comment; else takes in the names that another program gave.
 */
bool origin_read_tags(struct origins *origins, u64 key, const u8 *tags,
		      size_t len, struct opasnc_span *comment);

/* Take in another program's name for a pcapng interface. */
void origin_name_link(struct origins *origins, u32 interface, const char *name,
		      size_t len);

void origins_free(struct origins *origins);

#endif /* SOURCE_ORIGIN_H */
