/* SPDX-License-Identifier: GPL-2.0 */
/* What a packet means, in a line. */
#ifndef DECODE_SUMMARY_H
#define DECODE_SUMMARY_H

#include "decode/field.h"

/* What follows its QP. This may move @p on to its last record. */
void summary_transport(struct text *t, struct packet *p);

/* The end of the line: flags, errors and the length. */
void summary_remarks(struct text *t, struct packet *p);

/* The parts of that line. Each adds clauses that begin with ", " or " ". */
void summary_mad(struct text *t, struct packet *p);
void summary_verbs(struct text *t, struct packet *p);
void ipoib_summary(struct text *t, struct packet *p);
bool ipoib_is_plausible(struct packet *p);
void summary_errors(struct text *t, struct packet *p);

/* What a notice or a trap tells of, or NULL. */
const char *notice_name(struct packet *p);

/* Add @label and a field, if the packet has it. */
static __always_inline bool clause(struct text *t, const char *label,
				   struct packet *p, enum field_id id)
{
	size_t len = t->len;

	text_str(t, label);
	if (text_field(t, p, id))
		return true;
	t->len = len;
	return false;
}

/* The same, unless the field is 0. */
static inline void clause_if_set(struct text *t, const char *label,
				 struct packet *p, enum field_id id)
{
	if (field_value(p, id))
		clause(t, label, p, id);
}

static __always_inline void clause_dec(struct text *t, const char *label,
				       u64 value)
{
	text_str(t, label);
	text_dec(t, value);
}

static __always_inline void clause_hex(struct text *t, const char *label,
				       u64 value)
{
	text_str(t, label);
	text_hex(t, value);
}

#endif /* DECODE_SUMMARY_H */
