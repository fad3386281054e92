// SPDX-License-Identifier: GPL-2.0
/* In place of tools/port.c, which keeps each port until the program ends. */
#include <stdlib.h>
#include <zlib.h>

#include "base/alloc.h"
#include "stream/port.h"
#include "targets.h"

static struct port **ports;
static unsigned int nr_ports;

struct port *port_get(u64 host_id, u8 source, u8 interface)
{
	for (unsigned int i = 0; i < nr_ports; i++)
		if (ports[i]->host_id == host_id &&
		    ports[i]->source == source &&
		    ports[i]->interface == interface)
			return ports[i];
	ports = xreallocarray(ports, nr_ports + 1, sizeof(struct port *));
	ports[nr_ports] = xzalloc(sizeof(struct port));
	*ports[nr_ports] =
		(struct port){ host_id, source, interface, nr_ports };
	return ports[nr_ports++];
}

const struct port *port_of(const struct record *rec)
{
	u64 host_id = 0;

	for (size_t i = 0; i < sizeof(rec->host.id); i++)
		host_id = host_id << 8 | rec->host.id[i];
	return port_get(host_id, rec->host.source,
			rec->erf.flags & ERF_FLAG_INTERFACE);
}

unsigned int port_count(void)
{
	return nr_ports;
}

const struct port *port_at(unsigned int index)
{
	return ports[index];
}

u64 port_host_id(const char *name)
{
	return crc32_z(0, (const Bytef *)name, strlen(name));
}

void forget_ports(void)
{
	while (nr_ports)
		free(ports[--nr_ports]);
}
