/* SPDX-License-Identifier: GPL-2.0 */
/* What a management datagram is about, and that in words. */
#ifndef REPORT_SUBJECT_H
#define REPORT_SUBJECT_H

#include "report/sighting.h"

/* It is compared and hashed as bytes, and so has no padding. */
struct subject {
	struct lids lids; /* 0 on a directed route, where each hop has its own */
	u8 class;
	u8 method;
	u16 attribute;
	u32 nr_hops;
	u8 hops[8]; /* the first of them */
};

void subject_init(struct subject *subject, struct sighting *s);

/*
 * Add @claim as one about @subject, which claim->what may tell apart further.
 * @format says what happened to it.
 */
__printf(4, 5) void subject_note(struct findings *findings,
				 const struct subject *subject,
				 struct claim *claim, const char *format, ...);

/* The name, or else the number. */
void text_class(struct text *text, u8 class);
void text_attribute(struct text *text, u8 class, u16 attribute);

#endif /* REPORT_SUBJECT_H */
