// SPDX-License-Identifier: GPL-2.0
/* IPoIB. Its line says enough to find the packet in a capture of the interface. */
#include "decode/protocol.h"

void ipoib_summary(struct text *t, struct packet *p)
{
	clause(t, ", IPoIB ", p, FIELD_ETYPE);
	summary_inside(t, p, PART_IPOIB);
}

/* With the IP and transport headers, which the module knows the length of too. */
void ipoib_keep(struct known_copy *k)
{
	const struct packet *p = k->p;

	keep_range(k, p->layers.payload,
		   opasnc_headers_len(&p->view, &p->layers));
}
