/* SPDX-License-Identifier: GPL-2.0 */
/* Which port the records of one file belong to, by its provenance if it has any. */
#ifndef SOURCE_ORIGIN_H
#define SOURCE_ORIGIN_H

#include "source/account.h"

#define ORIGIN_CACHE 64

/**
 * struct origin - one kind of record in a file
 * @key: how they name their port
 * @interface: the pcapng interface that they come through, or 0
 * @port: that port, once it is known
 * @in_file: what the file has of it
 * @host: what another program's provenance calls its host, or NULL
 * @name: what that calls the port, or NULL
 * @described: the origin that our provenance gives to a pcapng interface; or,
 *	with no @interface, the one that it first gave to @key
 * @contested: it has since given @key to another port
 * @alias: the origin that these records belong to after all, or NULL
 * @filter: that of its latest provenance, interned
 * @nr_open: provenance records that no final counts have answered
 * @pending: how many have not had their ITEM_PORT
 * @ended: its last counts were final
 * @mixed: the records are those of several ports
 * @announced: its ITEM_PORT has been given
 * @extension: what its records are to have as their host id extension
 * @offset: what is to be taken off their times
 * @untouched: announced, and its records need neither change
 */
struct origin {
	u64 key;
	u32 interface;
	struct port *port;
	struct file_port *in_file;
	const char *host;
	const char *name;
	struct origin *described;
	bool contested;
	struct origin *alias;
	const char *filter;
	u32 nr_open;
	u32 pending;
	bool ended;
	bool mixed;
	bool announced;
	struct erf_host extension;
	s64 offset;
	bool untouched;
};

/**
 * struct origins - those of one file
 * @path: the file, which stands in for a host that it does not name
 * @merged: there are other files, whose host ids may be the same by chance
 * @registry: the ports of all files
 * @known: the same by name, for tdestroy() with free()
 * @mixed: a port that stands for several whose records look alike, or NULL
 * @masked: its provenance says so of a port
 * @ports: a list of what the file has of each port
 * @count: how many origins there are
 * @tree: all of them, by key
 * @cache: some of them
 */
struct origins {
	const char *path;
	bool merged;
	struct registry *registry;
	void **known;
	struct port *mixed;
	bool masked;
	struct file_port *ports;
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
static inline u64 origin_interface_key(u32 interface)
{
	return BIT_ULL(62) | interface;
}

struct origin *origin_search(struct origins *origins, u64 key, u32 interface);

static inline struct origin *origin_get(struct origins *origins, u64 key,
					u32 interface)
{
	struct origin **slot =
		&origins->cache[(key + interface) * GOLDEN_RATIO_64 >> 58];

	if (unlikely(!*slot || (*slot)->key != key ||
		     (*slot)->interface != interface))
		*slot = origin_search(origins, key, interface);
	return (*slot)->alias ?: *slot;
}

struct file_port *origins_port(struct origins *origins,
			       const struct port *port);

/* Take the next off @origins->ports, or NULL. It lasts as long as they do. */
struct file_port *origins_take_port(struct origins *origins);

/*
 * Take in our own provenance, which came through pcapng's @interface: in a
 * record of that @time, or with a @time of 0 as the interface's comment.
 */
struct origin *origin_describe(struct origins *origins,
			       const struct port *described, u32 interface,
			       u64 time);

/* Give @origin the port that it lacks. Returns it, or its alias. */
struct origin *origin_resolve(struct origins *origins, struct origin *origin);

/*
 * Go through the tags of a provenance record. Returns true with our comment in
 * @comment; else takes in the names that another program gave.
 */
bool origin_read_tags(struct origins *origins, u64 key, const u8 *tags,
		      size_t len, struct opasnc_span *comment);

/* Take in another program's name for a pcapng interface. */
void origin_name_interface(struct origins *origins, u32 interface,
			   const char *name, size_t len);

void origins_free(struct origins *origins);

#endif /* SOURCE_ORIGIN_H */
