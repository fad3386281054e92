// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "track/ip.h"
#include "track/mad.h"
#include "track/mpi.h"
#include "track/protocol.h"
#include "track/storage.h"

static const struct protocol *const protocols[MAX_PROTOCOLS] = {
	&protocol_cm,  &protocol_mad,  &protocol_ip,  &protocol_lustre,
	&protocol_nfs, &protocol_nvme, &protocol_mpi, NULL,
};

u8 protocol_number(const struct protocol *protocol)
{
	u8 number = 0;

	while (protocols[number] && protocols[number] != protocol)
		number++;
	return number;
}

/* A bit for each that can have a packet of this storage service and transport. */
static u32 candidates[NR_SERVICES][NR_TRANSPORTS];

static __attribute__((constructor)) void find_candidates(void)
{
	for (int i = 0; protocols[i]; i++)
		for (int transport = 0; transport < NR_TRANSPORTS; transport++)
			if (protocols[i]->transports & BIT(transport))
				candidates[protocols[i]->storage][transport] |=
					BIT(i);
}

static noinline int offer(struct knowledge *k, struct packet_info *pi, u32 left)
{
	for (; left; left &= left - 1) {
		int i = __builtin_ctz(left);

		zero_small(&pi->message, sizeof(pi->message));
		if (protocols[i]->read(k, pi)) {
			pi->protocol = protocols[i];
			return i;
		}
	}
	return -1;
}

int protocol_read(struct knowledge *k, struct packet_info *pi)
{
	enum service storage = pi->storage ? pi->storage->channel->service :
					     SERVICE_UNKNOWN;
	enum transport transport = pi->transport;
	u32 left;

	if (transport == TRANSPORT_RC && !storage &&
	    packet_has(&pi->packet, PART_IPOIB))
		transport = TRANSPORT_IPOIB;
	left = candidates[storage][transport];
	return left ? offer(k, pi, left) : -1;
}
