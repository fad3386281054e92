// SPDX-License-Identifier: GPL-2.0
/* The choice of a packet's receive type and context. */
#include "model.h"

static u32 table_byte(const struct adapter *a, u32 table, u8 index)
{
	return extract64(CSR(a, table + index), index % 8 * 8, 8);
}

static enum receive_type classify(const struct adapter *a,
				  const struct packet *p)
{
	u32 prefix = FIELD_OF(CSR(a, RCV_BTH_QP), RCV_BTH_QP_KDETH_QP);

	if (packet_is_16b(p))
		return TYPE_BYPASS;
	if (!p->bth || packet_qp(p) >> 16 != prefix)
		return TYPE_IB;
	return KDETH_TID_CTRL(packet_kdeth(p)) ? TYPE_EXPECTED : TYPE_EAGER;
}

/* The byte at the offset, in quadwords and bits, that @select has at @shift. */
static u8 selected(const struct packet *p, u64 select, u32 shift)
{
	u32 offset = extract64(select, shift, 9);
	const u8 *at = p->data + offset / 64 * 8;

	return (packet_is_16b(p) ? ldq_le_p(at) : ldq_be_p(at)) >> offset % 64;
}

static bool field_matches(const struct packet *p, u64 select, u64 match,
			  u32 field)
{
	u8 mask = match >> (16 * field), value = match >> (16 * field + 8);

	return (selected(p, select, 16 * field) & mask) == value;
}

static u8 map_index(const struct packet *p, u64 select, u32 shift)
{
	u32 width = extract64(select, shift + 12, 4);

	return selected(p, select, shift) & (BIT(width) - 1);
}

/* Receive side mapping: returns whether @rule chose a context. */
static bool rsm_match(const struct adapter *a, const struct packet *p, u32 rule,
		      u32 *context)
{
	u64 select = CSR(a, RCV_RSM_SELECT + 8 * rule);
	u64 match = CSR(a, RCV_RSM_MATCH + 8 * rule);
	u64 config = CSR(a, RCV_RSM_CFG + 8 * rule);
	u8 index;

	if (!(config & BIT(rule)) ||
	    extract64(config, RCV_RSM_CFG_PACKET_TYPE_SHIFT, 3) != p->type ||
	    !field_matches(p, select, match, 0) ||
	    !field_matches(p, select, match, 1))
		return false;

	index = map_index(p, select, RCV_RSM_SELECT_INDEX1_OFFSET_SHIFT) ^
		map_index(p, select, RCV_RSM_SELECT_INDEX2_OFFSET_SHIFT);
	*context = table_byte(a, RCV_RSM_MAP_TABLE,
			      (config >> RCV_RSM_CFG_OFFSET_SHIFT) + index);
	return true;
}

static bool rsm(const struct adapter *a, const struct packet *p, u32 *context)
{
	if (!(CSR(a, RCV_CTRL) & RCV_CTRL_RCV_RSM_ENABLE_SMASK))
		return false;
	for (u32 rule = 0; rule < RXE_NUM_RSM_INSTANCES; rule++)
		if (rsm_match(a, p, rule, context))
			return true;
	return false;
}

/* Sets the packet's type. The context that it returns may not exist. */
u32 steer(const struct adapter *a, struct packet *p)
{
	u32 context;

	p->type = classify(a, p);
	if (p->type == TYPE_IB && packet_is_management(p))
		return CSR(a, RCV_VL15) & 0xff;
	if (packet_is_multicast(p))
		return CSR(a, RCV_MULTICAST) & 0xff;

	if (rsm(a, p, &context)) {
		/* This is how the driver gets to see a FECN on TID data. */
		if (p->type == TYPE_EXPECTED)
			p->type = TYPE_EAGER;
		return context;
	}
	if (p->type == TYPE_BYPASS)
		return FIELD_OF(CSR(a, RCV_BYPASS), RCV_BYPASS_BYPASS_CONTEXT);
	if (p->type == TYPE_IB)
		return table_byte(a, RCV_QP_MAP_TABLE, packet_qp(p) >> 1);
	return packet_qp(p) & 0xff;
}
