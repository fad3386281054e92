// SPDX-License-Identifier: GPL-2.0
#include "decode/protocol.h"

void packet_copy_known(struct packet *p, const u8 *from, u8 *to, u32 len)
{
	struct known_copy k = { p, from, to, min(len, p->view.known) };

	link_keep(&k);
	k.payload_len = packet_payload_len(p);
	k.end = min(k.end, (s32)(p->layers.payload + k.payload_len));
	k.end = min(k.end, p->end);
	if (packet_has(p, PART_KDETH))
		kdeth_keep(&k);
	else
		keep_range(&k, p->layers.bth, p->layers.payload);
	keep_inside(&k, PART_PAYLOAD);
}
