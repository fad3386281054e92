/* SPDX-License-Identifier: GPL-2.0 */
/* Something for each port, zero until it is first used. */
#ifndef STREAM_PER_PORT_H
#define STREAM_PER_PORT_H

#include "base/alloc.h"
#include "stream/port.h"

struct per_port {
	u8 *slots; /* to be freed */
	unsigned int count;
};

static inline void *per_port_slot(struct per_port *table,
				  const struct port *port, size_t size)
{
	if (unlikely(port->index >= table->count)) {
		unsigned int count = 2 * port->index + 1;

		table->slots = xreallocarray(table->slots, count, size);
		memset(table->slots + table->count * size, 0,
		       (count - table->count) * size);
		table->count = count;
	}
	return table->slots + port->index * size;
}

/* The pointer is good until the table is next used. */
#define per_port(table, port, type) \
	((type *)per_port_slot(table, port, sizeof(type)))

#endif /* STREAM_PER_PORT_H */
