// SPDX-License-Identifier: GPL-2.0
/* What a packet says by itself, in a line. Its protocols fill in most of it. */
#include "decode/summary.h"

/* Every line asks, and nearly every packet is 9B with neither mark. */
static bool may_be_marked(const struct packet *p)
{
	u32 word;

	return !(p->layers.present & LAYER(9B)) ||
	       !packet_word(p, p->layers.bth + 4, &word) || word >> 30;
}

void summary_remarks(struct text *t, struct packet *p)
{
	const struct erf_marks *marks = record_marks(p->rec);

	if (packet_has(p, PART_GRH))
		text_str(t, ", GRH");
	if (packet_has(p, PART_16B))
		text_str(t, ", 16B");
	if (unlikely(may_be_marked(p))) {
		text_str(t, field_value(p, FIELD_FECN) ? ", FECN" : "");
		text_str(t, field_value(p, FIELD_BECN) ? ", BECN" : "");
	}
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

void summary_transport(struct text *t, struct packet *p)
{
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
}
