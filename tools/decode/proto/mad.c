// SPDX-License-Identifier: GPL-2.0
/* The header of management datagrams. */
#include "decode/proto/mad.h"

/* The tables here test nothing but the class, or its low bits. */
static const char *name_in_class(const struct value_names *names, u8 class,
				 u16 value)
{
	const char *name = NULL;

	for (; names && !name; names = names->next)
		if ((class & (BIT(names->when.bits.width) - 1)) ==
		    names->when.low)
			name = name_of(names, value);
	return name;
}

const char *mad_attribute_name(u8 class, u16 attribute)
{
	return name_in_class(&attribute_names, class, attribute);
}

const char *mad_status_name(u8 class, u16 status)
{
	if (class == CLASS_SM_DIRECTED)
		status &= 0x7fff;
	if (status & 0x03)
		status &= status & 0x01 ?: 0x02;
	else if (status & 0x1c)
		status &= 0x1c;
	return name_in_class(&status_names, class, status);
}

void keep_attribute(const struct known_copy *k,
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

void mad_keep(struct known_copy *k)
{
	struct packet *p = k->p;
	s32 at = p->layers.payload;

	k->attribute = field_value(p, FIELD_MAD_ATTR);
	k->opa = field_value(p, FIELD_MAD_VERSION) == BASE_OPA;
	keep_range(k, at, at + 18);
	keep_range(k, at + 20, at + MAD_HEADER_LEN);
	if (k->opa || field_value(p, FIELD_MAD_VERSION) == BASE_IB)
		keep_inside(k, PART_MAD);
}

/* A number needs a @label to say what it is; a name does not. */
static void put_named(struct text *t, const char *label, struct packet *p,
		      enum field_id id)
{
	clause(t, field_value_name(p, id, field_value(p, id)) ? " " : label, p,
	       id);
}

static void put_heading(struct text *t, struct packet *p, u64 rmpp)
{
	if (packet_has(p, PART_SMP))
		text_str(t, " SM");
	else
		put_named(t, " MAD class ", p, FIELD_MAD_CLASS);
	/* These carry the other side's method, which would mislead. */
	if (rmpp > RMPP_DATA)
		clause(t, " RMPP ", p, FIELD_RMPP_TYPE);
	else if (!field_row(p, FIELD_CM_LOCAL_ID))
		put_named(t, " method ", p, FIELD_MAD_METHOD);
	put_named(t, " attribute ", p, FIELD_MAD_ATTR);
	clause_if_set(t, ", status ", p, FIELD_STATUS);
}

void summary_mad(struct text *t, struct packet *p)
{
	u64 rmpp = field_value(p, FIELD_RMPP_ACTIVE) ?
			   field_value(p, FIELD_RMPP_TYPE) :
			   0;
	u64 class;

	if (!field_get(p, FIELD_MAD_CLASS, &class)) {
		text_str(t, " MAD");
		return;
	}
	put_heading(t, p, rmpp);
	if (rmpp > RMPP_DATA) {
		clause(t, ", segment ", p, FIELD_RMPP_SEGMENT);
		clause(t, ", window ", p, FIELD_RMPP_WINDOW);
		clause_if_set(t, ", reason ", p, FIELD_RMPP_STATUS);
	} else {
		summary_inside(t, p, PART_MAD);
	}
	if (rmpp == RMPP_DATA)
		summary_segment(t, p);
	clause(t, ", tid ", p, FIELD_MAD_TID);
}
