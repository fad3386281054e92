// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <zlib.h>

#include "base/alloc.h"
#include "stream/port.h"

static void *by_identity;
static struct port **by_index;
static unsigned int nr_ports;

static u64 key_of(const struct port *port)
{
	return (u64)port->interface << 56 | (u64)port->source << 48 |
	       port->host_id;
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

	port = xzalloc(sizeof(*port));
	*port = wanted;
	by_index = xreallocarray(by_index, nr_ports + 1, sizeof(struct port *));
	by_index[nr_ports++] = port;
	return xtsearch(port, &by_identity, port_compare);
}

const struct port *port_of(const struct record *rec)
{
	static const struct port *recent[4096];
	u64 key = port_key(&rec->host, rec->erf.flags);
	const struct port **slot = &recent[key * GOLDEN_RATIO_64 >> 52];

	if (unlikely(!*slot || key_of(*slot) != key))
		*slot = port_get(key & HOST_ID_MASK, key >> 48, key >> 56);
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
