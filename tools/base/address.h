/* SPDX-License-Identifier: GPL-2.0 */
/* IP addresses. One of IPv4 is mapped into IPv6, and all zeros is none. */
#ifndef BASE_ADDRESS_H
#define BASE_ADDRESS_H

#include <arpa/inet.h>
#include <opasnc/base.h>

static inline struct in6_addr address_from_ipv4(u32 address)
{
	return (struct in6_addr){
		.s6_addr32 = { 0, 0, htonl(0xffff), htonl(address) },
	};
}

/* Returns @text. */
static inline const char *address_format(const struct in6_addr *address,
					 char text[INET6_ADDRSTRLEN])
{
	if (IN6_IS_ADDR_V4MAPPED(address))
		return inet_ntop(AF_INET, &address->s6_addr32[3], text,
				 INET6_ADDRSTRLEN);
	return inet_ntop(AF_INET6, address, text, INET6_ADDRSTRLEN);
}

static inline bool address_parse(const char *text, struct in6_addr *address)
{
	struct in_addr ipv4;

	if (inet_pton(AF_INET, text, &ipv4) != 1)
		return inet_pton(AF_INET6, text, address) == 1;
	*address = address_from_ipv4(ntohl(ipv4.s_addr));
	return true;
}

#endif /* BASE_ADDRESS_H */
