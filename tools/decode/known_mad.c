// SPDX-License-Identifier: GPL-2.0
/*
 * The known bytes of management datagrams. An attribute that attributes.def does
 * not list, or a vendor's class, keeps only its headers.
 */
#include "decode/known.h"

#define ATTR_PATH_RECORD 0x35
#define IB_DATA 64 /* where an InfiniBand performance MAD has its attribute */
#define AGGREGATE_HEADER_LEN 8
#define CM_IP_LEN 36

/**
 * struct attribute_bytes - a list of these ends with one that has no @id
 * @id: the attribute's number
 * @opa: its known bytes in base version 0x80
 * @ib: and in version 1
 * @stride: if it repeats as often as the modifier's top byte says: how far apart
 */
struct attribute_bytes {
	u64 id;
	const struct byte_range *opa;
	const struct byte_range *ib;
	u16 stride;
};

#include "decode/attributes.def"

static void keep_attribute(const struct known_copy *k,
			   const struct attribute_bytes *table, u16 id, s32 at,
			   u32 modifier)
{
	u32 count = max(modifier >> 24, 1U);

	while (table->id && table->id != id)
		table++;
	if (!k->opa) {
		keep_list(k, at, table->ib);
		return;
	}
	for (; count--; at += table->stride) {
		keep_list(k, at, table->opa);
		if (!table->stride)
			break;
	}
}

static void keep_notice(const struct known_copy *k)
{
	s32 at = k->p->at[PART_NOTICE];

	keep_range(k, at, at + (k->opa ? 12 : 10));
	if (k->opa)
		keep_range(k, at + 16, at + 32);
	keep_attribute(k, traps, field_value(k->p, FIELD_NOTICE_TRAP), at, 0);
}

static void keep_sm_attribute(const struct known_copy *k, u16 id, s32 at,
			      u32 modifier)
{
	if (packet_has(k->p, PART_NOTICE))
		keep_notice(k);
	else
		keep_attribute(k, sm_attributes, id, at, modifier);
}

static void keep_aggregate(const struct known_copy *k)
{
	struct packet *p = k->p;
	bool asks = field_value(p, FIELD_MAD_METHOD) == METHOD_GET;

	do {
		s32 at = p->at[PART_AGGREGATE] + AGGREGATE_HEADER_LEN;
		s32 len = 8 * field_value(p, FIELD_AGGREGATE_LENGTH);
		struct known_copy part = *k;
		u32 modifier = 0;

		part.end = min(k->end, at + len);
		keep_range(k, at - AGGREGATE_HEADER_LEN, at);
		packet_word(p, at - 4, &modifier);
		if (!asks && !field_value(p, FIELD_AGGREGATE_ERROR))
			keep_sm_attribute(&part,
					  field_value(p, FIELD_AGGREGATE_ATTR),
					  at, modifier);
	} while (packet_next_record(p));
}

static void keep_smp(const struct known_copy *k, s32 at, u16 id)
{
	struct packet *p = k->p;

	if (packet_has(p, PART_DR) && k->opa) {
		keep_range(k, at + 32, at + 168);
	} else if (packet_has(p, PART_DR)) {
		keep_range(k, at + 32, at + 36);
		keep_range(k, at + 128, at + 256);
	}
	if (packet_has(p, PART_AGGREGATE))
		keep_aggregate(k);
	else if (packet_has(p, PART_SMP_ATTR))
		keep_sm_attribute(k, id, p->at[PART_SMP_ATTR],
				  field_value(p, FIELD_MAD_MODIFIER));
}

static void keep_records(struct known_copy *k, u16 id)
{
	struct packet *p = k->p;

	k->end = min(k->end, packet_records_end(p));
	if (field_value(p, FIELD_MAD_METHOD) == METHOD_GET_TRACE_TABLE)
		id = ATTR_PATH_RECORD;
	if (packet_has(p, PART_NOTICE))
		keep_notice(k);
	if (!packet_has(p, PART_SA_RECORD) &&
	    (field_value(p, FIELD_RMPP_FIRST) || !packet_next_record(p)))
		return;
	do
		keep_attribute(k, sa_records, id, p->at[PART_SA_RECORD], 0);
	while (packet_next_record(p));
}

static void keep_rmpp(struct known_copy *k, s32 at, u16 id)
{
	struct packet *p = k->p;

	keep_range(k, at + MAD_HEADER_LEN, at + MAD_HEADER_LEN + 4);
	if (field_value(p, FIELD_RMPP_ACTIVE) &&
	    field_row(p, FIELD_RMPP_SEGMENT))
		keep_range(k, at + MAD_HEADER_LEN, at + RMPP_HEADERS_LEN);
	if (packet_has(p, PART_SA) || packet_has(p, PART_PA)) {
		keep_range(k, at + 44, at + 46);
		keep_range(k, at + 48, at + SA_HEADERS_LEN);
	}
	if (packet_has(p, PART_SA))
		keep_records(k, id);
}

static void keep_pm(const struct known_copy *k, s32 at, u16 id)
{
	bool answered = field_value(k->p, FIELD_MAD_METHOD) & METHOD_RESPONSE &&
			!field_value(k->p, FIELD_STATUS);

	keep_attribute(k, answered ? pm_replies : pm_requests, id,
		       at + (k->opa ? MAD_HEADER_LEN : IB_DATA), 0);
}

static void keep_cm(const struct known_copy *k, s32 at, u16 id)
{
	struct packet *p = k->p;

	keep_attribute(k, cm_messages, id, at + MAD_HEADER_LEN, 0);
	if (packet_has(p, PART_CM_IP))
		keep_range(k, p->at[PART_CM_IP], p->at[PART_CM_IP] + CM_IP_LEN);
}

void mad_keep(struct known_copy *k)
{
	struct packet *p = k->p;
	u16 id = field_value(p, FIELD_MAD_ATTR);
	s32 at = p->layers.payload;

	k->opa = field_value(p, FIELD_MAD_VERSION) == BASE_OPA;
	keep_range(k, at, at + 18);
	keep_range(k, at + 20, at + MAD_HEADER_LEN);
	if (!k->opa && field_value(p, FIELD_MAD_VERSION) != BASE_IB)
		return;
	if (packet_has(p, PART_SMP))
		keep_smp(k, at, id);
	else if (packet_has(p, PART_RMPP))
		keep_rmpp(k, at, id);
	else if (packet_has(p, PART_PM))
		keep_pm(k, at, id);
	else if (packet_has(p, PART_CM))
		keep_cm(k, at, id);
}
