// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "alloc.h"
#include "meta.h"
#include "origin.h"
#include "pcap_format.h"

#define KEY_INTERFACE ((u64)ERF_FLAG_INTERFACE << 56)

static int compare_keys(const void *a, const void *b)
{
	u64 x = *(const u64 *)a, y = *(const u64 *)b;

	return (x > y) - (x < y);
}

struct origin *origin_search(struct origins *origins, u64 key)
{
	struct origin **found = tfind(&key, &origins->tree, compare_keys);
	struct origin *origin;

	if (found)
		return *found;
	origin = xzalloc(sizeof(*origin));
	origin->key = key;
	origins->count++;
	return xtsearch(origin, &origins->tree, compare_keys);
}

/*
 * Each capture numbers its adapters from 0, so two of one host that were
 * captured apart look the same. The second gets another source id.
 */
static struct port *claim(u64 host_id, u8 source, u8 interface,
			  const char *name)
{
	struct port *port = port_get(host_id, source, interface);

	for (int i = 0; i < UINT8_MAX && port->name[0] && *name &&
			strncmp(port->name, name, sizeof(port->name) - 1);
	     i++)
		port = port_get(host_id, port->source % UINT8_MAX + 1,
				interface);
	return port;
}

/* Where captures of one port differ, the stream has the gaps of them all. */
static void describe(struct port *port, const struct port *from)
{
	const char *filter = from->filter ? intern(from->filter) : NULL;
	unsigned int index = port->index;
	u8 source = port->source;

	if (!port->host[0]) {
		*port = *from;
		port->index = index;
		port->source = source;
		port->filter = filter;
		return;
	}
	port->filter = port->filter ?: filter;
	port_cut(port, from->snaplen);
	port->headers |= from->headers;
	port->user &= from->user;
}

struct origin *origin_describe(struct origins *origins,
			       const struct port *described)
{
	struct port from = *described;
	struct erf_host host;
	struct origin *origin;

	from.host_id &= HOST_ID_MASK;
	from.interface &= ERF_FLAG_INTERFACE;
	host = meta_host(&from);
	origin = origin_get(origins, port_key(&host, from.interface));
	/* Two files may have been joined, and the second begins anew. */
	*origin = (struct origin){
		.key = origin->key,
		.port = claim(from.host_id, from.source, from.interface,
			      from.name),
	};
	describe(origin->port, &from);
	return origin;
}

/* Names are often of the form host:adapter, as ours are. */
static const char *short_name(const char *name, const char *host)
{
	size_t len = strlen(host);

	return !strncmp(name, host, len) && name[len] == ':' ? name + len + 1 :
							       name;
}

void origin_resolve(struct origins *origins, struct origin *origin,
		    u32 interface)
{
	const struct origin *link =
		origin_get(origins, origin_link_key(interface));
	const char *host = origin->host ?: basename(origins->path);
	const char *name = short_name(origin->name ?: link->name ?: "", host);
	u64 host_id = origin->key & HOST_ID_MASK;
	u8 source = origin->key >> 48;
	struct port *port;

	if (origin->port)
		return;
	if (origin->key & origin_bare_key(0, 0)) {
		host_id = port_host_id(origin->host ?: origins->path);
		source = 1 + (interface ? (interface - 1) % 255 : 0);
	} else if (!origin->host && origins->merged) {
		host_id ^= port_host_id(origins->path);
	}

	port = claim(host_id, source ?: 1,
		     origin->key >> 56 & ERF_FLAG_INTERFACE, name);
	origin->port = port;
	if (port->host[0])
		return;
	snprintf(port->host, sizeof(port->host), "%s", host);
	snprintf(port->name, sizeof(port->name), "%s", name);
}

static const char *intern_bytes(const void *data, size_t len)
{
	char text[sizeof(((struct port *)0)->host)];

	snprintf(text, sizeof(text), "%.*s", (int)len, (const char *)data);
	return *text ? intern(text) : NULL;
}

static struct origin *sibling(struct origins *origins, u64 key, u64 interface)
{
	return origin_get(origins, (key & ~KEY_INTERFACE) | interface << 56);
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
			host = intern_bytes(value, size);
		else if (code == META_NAME && interface < ARRAY_SIZE(names))
			names[interface] = intern_bytes(value, size);
		at += sizeof(*tag) + ((size + 3) & ~3U);
	}

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct origin *origin = sibling(origins, key, i);

		origin->host = host ?: origin->host;
		origin->name = names[i] ?: origin->name;
	}
	return false;
}

void origin_name_link(struct origins *origins, u32 interface, const char *name,
		      size_t len)
{
	origin_get(origins, origin_link_key(interface))->name =
		intern_bytes(name, len);
}

void origins_free(struct origins *origins)
{
	tdestroy(origins->tree, free);
	origins->tree = NULL;
}
