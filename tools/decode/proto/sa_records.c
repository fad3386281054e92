// SPDX-License-Identifier: GPL-2.0
/* The SA's records. */
#include "decode/proto/mad.h"
#include "decode/query.h"

/* clang-format off */
static const struct attribute_bytes sa_records[] = {
	{ 0x01, CLASS_PORT_INFO },
	{ 0x03, BYTES({ 0, 28 }, { 30, 40 }), BYTES({ 0, 20 }, { 22, 36 }) },
	{ 0x11, BYTES({ 0, 4 }, { 8, 12 }, { 16, 116 }),
		BYTES({ 0, 2 }, { 4, 108 }) },
	{ 0x12, BYTES({ 0, 5 }, PORT_INFO(8), DOWN_REASON(0), DOWN_REASON(1),
		      DOWN_REASON(2), DOWN_REASON(3), DOWN_REASON(4),
		      DOWN_REASON(5), DOWN_REASON(6), DOWN_REASON(7)),
		BYTES({ 0, 4 }, { 12, 68 }) },
	{ 0x13, BYTES({ 0, 7 }, { 8, 40 }) },
	{ 0x14, BYTES({ 0, 4 }, SWITCH_INFO(8)), FIRST(2) },
	{ 0x15, FIRST(72), FIRST(4) },
	{ 0x17, FIRST(72), FIRST(4) },
	{ 0x18, BYTES({ 0, 4 }, { 8, 16 }, { 24, 34 }),
		BYTES({ 0, 2 }, { 4, 12 }, { 20, 25 }) },
	{ 0x20, BYTES({ 0, 6 }, { 8, 12 }), FIRST(6) },
	{ 0x31, BYTES({ 0, 14 }, { 16, 36 }, { 56, 120 }),
		BYTES({ 0, 26 }, { 28, 32 }, { 48, 112 }) },
	{ 0x33, BYTES({ 0, 7 }, { 8, 72 }), BYTES({ 0, 5 }, { 8, 72 }) },
	{ 0x35, ALIKE({ 0, 58 }) },
	{ 0x36, BYTES({ 0, 6 }, { 8, 264 }), FIRST(4) },
	{ 0x38, BYTES({ 0, 32 }, { 38, 50 }, { 52, 56 }),
		BYTES({ 0, 32 }, { 36, 50 }) },
	{ 0x39, BYTES({ 0, 2 }, { 3, 6 }, { 8, 40 }) },
	{ 0x3b, ALIKE({ 16, 80 }) },
	{ 0x80, BYTES({ 0, 4 }, { 8, 40 }) },
	{ 0x81, BYTES({ 0, 4 }, { 8, 40 }) },
	{ 0x82, BYTES({ 0, 5 }, { 8, 40 }) },
	{ 0x83, BYTES({ 0, 5 }, { 8, 40 }) },
	{ 0x84, BYTES({ 0, 5 }, { 8, 40 }) },
	{ 0x85, FIRST(72) },
	{ 0x88, FIRST(72) },
	{ 0x89, BYTES({ 0, 4 }, { 8, 108 }) },
	{ 0x8b, BYTES({ 0, 6 }, { 8, 72 }) },
	{ 0x8c, BYTES({ 0, 5 }, { 10, 140 }) },
	{ 0x8d, FIRST(40) },
	{ 0x90, BYTES({ 0, 5 }, { 8, 92 }, { 96, 216 }) },
	{ 0x91, BYTES({ 0, 4 }, { 8, 12 }) },
	{ 0x92, BYTES({ 0, 4 }, { 8, 79 }, { 80, 84 }) },
	{ 0x93, BYTES({ 0, 5 }, { 8, 12 }) },
	{ 0x94, BYTES({ 0, 4 }, { 8, 206 }) },
	{ 0x95, BYTES({ 0, 6 }, { 8, 138 }) },
	{ 0x9b, BYTES({ 0, 5 }, { 8, 144 }) },
	{ 0x9c, FIRST(64) },
	{ 0xa3, FIRST(516) },
	{ 0xf3, BYTES({ 0, 6 }, { 8, 36 }, { 38, 48 }),
		BYTES({ 0, 18 }, { 24, 44 }, { 46, 60 }) },
	{}
};

/* clang-format on */

void keep_sa_records(struct known_copy *k)
{
	struct packet *p = k->p;
	u16 id = k->attribute;

	k->end = min(k->end, packet_records_end(p));
	if (field_value(p, FIELD_MAD_METHOD) == METHOD_GET_TRACE_TABLE)
		id = SA_PATH;
	if (packet_has(p, PART_NOTICE))
		keep_notice(k);
	if (!packet_has(p, PART_SA_RECORD) &&
	    (field_value(p, FIELD_RMPP_FIRST) || !packet_next_record(p)))
		return;
	do
		keep_attribute(k, sa_records, id, p->at[PART_SA_RECORD], 0);
	while (packet_next_record(p));
}

void summary_sa_record(struct text *t, struct packet *p, u64 method)
{
	const char *label = ", group ";

	if (clause(t, " from ", p, FIELD_PATH_SGID)) {
		clause(t, " to ", p, FIELD_PATH_DGID);
		clause(t, ", dlid ", p, FIELD_PATH_DLID);
		clause(t, ", sl ", p, FIELD_PATH_SL);
		clause(t, ", mtu ", p, FIELD_PATH_MTU);
	}
	if (method == METHOD_SET || method == METHOD_DELETE)
		label = method == METHOD_SET ? ", multicast join " :
					       ", multicast leave ";
	if (clause(t, label, p, FIELD_MC_MGID)) {
		clause_if_set(t, " as ", p, FIELD_MC_JOIN_STATE);
		clause_if_set(t, ", mlid ", p, FIELD_MC_MLID);
	}
	clause(t, ", service ", p, FIELD_SERVICE_NAME);
	if (field_row(p, FIELD_INFORM_SUBSCRIBE) && method == METHOD_SET)
		text_str(t, field_value(p, FIELD_INFORM_SUBSCRIBE) ?
				    ", subscribe" :
				    ", unsubscribe");
	clause(t, ", lid ", p, FIELD_SA_LID);
	summary_sm_attribute(t, p);
}
