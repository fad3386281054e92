/* SPDX-License-Identifier: GPL-2.0 */
/* The ports that packets were captured on, and how. */
#ifndef PORT_H
#define PORT_H

#include "record.h"

#define PORT_NAME_LEN 64

/**
 * struct port - one adapter of one host
 * @host_id: the 48 bits in its records' host id extension
 * @source: their source id
 * @interface: their interface bits
 * @index: 0 for the first port registered, and so on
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
 * @user: user contexts' receive queues were read
 */
struct port {
	u64 host_id;
	u8 source;
	u8 interface;
	unsigned int index;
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
	bool user;
};

/* The port with that identity, registered now if it is new. It never moves. */
struct port *port_get(u64 host_id, u8 source, u8 interface);
const struct port *port_of(const struct record *rec);
unsigned int port_count(void);
const struct port *port_at(unsigned int index);

/* The host id for a host, or for a file that names none. */
u64 port_host_id(const char *name);

#endif /* PORT_H */
