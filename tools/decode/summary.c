// SPDX-License-Identifier: GPL-2.0
/* The link and transport headers, in words. */
#include "decode/summary.h"

#define FIRST_MULTICAST_LID 0xc000

/* Ordinary LIDs are known by their decimal numbers, the special ones in hex. */
static void put_lid(struct text *t, struct packet *p, enum field_id id)
{
	u64 lid;

	if (!field_get(p, id, &lid))
		text_char(t, '?');
	else if (lid < FIRST_MULTICAST_LID)
		text_dec(t, lid);
	else
		text_hex(t, lid);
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

static void put_transport(struct text *t, struct packet *p)
{
	u32 payload = packet_payload_len(p);
	const char *name;
	u64 opcode;

	if (!field_get(p, FIELD_OPCODE, &opcode))
		return;
	name = name_of(&opcode_names, opcode);
	if (packet_has(p, PART_KDETH)) {
		summary_kdeth(t, p);
	} else if (name) {
		text_char(t, ' ');
		text_str(t, name);
	} else {
		clause_hex(t, " opcode ", opcode);
	}
	put_extensions(t, p);
	clause(t, ", psn ", p, FIELD_PSN);
	if (packet_has(p, PART_IPOIB))
		summary_ipoib(t, p);
	if (payload)
		clause_dec(t, ", payload ", payload);
}

void summary_errors(struct text *t, struct packet *p)
{
	u32 type = rhf_type(p->view.word);
	size_t len = t->len;

	if (p->view.direction != SNC_INBOUND)
		return;
	if (type > RHF_BYPASS)
		clause_dec(t, ", invalid receive type ", type);
	for (u32 id = FIELD_RHF_ICRCERR;
	     id >= FIELD_RHF_KHDRLENERR && p->view.word & RHF_ERRORS; id--) {
		u64 value = field_value(p, id);

		if (!value)
			continue;
		text_str(t, ", ");
		if (!field_value_name(p, id, value))
			text_printf(t, "receive error: %s ", fields[id].name);
		text_field(t, p, id);
	}
	if (rhf_is_damaged(p->view.word) && t->len == len)
		text_str(t, ", receive error");
}

static void put_remarks(struct text *t, struct packet *p)
{
	const struct erf_marks *marks = record_marks(p->rec);

	if (packet_has(p, PART_GRH))
		text_str(t, ", GRH");
	if (packet_has(p, PART_16B))
		text_str(t, ", 16B");
	if (field_value(p, FIELD_FECN))
		text_str(t, ", FECN");
	if (field_value(p, FIELD_BECN))
		text_str(t, ", BECN");
	summary_errors(t, p);
	if (marks && marks->marks & ERF_MARK_BACKLOG)
		text_str(t, ", from before the capture");
	if (p->rec->erf.lctr)
		text_str(t, ", after a loss");
	clause_dec(t, ", len ", p->view.len);
	if (p->view.len < p->layers.payload + OPA_ICRC_LEN)
		text_str(t, " [too short for its headers]");
	if (p->view.known < p->view.len) {
		clause_dec(t, " [snapped at ", p->view.known);
		text_char(t, ']');
	}
}

void summary_packet(struct text *t, struct packet *p)
{
	put_lid(t, p, FIELD_SLID);
	text_str(t, " > ");
	put_lid(t, p, FIELD_DLID);
	clause(t, " qp ", p, FIELD_QP);
	if (packet_has(p, PART_MAD))
		summary_mad(t, p);
	else if (packet_has(p, PART_BTH))
		put_transport(t, p);
	else if (!p->layers.present)
		text_str(t, " bypass");
	else if (!clause(t, " L4 type ", p, FIELD_16B_L4))
		clause(t, " next header ", p, FIELD_9B_LNH);
	put_remarks(t, p);
}
