// SPDX-License-Identifier: GPL-2.0
/* The segments of a long management message. */
#include "decode/proto/mad.h"

void rmpp_keep(struct known_copy *k)
{
	s32 at = k->p->layers.payload;
	struct packet *p = k->p;

	keep_range(k, at + MAD_HEADER_LEN, at + MAD_HEADER_LEN + 4);
	if (field_value(p, FIELD_RMPP_ACTIVE) &&
	    field_row(p, FIELD_RMPP_SEGMENT))
		keep_range(k, at + MAD_HEADER_LEN, at + RMPP_HEADERS_LEN);
	keep_inside(k, PART_RMPP);
}

/* The first segment has the length of all, which counts each one's SA header. */
void summary_segment(struct text *t, struct packet *p)
{
	u64 size = 8 * field_value(p, FIELD_SA_RECORD_SIZE);
	u64 len = field_value(p, FIELD_RMPP_LENGTH);
	bool last = field_value(p, FIELD_RMPP_LAST);
	u64 records;

	if (!field_value(p, FIELD_RMPP_FIRST) || !last) {
		clause(t, ", segment ", p, FIELD_RMPP_SEGMENT);
		text_str(t, last ? " (last)" : "");
	} else if (packet_has(p, PART_SA) && len >= 20 && (size || len == 20)) {
		records = (len - 20) / (size ?: 1);
		clause_dec(t, ", ", records);
		text_str(t, records == 1 ? " record" : " records");
	}
}
