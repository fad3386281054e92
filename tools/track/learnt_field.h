/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fields that lie at no fixed place in a packet, or in no packet at all, and so
 * come from what has been learnt. Only the tool can test them, not the module.
 */
#ifndef TRACK_LEARNT_FIELD_H
#define TRACK_LEARNT_FIELD_H

#include "track/packet_info.h"

/* A number, or for a field whose format is text, that. */
struct learnt_value {
	u64 number;
	const char *text;
	bool numbered; /* @number in decimal is another name for @text */
};

/**
 * struct learnt_field - one; a list of them ends with one that has no name
 * @field: its name, format and values' names; bits[0].width is its width. With
 *	SECRECY_PRIVATE, it is not printed under --mask.
 * @only_in: an expression that passes at least the packets that have it, or NULL
 * @taught_by: one that passes those that it is learnt from, or NULL
 * @get: false if the packet has no such field
 * @lacking: why no packet so far can have had it, or this @text; else NULL
 * @heads: a packet that lacks it is not printed with the rest of its list
 * @unprinted: it is only for filters; -v and --json show all others
 */
struct learnt_field {
	struct field field;
	const char *only_in;
	const char *taught_by;
	bool (*get)(struct packet_info *pi, struct learnt_value *value);
	const char *(*lacking)(const struct knowledge *k, const char *text);
	bool heads;
	bool unprinted;
};

#define LEARNT(text, as, bits_wide, ...)                          \
	{                                                         \
		.name = (text), .format = FORMAT_##as,            \
		.bits = { { .width = (bits_wide) } }, __VA_ARGS__ \
	}

/* Each protocol's list, up to a NULL. */
extern const struct learnt_field *const learnt_fields[];

#endif /* TRACK_LEARNT_FIELD_H */
