// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "source/identity.h"

/* The first port with this host, adapter and GUID; or with a GUID of 0, any. */
struct named_port {
	const struct port *names;
	u64 guid;
	struct port *port;
	u32 count;
};

static int compare_names(const void *a, const void *b)
{
	const struct named_port *x = a, *y = b;

	if (x->guid != y->guid)
		return x->guid > y->guid ? 1 : -1;
	return strcmp(x->names->host, y->names->host) ?:
		       strcmp(x->names->name, y->names->name);
}

static struct named_port *find(void **known, const struct port *port, u64 guid)
{
	const struct named_port wanted = { port, guid };
	struct named_port **found = tfind(&wanted, known, compare_names);

	return found ? *found : NULL;
}

static struct named_port *add(void **known, struct port *port, u64 guid)
{
	struct named_port *named = find(known, port, guid);

	if (named)
		return named;
	named = xzalloc(sizeof(*named));
	*named = (struct named_port){ port, guid, port };
	return xtsearch(named, known, compare_names);
}

/* Machines may share a name, such as localhost, but their GUIDs differ. */
static void remember(void **known, struct port *port)
{
	struct named_port *first = add(known, port, 0);

	add(known, port, port->guid);
	port->node = port_host_id(port->host) + first->count++;
	if (first->port != port) {
		first->port->namesake = true;
		port->namesake = true;
		port_changed(first->port);
	}
}

static bool is_another(const struct port *port, const struct port *from)
{
	return (port->guid && from->guid && port->guid != from->guid) ||
	       (*port->name && *from->name && strcmp(port->name, from->name));
}

/* Release 0.1 gave the same ids to a host's adapters, if captured apart. */
static struct port *claim(struct registry *registry, const struct port *from)
{
	struct port *port = port_get(registry, from->host_id, from->source,
				     from->interface);
	u64 stride = (port_host_id(from->name) ^ from->guid) * GOLDEN_RATIO_64;

	if (is_another(port, from) && strcmp(port->name, from->name) != 0)
		port = port_get(registry, port->host_id,
				port->source % UINT8_MAX + 1, port->interface);
	while (is_another(port, from)) {
		u64 host_id = port->host_id + (stride >> 16 | 1);
		u64 node = strcmp(port->name, from->name) ? from->host_id : 0;

		port = port_get(registry, host_id & HOST_ID_MASK, from->source,
				from->interface);
		port->node = port->node ?: node;
	}
	return port;
}

/* Where captures of one port differ, the stream has the gaps of them all. */
static void describe(struct port *port, const struct port *from)
{
	const struct port before = *port;

	if (!port->host[0]) {
		*port = *from;
		port->host_id = before.host_id;
		port->source = before.source;
		port->index = before.index;
		port->registry = before.registry;
		port->node = before.node;
		return;
	}
	port->filter = port->filter ?: from->filter;
	port_cut(port, from->snaplen);
	port->headers |= from->headers;
	port->masked &= from->masked;
	port->user &= from->user;
	port->stripped |= from->stripped && !from->nameless;
	if (port->filter != before.filter || port->snaplen != before.snaplen ||
	    port->headers != before.headers || port->masked != before.masked ||
	    port->user != before.user || port->stripped != before.stripped)
		port_changed(port);
}

struct port *identity_describe(struct registry *registry, void **known,
			       const struct port *from)
{
	struct named_port *named = from->guid ? find(known, from, from->guid) :
						NULL;
	struct port *port = named ? named->port : claim(registry, from);

	describe(port, from);
	if (port->guid && *port->host && !find(known, port, port->guid))
		remember(known, port);
	return port;
}
