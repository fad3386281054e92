// SPDX-License-Identifier: GPL-2.0
/* Connection management. */
#include "decode/proto/cm.h"
#include "decode/proto/lustre.h"
#include "decode/proto/mad.h"

#define CM_IP_LEN 36
#define LUSTRE_RACE 1 /* both ends connected at once, and one gives way */

/* clang-format off */
static const struct attribute_bytes cm_messages[] = {
	{ 0x10, ALIKE({ 0, 4 }, { 8, 24 }, { 32, 140 }) },
	{ 0x11, ALIKE({ 0, 10 }) },
	{ 0x12, ALIKE({ 0, 12 }) },
	{ 0x13, ALIKE({ 0, 8 }, { 12, 36 }) },
	{ 0x14, ALIKE({ 0, 8 }) },
	{ 0x15, ALIKE({ 0, 11 }) },
	{ 0x16, ALIKE({ 0, 8 }) },
	{ 0x17, ALIKE({ 0, 6 }, { 8, 16 }) },
	{ 0x18, ALIKE({ 0, 6 }, { 8, 20 }) },
	{ 0x19, ALIKE({ 0, 8 }, { 12, 16 }, { 20, 64 }) },
	{ 0x1a, ALIKE({ 0, 10 }) },
	{}
};

/* clang-format on */

void cm_keep(struct known_copy *k)
{
	s32 at = k->p->layers.payload;
	struct packet *p = k->p;

	keep_attribute(k, cm_messages, k->attribute, at + MAD_HEADER_LEN, 0);
	if (packet_has(p, PART_CM_IP))
		keep_range(k, p->at[PART_CM_IP], p->at[PART_CM_IP] + CM_IP_LEN);
}

struct own_reason cm_own_reason(const u8 *data, bool nvme)
{
	u32 word = (u32)data[0] << 24 | data[1] << 16 | data[2] << 8 | data[3];
	u16 status = data[2] | data[3] << 8;

	if (word == O2IB_MAGIC || __builtin_bswap32(word) == O2IB_MAGIC)
		return (struct own_reason){
			data[6], name_of(&lustre_reject_names, data[6]),
			data[6] == LUSTRE_RACE
		};
	if (nvme)
		return (struct own_reason){ status, name_of(&nvme_reject_names,
							    status) };
	return (struct own_reason){ word };
}

void cm_summary(struct text *t, struct packet *p)
{
	clause(t, ", service ", p, FIELD_CM_REQ_SERVICE);
	if (clause(t, ", ", p, FIELD_CM_IP_SRC4) ||
	    clause(t, ", ", p, FIELD_CM_IP_SRC6)) {
		clause(t, " port ", p, FIELD_CM_IP_SPORT);
		clause(t, " > ", p, FIELD_CM_IP_DST4);
		clause(t, " > ", p, FIELD_CM_IP_DST6);
		clause(t, " port ", p, FIELD_CM_IP_DPORT);
	}
	clause(t, ", from qp ", p, FIELD_CM_REQ_QP);
	clause(t, ", from qp ", p, FIELD_CM_REP_QP);
	clause(t, " of ", p, FIELD_CM_REJ_MESSAGE);
	clause(t, ", reason ", p, FIELD_CM_REJ_REASON);
	clause_if_set(t, ", reason ", p, FIELD_CM_SIDR_STATUS);
	clause(t, ", id ", p, FIELD_CM_LOCAL_ID);
	clause(t, " > ", p, FIELD_CM_REMOTE_ID);
}
