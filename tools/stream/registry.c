// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "stream/registry.h"

struct file_id {
	dev_t device;
	ino_t inode;
};

struct registry *registry_create(void)
{
	return xzalloc(sizeof(struct registry));
}

void registry_free(struct registry *registry)
{
	tdestroy(registry->by_key, free);
	tdestroy(registry->files, free);
	strings_free(&registry->strings);
	free(registry->changed);
	free(registry->ports);
	free(registry);
}

static int compare_ports(const void *a, const void *b)
{
	const struct port *x = a, *y = b;
	struct erf_host x_host = port_extension(x), y_host = port_extension(y);
	u64 x_key = port_key(&x_host, x->interface);
	u64 y_key = port_key(&y_host, y->interface);

	return (x_key > y_key) - (x_key < y_key);
}

struct port *port_get(struct registry *registry, u64 host_id, u8 source,
		      u8 interface)
{
	const struct port wanted = {
		.host_id = host_id,
		.source = source,
		.interface = interface,
		.index = registry->nr_ports,
		.registry = registry,
	};
	struct port **found = tfind(&wanted, &registry->by_key, compare_ports);
	struct port *port;

	if (found)
		return *found;

	port = xzalloc(sizeof(*port));
	*port = wanted;
	registry->ports = xreallocarray(registry->ports, registry->nr_ports + 1,
					sizeof(struct port *));
	registry->ports[registry->nr_ports++] = port;
	return xtsearch(port, &registry->by_key, compare_ports);
}

void port_changed(const struct port *port)
{
	struct registry *registry = port->registry;

	registry->changed = xreallocarray(registry->changed,
					  registry->nr_changed + 1,
					  sizeof(*registry->changed));
	registry->changed[registry->nr_changed++] = port->index;
}

static int compare_files(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct file_id));
}

bool registry_has_file(const struct registry *registry, const struct stat *st)
{
	const struct file_id id = { st->st_dev, st->st_ino };

	return tfind(&id, &registry->files, compare_files);
}

void registry_add_file(struct registry *registry, const struct stat *st)
{
	struct file_id *id;

	if (registry_has_file(registry, st))
		return;
	id = xzalloc(sizeof(*id));
	*id = (struct file_id){ st->st_dev, st->st_ino };
	xtsearch(id, &registry->files, compare_files);
}
