/* SPDX-License-Identifier: GPL-2.0 */
/* The ssh connection that standard output leads into, if it runs over IPoIB. */
#ifndef LIVE_SSH_H
#define LIVE_SSH_H

#include <net/if.h>
#include <netinet/in.h>

#include <opasnc/base.h>

/**
 * struct ssh_connection - a TCP connection
 * @addresses: this node's and the other's, as inet_ntop() writes them
 * @ports: likewise
 * @interface: the one that has this node's address
 * @connected_mode: that sends by RC, so a packet may lack the IP header
 */
struct ssh_connection {
	char addresses[2][INET6_ADDRSTRLEN];
	u16 ports[2];
	char interface[IF_NAMESIZE];
	bool connected_mode;
};

/* False unless there is one, and it crosses the adapters that -i has @names for. */
bool ssh_find(struct ssh_connection *found, const char *const *names,
	      unsigned int nr_names);

#endif /* LIVE_SSH_H */
