/* SPDX-License-Identifier: GPL-2.0 */
/* The ports that packets were captured on, and how. */
#ifndef STREAM_PORT_H
#define STREAM_PORT_H

#include "stream/record.h"

#define PORT_NAME_LEN 64
#define HOST_ID_MASK (BIT_ULL(48) - 1)
#define GOLDEN_RATIO_64 0x9e3779b97f4a7c15ULL /* spreads keys over a cache */

/**
 * struct port - one adapter of one host
 * @host_id: the 48 bits in its records' host id extension
 * @source: their source id
 * @interface: their interface bits
 * @index: 0 for the first port registered, and so on
 * @registry: where it is registered
 * @host: the host's name. Text may come from a file, so escape it to print it.
 *	What is not known is empty or 0.
 * @name: the adapter's name
 * @kernel: as in "Linux 6.1.0"
 * @driver: the version of hfi1
 * @firmware: the version of the adapter's firmware
 * @program: the version of the program that captured
 * @filter: every expression that its packets have passed, or NULL
 * @guid: the port's GUID
 * @speed: in bits a second
 * @lid: when the capture began
 * @snaplen: packet bytes kept, or 0 for all
 * @headers: only management packets were kept whole
 * @masked: only known bytes were kept, and no keys; see decode/known.h
 * @user: user contexts' receive queues were read
 * @stripped: its packets have been parted from their provenance and counts
 * @nameless: its file does not say which it is, so @host is the file's name
 * @host_is_file: so it was in this file, or in one that this is a copy of
 * @namesake: another port has the same @host and @name
 * @node: see port_node()
 */
struct port {
	u64 host_id;
	u8 source;
	u8 interface;
	unsigned int index;
	struct registry *registry;
	char host[256];
	char name[PORT_NAME_LEN];
	char kernel[136];
	char driver[64];
	char firmware[64];
	char program[32];
	const char *filter;
	u64 guid;
	u64 speed;
	u32 lid;
	u32 snaplen;
	bool headers;
	bool masked;
	bool user;
	bool stripped;
	bool nameless;
	bool host_is_file;
	bool namesake;
	u64 node;
};

enum { PORT_DOWN = 1, PORT_INIT, PORT_ARMED, PORT_ACTIVE };

struct port_state {
	u8 logical; /* one of those, or 0 if it is not known */
	u8 physical; /* 2 polling, 3 disabled, 5 link up... */
	u32 lid;
};

static inline bool port_state_same(struct port_state a, struct port_state b)
{
	return a.logical == b.logical && a.physical == b.physical &&
	       a.lid == b.lid;
}

/* The ports of one machine have this in common, and with it their clock. */
static inline u64 port_node(const struct port *port)
{
	return port->node ?: port->host_id;
}

/* Its packets have been cut to @snaplen too, unless that is 0. */
static inline void port_cut(struct port *port, u32 snaplen)
{
	if (snaplen)
		port->snaplen = min(snaplen, port->snaplen ?: snaplen);
}

/* A record's interface bits, source id and host id, as one number. */
static inline u64 port_key(const struct erf_host *host, u8 flags)
{
	__be64 raw;

	memcpy(&raw, host, sizeof(raw));
	return (u64)(flags & ERF_FLAG_INTERFACE) << 56 |
	       (__be64_to_cpu(raw) & (BIT_ULL(56) - 1));
}

/* The host id extension that its records have. */
static inline struct erf_host port_extension(const struct port *port)
{
	__be64 raw = __cpu_to_be64((u64)ERF_EXT_HOST << 56 |
				   (u64)port->source << 48 |
				   (port->host_id & HOST_ID_MASK));
	struct erf_host host;

	memcpy(&host, &raw, sizeof(host));
	return host;
}

/* The host id for a host, or for a file that names none. */
u64 port_host_id(const char *name);

#endif /* STREAM_PORT_H */
