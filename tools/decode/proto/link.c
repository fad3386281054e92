// SPDX-License-Identifier: GPL-2.0
/* The link headers, and what the adapter says of a packet. */
#include "decode/protocol.h"

#define OPA_8B_LEN 8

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

void link_keep(const struct known_copy *k)
{
	struct packet *p = k->p;

	if (packet_has(p, PART_16B)) {
		keep_range(k, 0, OPA_16B_LEN - 1);
		keep_range(k, OPA_16B_LEN, p->layers.bth);
		keep_range(k, p->view.len - 1, p->view.len);
	} else {
		keep_range(k, 0,
			   p->layers.present ? p->layers.bth : OPA_8B_LEN);
	}
}
