// SPDX-License-Identifier: GPL-2.0
/* The transport headers, in words. */
#include "decode/protocol.h"

u32 rnr_timer_us(u8 syndrome)
{
	u32 code = syndrome & 0x1f ?: 32;

	return code == 1 ? 10 : (code & 1 ? 15 : 10) << code / 2;
}

static void put_ack(struct text *t, struct packet *p)
{
	u64 syndrome;

	if (!field_get(p, FIELD_AETH_SYNDROME, &syndrome))
		return;
	if (syndrome >> 5 == 1) {
		text_printf(t, ", RNR NAK, wait %u.%02u ms",
			    rnr_timer_us(syndrome) / 1000,
			    rnr_timer_us(syndrome) % 1000 / 10);
	} else if (syndrome >> 5) {
		clause(t, syndrome >> 5 == 3 ? ", NAK " : ", syndrome ", p,
		       FIELD_AETH_SYNDROME);
	}
	clause(t, ", msn ", p, FIELD_AETH_MSN);
}

static void put_extensions(struct text *t, struct packet *p)
{
	if (packet_has(p, PART_AETH))
		put_ack(t, p);
	if (packet_has(p, PART_DETH))
		clause(t, ", from qp ", p, FIELD_DETH_SRCQP);
	if (packet_has(p, PART_RETH)) {
		clause(t, ", address ", p, FIELD_RETH_VA);
		clause(t, ", dmalen ", p, FIELD_RETH_DMALEN);
	}
	if (packet_has(p, PART_ATOMIC))
		clause(t, ", address ", p, FIELD_ATOMIC_VA);
	if (packet_has(p, PART_IMM))
		clause(t, ", immediate ", p, FIELD_IMM_DATA);
}

void summary_verbs(struct text *t, struct packet *p)
{
	u32 payload = packet_payload_len(p);
	const char *name;
	u64 opcode, psn;

	if (!field_get(p, FIELD_OPCODE, &opcode))
		return;
	name = opcode_name[opcode];
	if (packet_has(p, PART_KDETH)) {
		summary_inside(t, p, PART_KDETH);
	} else if (name) {
		text_char(t, ' ');
		text_str(t, name);
	} else {
		clause_hex(t, " opcode ", opcode);
	}
	put_extensions(t, p);
	if (field_get(p, FIELD_PSN, &psn))
		clause_dec(t, ", psn ", psn);
	summary_inside(t, p, PART_PAYLOAD);
	if (payload)
		clause_dec(t, ", payload ", payload);
}
