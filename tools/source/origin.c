// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "format/meta.h"
#include "format/pcap_format.h"
#include "source/identity.h"
#include "source/origin.h"

#define KEY_INTERFACE ((u64)ERF_FLAG_INTERFACE << 56)

/* Where an origin holds only a struct file_port. */
#define KEY_PORT BIT_ULL(61)

static int compare_keys(const void *a, const void *b)
{
	const struct origin *x = a, *y = b;

	if (x->key != y->key)
		return x->key > y->key ? 1 : -1;
	return (x->interface > y->interface) - (x->interface < y->interface);
}

struct origin *origin_search(struct origins *origins, u64 key, u32 interface)
{
	const struct origin wanted = { key, interface };
	struct origin **found = tfind(&wanted, &origins->tree, compare_keys);
	struct origin *origin;

	if (found)
		return *found;
	origin = xzalloc(sizeof(*origin));
	*origin = wanted;
	origins->count++;
	return xtsearch(origin, &origins->tree, compare_keys);
}

struct file_port *origins_port(struct origins *origins, const struct port *port)
{
	struct origin *holder = origin_get(origins, KEY_PORT | port->index, 0);

	if (unlikely(!holder->in_file)) {
		holder->in_file = xzalloc(sizeof(*holder->in_file));
		holder->in_file->port = port;
		holder->in_file->next = origins->ports;
		origins->ports = holder->in_file;
	}
	return holder->in_file;
}

struct file_port *origins_take_port(struct origins *origins)
{
	struct file_port *first = origins->ports;

	if (first)
		origins->ports = first->next;
	return first;
}

/*
 * mergecap can put the records of two ports on one interface, where nothing
 * tells them apart. Files that were put end to end take turns instead.
 */
static struct port *mix_ports(struct origins *origins, struct origin *origin,
			      const struct port *other)
{
	struct port both = {
		.host_id = other->host_id,
		.source = other->source,
		.interface = other->interface,
		.stripped = true,
	};

	if (origin->mixed)
		return origin->port;
	memcpy(both.host, other->host, sizeof(both.host));
	snprintf(both.name, sizeof(both.name), "%.31s+%.31s",
		 origin->port->name, other->name);
	origin->mixed = true;
	origins->mixed =
		identity_describe(origins->registry, origins->known, &both);
	return origins->mixed;
}

struct origin *origin_describe(struct origins *origins,
			       const struct port *described, u32 interface,
			       u64 time)
{
	struct origin *origin, *any;
	struct port from = *described, *port;
	struct erf_host host;

	origins->masked |= from.masked;
	from.host_id &= HOST_ID_MASK;
	from.interface &= ERF_FLAG_INTERFACE;
	from.filter = from.filter ?
			      intern(&origins->registry->strings, from.filter) :
			      NULL;
	host = port_extension(&from);
	any = origin_search(origins, port_key(&host, from.interface), 0);
	origin = origin_search(origins, any->key, interface);
	port = identity_describe(origins->registry, origins->known, &from);
	any->contested |= any->described && any->described->port != port;
	any->described = any->described ?: origin;

	if (origin->nr_open && origin->port != port &&
	    (!origin->in_file ||
	     time_after(time, ERF_MILLISECOND) >= origin->in_file->last))
		port = mix_ports(origins, origin, &from);
	else if (origin->port != port)
		origin->nr_open = 0;
	origin->pending = origin->nr_open ? origin->pending + 1 : 1;
	origin->nr_open += !!time;
	origin->port = port;
	origin->filter = from.filter;
	origin->alias = NULL;
	origin->ended = false;
	origin->announced = false;
	origin->untouched = false;
	return origin;
}

/* Names are often of the form host:adapter, as ours are. */
static const char *short_name(const char *name, const char *host)
{
	size_t len = strlen(host);

	return !strncmp(name, host, len) && name[len] == ':' ? name + len + 1 :
							       name;
}

