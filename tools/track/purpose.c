// SPDX-License-Identifier: GPL-2.0
#include "track/purpose.h"

/* The lower of the two is taken for the server's, unless it looks like a client's. */
static void set_ip_purpose(struct purpose *purpose, const char *service,
			   u64 from, u64 to)
{
	u64 lower = min(from, to);

	if (!from && !to)
		return;
	purpose->service = service;
	purpose->port = lower < FIRST_EPHEMERAL_PORT ? lower : 0;
}

/* In connected mode, only a message's first packet has the ports. */
struct purpose ip_purpose(struct packet_info *pi, struct purpose purpose)
{
	const char *tcp = "IPoIB tcp";
	u32 ports = connection_tcp_ports(pi);

	if (pi->connection)
		set_ip_purpose(&purpose, tcp, ports >> 16, ports & 0xffff);
	else if (packet_has(&pi->packet, PART_TCP))
		set_ip_purpose(&purpose, tcp,
			       packet_field(pi, FIELD_TCP_SRCPORT),
			       packet_field(pi, FIELD_TCP_DSTPORT));
	else if (packet_has(&pi->packet, PART_UDP))
		set_ip_purpose(&purpose, "IPoIB udp",
			       packet_field(pi, FIELD_UDP_SRCPORT),
			       packet_field(pi, FIELD_UDP_DSTPORT));
	return purpose;
}
