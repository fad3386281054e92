// SPDX-License-Identifier: GPL-2.0
/* IPoIB. Its line says enough to find the packet in a capture of the interface. */
#include "decode/protocol.h"

void ipoib_summary(struct text *t, struct packet *p)
{
	clause(t, " ", p, FIELD_ETYPE);
	summary_inside(t, p, PART_IPOIB);
	/* In connected mode there is a transport that can lose or repeat it. */
	if (!packet_has(p, PART_DETH)) {
		clause(t, ", ", p, FIELD_OPCODE);
		clause(t, ", psn ", p, FIELD_PSN);
	}
}

/* On a connection, any application's message can begin as IPoIB's does. */
bool ipoib_is_plausible(struct packet *p)
{
	return packet_has(p, PART_IPOIB) &&
	       (packet_has(p, PART_DETH) || p->view.known < p->view.len ||
		opasnc_headers_len(&p->view, &p->layers) > p->layers.payload);
}

/* With the IP and transport headers, which the module knows the length of too. */
void ipoib_keep(struct known_copy *k)
{
	const struct packet *p = k->p;

	keep_range(k, p->layers.payload,
		   opasnc_headers_len(&p->view, &p->layers));
}