struct origin *origin_resolve(struct origins *origins, struct origin *origin)
{
	u32 interface = origin->interface;
	const struct origin *iface =
		origin_get(origins, origin_interface_key(interface), 0);
	const struct origin *any = origin_search(origins, origin->key, 0);
	const char *host = any->host ?: basename(origins->path);
	const char *name = short_name(any->name ?: iface->name ?: "", host);
	bool bare = origin->key & origin_bare_key(0, 0);
	struct port from = {
		.host_id = origin->key & HOST_ID_MASK,
		.source = (u8)(origin->key >> 48) ?: 1,
		.interface = origin->key >> 56 & ERF_FLAG_INTERFACE,
		.stripped = !bare && !any->host,
		.nameless = !any->host,
		.host_is_file = !any->host,
	};

	/* Wireshark's tools may put packets on another interface than its own. */
	if (any->described && !any->contested) {
		origin->alias = any->described;
		return origin->alias;
	}
	if (bare) {
		from.host_id = port_host_id(any->host ?: origins->path);
		from.source = 1 + (interface ? (interface - 1) % 255 : 0);
	} else if (any->contested || (!any->host && origins->merged)) {
		from.host_id ^= port_host_id(origins->path) ^
				(any->contested ? interface : 0);
	}
	snprintf(from.host, sizeof(from.host), "%s", host);
	snprintf(from.name, sizeof(from.name), "%s", name);
	origin->port =
		identity_describe(origins->registry, origins->known, &from);
	return origin;
}

static const char *intern_bytes(struct origins *origins, const void *data,
				size_t len)
{
	char text[sizeof(((struct port *)0)->host)];

	snprintf(text, sizeof(text), "%.*s", (int)len, (const char *)data);
	return *text ? intern(&origins->registry->strings, text) : NULL;
}

static struct origin *sibling(struct origins *origins, u64 key, u64 interface)
{
	return origin_get(origins, (key & ~KEY_INTERFACE) | interface << 56, 0);
}

bool origin_read_tags(struct origins *origins, u64 key, const u8 *tags,
		      size_t len, struct opasnc_span *comment)
{
	const char *host = NULL, *names[ERF_FLAG_INTERFACE + 1] = {};
	u32 interface = UINT32_MAX;

	for (size_t at = 0; at + sizeof(struct tag) <= len;) {
		const struct tag *tag = (const void *)(tags + at);
		u32 code = be16toh(tag->code), size = be16toh(tag->len);
		const u8 *value = (const u8 *)(tag + 1);

		if (size > len - at - sizeof(*tag))
			break;
		if (code == META_COMMENT && meta_is_ours(value, size)) {
			*comment = (struct opasnc_span){ value, size };
			return true;
		}
		if (code == META_SECTION_INTERFACE && size >= 2)
			interface = (value[0] << 8 | value[1]) - 1;
		else if (code >= META_SECTION_CAPTURE)
			interface = UINT32_MAX;
		else if (code == META_HOST)
			host = intern_bytes(origins, value, size);
		else if (code == META_NAME && interface < ARRAY_SIZE(names))
			names[interface] = intern_bytes(origins, value, size);
		at += sizeof(*tag) + ((size + 3) & ~3U);
	}

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct origin *origin = sibling(origins, key, i);

		origin->host = host ?: origin->host;
		origin->name = names[i] ?: origin->name;
	}
	return false;
}

void origin_name_interface(struct origins *origins, u32 interface,
			   const char *name, size_t len)
{
	origin_get(origins, origin_interface_key(interface), 0)->name =
		intern_bytes(origins, name, len);
}

static void origin_free(void *node)
{
	struct origin *origin = node;

	if (origin->key >> 61 == KEY_PORT >> 61) {
		free(origin->in_file->parts);
		free(origin->in_file);
	}
	free(origin);
}

void origins_free(struct origins *origins)
{
	tdestroy(origins->tree, origin_free);
	origins->tree = NULL;
}
