// SPDX-License-Identifier: GPL-2.0
/* The attributes of subnet management. */
#include "decode/proto/mad.h"

/* clang-format off */
static const struct attribute_bytes sm_attributes[] = {
	{ 0x10, ALIKE({ 0, 64 }) },
	{ 0x11, BYTES({ 0, 4 }, { 8, 44 }), FIRST(40) },
	{ 0x12, BYTES(SWITCH_INFO(0)) },
	{ 0x15, BYTES(PORT_INFO(0)), BYTES({ 8, 64 }), 248 },
	{ 0x16, ALIKE({ 0, 64 }), 64 },
	{ 0x17, FIRST(32) },
	{ 0x18, BLOCKS(256) },
	{ 0x19, BLOCKS(64) },
	{ 0x1b, BLOCKS(64) },
	{ 0x20, BYTES({ 0, 8 }, { 16, 26 }), BYTES({ 0, 8 }, { 16, 21 }) },
	{ 0x31, FIRST(4) },
	{ 0x32, FIRST(64) },
	{ 0x81, BLOCKS(32) },
	{ 0x82, FIRST(32) },
	{ 0x83, BLOCKS(32) },
	{ 0x84, BLOCKS(32) },
	{ 0x85, BLOCKS(32) },
	{ 0x87, BLOCKS(8) },
	{ 0x88, BLOCKS(64) },
	{ 0x89, BLOCKS(64) },
	{ 0x8a, BYTES({ 2, 132 }), NULL, 136 },
	{ 0x8b, FIRST(4) },
	{ 0x8c, FIRST(1576) },
	{ 0x8d, BYTES({ 0, 71 }, { 72, 76 }) },
	{ 0x8e, BLOCKS(4) },
	{ 0x8f, FIRST(1548) },
	{ 0x90, FIRST(198) },
	{ 0x91, FIRST(130), NULL, 128 },
	{ 0x94, BLOCKS(96) },
	{}
};

/* clang-format on */

void keep_sm_attribute(const struct known_copy *k, u16 id, s32 at, u32 modifier)
{
	if (packet_has(k->p, PART_NOTICE))
		keep_notice(k);
	else
		keep_attribute(k, sm_attributes, id, at, modifier);
}

static void put_port(struct text *t, struct packet *p)
{
	clause(t, ", lid ", p, FIELD_PORT_LID);
	clause_if_set(t, ", state ", p, FIELD_PORT_STATE);
	clause_if_set(t, ", physical state ", p, FIELD_PORT_PHYSICAL);
	clause_if_set(t, ", offline reason ", p, FIELD_PORT_OFFLINE_REASON);
	clause_if_set(t, ", down reason ", p, FIELD_PORT_DOWN_REASON);
	clause_if_set(t, ", neighbor's down reason ", p,
		      FIELD_PORT_NEIGHBOR_DOWN_REASON);
	if (field_value(p, FIELD_PORT_INIT_REASON) > 1)
		clause(t, ", held in Init: ", p, FIELD_PORT_INIT_REASON);
}

void summary_sm_attribute(struct text *t, struct packet *p)
{
	put_port(t, p);
	clause(t, ", node ", p, FIELD_NODE_GUID);
	clause(t, ", ", p, FIELD_NODE_DESC);
	clause(t, ", state ", p, FIELD_SM_STATE);
	if (notice_name(p))
		text_printf(t, ", trap %s", notice_name(p));
	else
		clause(t, ", trap ", p, FIELD_NOTICE_TRAP);
	clause(t, " from lid ", p, FIELD_NOTICE_LID);
}
