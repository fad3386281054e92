// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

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

int protocol_read(struct knowledge *k, struct packet_info *pi)
{
	enum service storage = pi->storage ? pi->storage->channel->service :
					     SERVICE_UNKNOWN;

	for (int i = 0; protocols[i]; i++) {
		if (!(protocols[i]->transports & BIT(pi->transport)) ||
		    protocols[i]->storage != storage)
			continue;
		memset(&pi->message, 0, sizeof(pi->message));
		if (protocols[i]->read(k, pi)) {
			pi->protocol = protocols[i];
			return i;
		}
	}
	return -1;
}
