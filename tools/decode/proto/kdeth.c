// SPDX-License-Identifier: GPL-2.0
/* The known bytes of the headers that PSM2, OPX and TID RDMA share. */
#include "decode/protocol.h"

#define KDETH_LEN 8

void kdeth_keep(struct known_copy *k)
{
	s32 at = k->p->at[PART_KDETH];

	k->opcode = field_value(k->p, FIELD_OPCODE);
	keep_range(k, k->p->layers.bth, at - 4);
	if (opcode_has_psn(k->opcode))
		keep_range(k, at - 4, at);
	keep_range(k, at, at + KDETH_LEN);
	keep_inside(k, PART_KDETH);
}
