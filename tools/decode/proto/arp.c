// SPDX-License-Identifier: GPL-2.0
/* ARP, in words. */
#include "decode/protocol.h"

void arp_summary(struct text *t, struct packet *p)
{
	clause(t, " ", p, FIELD_ARP_OPCODE);
	if (field_value(p, FIELD_ARP_OPCODE) == 1) {
		clause(t, " who-has ", p, FIELD_ARP_DST);
		clause(t, " tell ", p, FIELD_ARP_SRC);
	} else {
		clause(t, " from ", p, FIELD_ARP_SRC);
	}
}
