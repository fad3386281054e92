// SPDX-License-Identifier: GPL-2.0
/* Moving from one record of a management packet to the next. */
#include "decode/field.h"

static bool move_to(struct packet *p, enum part_id part, s32 offset, s32 end)
{
	if (offset >= min(end, p->end))
		return false;
	p->index++;
	/* What lies in a record is listed after it. */
	memset(&p->state[PART_SA_RECORD + 1], PART_IS_UNSOUGHT,
	       NR_PARTS - PART_SA_RECORD - 1);
	return packet_found(p, part, offset);
}

static bool next_aggregate_part(struct packet *p)
{
	s32 size = 8 + 8 * field_value(p, FIELD_AGGREGATE_LENGTH);

	if (!p->lax && p->index + 1 >= (u8)field_value(p, FIELD_MAD_MODIFIER))
		return false;
	return move_to(p, PART_AGGREGATE, p->at[PART_AGGREGATE] + size, p->end);
}

/* The last segment may be padded. Its length counts from the SA header. */
s32 packet_records_end(struct packet *p)
{
	u64 len = field_value(p, FIELD_RMPP_LENGTH);

	if (p->lax || !field_value(p, FIELD_RMPP_ACTIVE) ||
	    !field_value(p, FIELD_RMPP_LAST))
		return p->end;
	return p->at[PART_SA] + RMPP_HEADERS_LEN + min(len, 0xffffULL);
}

/* Records run on from one segment into the next, and all segments are full. */
static bool next_sa_record(struct packet *p)
{
	s32 size = 8 * field_value(p, FIELD_SA_RECORD_SIZE);
	s32 data = p->at[PART_SA] + SA_HEADERS_LEN, end = packet_records_end(p);
	u64 segment = field_value(p, FIELD_RMPP_SEGMENT);
	u64 full = field_value(p, FIELD_MAD_VERSION) == BASE_OPA ? 2048 : 256;
	s32 before;

	if (!size || !field_value(p, FIELD_RMPP_ACTIVE) ||
	    field_value(p, FIELD_RMPP_TYPE) != RMPP_DATA)
		return false;
	if (packet_has(p, PART_SA_RECORD))
		return move_to(p, PART_SA_RECORD, p->at[PART_SA_RECORD] + size,
			       end);
	if (segment < 2)
		return false;
	before = (segment - 1) * (full - SA_HEADERS_LEN) % size;
	p->start = data;
	return move_to(p, PART_SA_RECORD, data - before, end);
}

bool packet_next_record(struct packet *p)
{
	p->start = 0;
	if (packet_has(p, PART_SA))
		return next_sa_record(p);
	return packet_has(p, PART_AGGREGATE) && next_aggregate_part(p);
}
