// SPDX-License-Identifier: GPL-2.0
/* TID RDMA. */
#include "decode/protocol.h"

/* What follows the KDETH. The gaps are never set. */
static const struct byte_range *const after_kdeth[256] = {
	[0xe0] = BYTES({ 8, 24 }, { 32, 36 }),
	[0xe1] = BYTES({ 8, 12 }, { 24, 36 }),
	[0xe2 ... 0xe3] = BYTES({ 32, 36 }),
	[0xe4] = BYTES({ 8, 36 }),
	[0xe5] = BYTES({ 8, 12 }, { 28, 36 }),
	[0xe6] = BYTES({ 32, 36 }),
	[0xe7] = BYTES({ 8, 12 }, { 20, 36 }),
};

void tid_rdma_keep(struct known_copy *k)
{
	keep_list(k, k->p->at[PART_KDETH], after_kdeth[k->opcode]);
}

void tid_rdma_summary(struct text *t, struct packet *p)
{
	clause(t, " ", p, FIELD_OPCODE);
	clause(t, ", verbs qp ", p, FIELD_TID_VERBS_QP);
}
