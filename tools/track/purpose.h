/* SPDX-License-Identifier: GPL-2.0 */
/* What a packet is for: its service, the server's port, and its job. */
#ifndef TRACK_PURPOSE_H
#define TRACK_PURPOSE_H

#include "track/connections.h"

/* @purpose, with what the ports of an IPoIB packet say. */
struct purpose ip_purpose(struct packet_info *pi, struct purpose purpose);

static __always_inline struct purpose purpose_of(struct packet_info *pi)
{
	const struct connection *c = pi->connection;
	enum service service = packet_service(pi);
	struct purpose purpose = { .job = pi->job };

	if (!pi->job && pi->peer_owner)
		purpose.job = pi->peer_owner->job;
	purpose.service = service ? service_name(service) :
				    transport_name(pi->transport);
	if (!service && c)
		purpose.port = c->ends[SERVER].port;
	if (pi->transport == TRANSPORT_IPOIB || (c && c->kind == SERVICE_IPOIB))
		return ip_purpose(pi, purpose);
	return purpose;
}

#endif /* TRACK_PURPOSE_H */
