/* SPDX-License-Identifier: GPL-2.0 */
/* The owner of a run's ports, files and knowledge, which outlives its source and sinks. */
#ifndef STREAM_REGISTRY_H
#define STREAM_REGISTRY_H

#include <sys/stat.h>

#include "base/alloc.h"
#include "stream/port.h"

#define PORT_CACHE_BITS 12

/**
 * struct registry - only sources add ports and files to it, or change them
 * @ports: by index
 * @nr_ports: how many
 * @nr_files: how many files are being read
 * @changed: the indexes of ports that a later file had more to say about
 * @nr_changed: how many
 * @strings: file names, filters and other text that items point to
 * @knowledge: what has been learnt, or NULL if nothing in the run asks
 * @by_key: a tree of the ports
 * @files: a tree of the files that have been opened for reading
 * @cache: the ports that were looked up last
 */
struct registry {
	struct port **ports;
	unsigned int nr_ports;
	unsigned int nr_files;
	unsigned int *changed;
	size_t nr_changed;
	struct strings strings;
	struct knowledge *knowledge;
	void *by_key;
	void *files;
	struct cached_port {
		u64 key;
		const struct port *port;
	} cache[BIT(PORT_CACHE_BITS)];
};

struct registry *registry_create(void);
void registry_free(struct registry *registry);

/* The port with that identity, registered now if it is new. It never moves. */
struct port *port_get(struct registry *registry, u64 host_id, u8 source,
		      u8 interface);
void port_changed(const struct port *port);

/*
 * A packet's port, as its source describes it. What the stages have done to its
 * packets is told by the ITEM_PORT that has the same index.
 */
static inline const struct port *port_of(struct registry *registry,
					 const struct record *rec)
{
	u64 key = port_key(&rec->host, rec->erf.flags);
	struct cached_port *slot = &registry->cache[key * GOLDEN_RATIO_64 >>
						    (64 - PORT_CACHE_BITS)];

	if (unlikely(slot->key != key || !slot->port)) {
		slot->key = key;
		slot->port = port_get(registry, key & HOST_ID_MASK, key >> 48,
				      key >> 56);
	}
	return slot->port;
}

void registry_add_file(struct registry *registry, const struct stat *st);
bool registry_has_file(const struct registry *registry, const struct stat *st);

#endif /* STREAM_REGISTRY_H */
