// SPDX-License-Identifier: GPL-2.0
/* Subnet management packets. */
#include "decode/proto/mad.h"

#define AGGREGATE_HEADER_LEN 8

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

void smp_keep(struct known_copy *k)
{
	s32 at = k->p->layers.payload;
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
		keep_sm_attribute(k, k->attribute, p->at[PART_SMP_ATTR],
				  field_value(p, FIELD_MAD_MODIFIER));
}

static void put_route(struct text *t, struct packet *p)
{
	const u8 *path = field_bytes(p, FIELD_DR_PATH, NULL);
	u32 hops = min(field_value(p, FIELD_DR_HOP_COUNT), 63ULL);

	if (!path)
		return;
	text_str(t, ", path 0");
	for (u32 i = 1; i <= hops; i++)
		clause_dec(t, ",", path[i]);
}

static void put_aggregate(struct text *t, struct packet *p)
{
	const char *label = " of ";
	u64 last = UINT64_MAX;

	do {
		u64 attribute = field_value(p, FIELD_AGGREGATE_ATTR);
		bool failed = field_value(p, FIELD_AGGREGATE_ERROR);

		if (attribute != last || failed)
			clause(t, label, p, FIELD_AGGREGATE_ATTR);
		if (failed)
			text_str(t, " (failed)");
		summary_sm_attribute(t, p);
		label = " + ";
		last = attribute;
	} while (packet_next_record(p));
}

void smp_summary(struct text *t, struct packet *p)
{
	if (packet_has(p, PART_AGGREGATE)) {
		put_aggregate(t, p);
	} else {
		clause_if_set(t, ", modifier ", p, FIELD_MAD_MODIFIER);
		summary_sm_attribute(t, p);
	}
	put_route(t, p);
}
