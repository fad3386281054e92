// SPDX-License-Identifier: GPL-2.0
/* How a packet's line begins and ends. Its protocols fill in the middle. */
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
	else if (ipoib_is_plausible(p))
		ipoib_summary(t, p);
	else if (packet_has(p, PART_BTH))
		summary_verbs(t, p);
	else if (!p->layers.present)
		text_str(t, " bypass");
	else if (!clause(t, " L4 type ", p, FIELD_16B_L4))
		clause(t, " next header ", p, FIELD_9B_LNH);
	put_remarks(t, p);
}
