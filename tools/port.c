// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <search.h>
#include <stdlib.h>
#include <zlib.h>

#include "port.h"

static void *by_identity;
static struct port **by_index;
static unsigned int nr_ports;

static u64 port_key(u64 host_id, u8 source, u8 interface)
{
	return (u64)interface << 56 | (u64)source << 48 | host_id;
}

static u64 key_of(const struct port *port)
{
	return port_key(port->host_id, port->source, port->interface);
}

static int port_compare(const void *a, const void *b)
{
	return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

struct port *port_get(u64 host_id, u8 source, u8 interface)
{
	const struct port wanted = {
		.host_id = host_id,
		.source = source,
		.interface = interface,
		.index = nr_ports,
	};
	struct port **found = tfind(&wanted, &by_identity, port_compare);
	struct port *port;

	if (found)
		return *found;

	port = malloc(sizeof(*port));
	by_index = reallocarray(by_index, nr_ports + 1, sizeof(struct port *));
	if (!port || !by_index)
		err(1, "registering a port");
	*port = wanted;
	if (!tsearch(port, &by_identity, port_compare))
		err(1, "registering a port");
	by_index[nr_ports++] = port;
	return port;
}

const struct port *port_of(const struct record *rec)
{
	static const struct port *recent[4096];
	u8 interface = rec->erf.flags & ERF_FLAG_INTERFACE;
	const struct port **slot;
	u64 host_id, key;
	__be64 raw;

	memcpy(&raw, &rec->host, sizeof(raw));
	host_id = __be64_to_cpu(raw) & (BIT_ULL(48) - 1);
	key = port_key(host_id, rec->host.source, interface);
	slot = &recent[key * 0x9e3779b97f4a7c15ULL >> 52];
	if (unlikely(!*slot || key_of(*slot) != key))
		*slot = port_get(host_id, rec->host.source, interface);
	return *slot;
}

unsigned int port_count(void)
{
	return nr_ports;
}

const struct port *port_at(unsigned int index)
{
	return by_index[index];
}

/* Names that differ in up to four neighbouring bytes never share a CRC. */
u64 port_host_id(const char *name)
{
	const Bytef *bytes = (const Bytef *)name;
	size_t len = strlen(name);

	return (u64)(adler32_z(1, bytes, len) >> 16) << 32 |
	       crc32_z(0, bytes, len);
}
