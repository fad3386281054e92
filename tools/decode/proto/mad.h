/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the management classes share. An attribute that no table of known bytes
 * lists, or a vendor's class, keeps only its headers.
 */
#ifndef DECODE_PROTO_MAD_H
#define DECODE_PROTO_MAD_H

#include "decode/protocol.h"

/**
 * struct attribute_bytes - a list of these ends with one that has no @id
 * @id: the attribute's number
 * @opa: its known bytes in base version 0x80
 * @ib: and in version 1
 * @stride: if it repeats as often as the modifier's top byte says: how far apart
 *
 * The lists leave out keys, reserved bytes and what a program may fill as it likes.
 */
struct attribute_bytes {
	u64 id;
	const struct byte_range *opa;
	const struct byte_range *ib;
	u16 stride;
};

#include "decode/proto/mad_notation.def"

/* mad.c: keep the attribute @id, which lies at @at, as @table says. */
void keep_attribute(const struct known_copy *k,
		    const struct attribute_bytes *table, u16 id, s32 at,
		    u32 modifier);

/* notice.c */
void keep_notice(const struct known_copy *k);

/* rmpp.c */
void summary_segment(struct text *t, struct packet *p);

/* sm_attributes.c */
void keep_sm_attribute(const struct known_copy *k, u16 id, s32 at,
		       u32 modifier);
void summary_sm_attribute(struct text *t, struct packet *p);

/* sa_records.c */
void keep_sa_records(struct known_copy *k);
void summary_sa_record(struct text *t, struct packet *p, u64 method);

#endif /* DECODE_PROTO_MAD_H */
