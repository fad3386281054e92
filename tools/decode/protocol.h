/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a protocol's code includes. It does not call the protocols that it
 * carries by name: it hands over to the first of their SUMMARY or KNOWN_BYTES
 * rows that fits the packet. Both functions return false if none does, and
 * unroll into direct calls.
 */
#ifndef DECODE_PROTOCOL_H
#define DECODE_PROTOCOL_H

#include "decode/known.h"
#include "decode/summary.h"

static __always_inline bool summary_inside(struct text *t, struct packet *p,
					   enum part_id carrier)
{
	static const struct {
		enum part_id carrier, part;
		void (*summary)(struct text *t, struct packet *p);
	} inner[] = {
#define SUMMARY(outer, part, function) { PART_##outer, PART_##part, function },
#include "decode/protocols.def"
	};

#pragma GCC unroll 256
	for (size_t i = 0; i < ARRAY_SIZE(inner); i++) {
		if (inner[i].carrier == carrier &&
		    packet_has(p, inner[i].part)) {
			inner[i].summary(t, p);
			return true;
		}
	}
	return false;
}

static __always_inline bool keep_inside(struct known_copy *k,
					enum part_id carrier)
{
	static const struct {
		enum part_id carrier, part;
		void (*keep)(struct known_copy *k);
	} inner[] = {
#define KNOWN_BYTES(outer, part, function) \
	{ PART_##outer, PART_##part, function },
#include "decode/protocols.def"
	};

#pragma GCC unroll 256
	for (size_t i = 0; i < ARRAY_SIZE(inner); i++) {
		if (inner[i].carrier == carrier &&
		    packet_has(k->p, inner[i].part)) {
			inner[i].keep(k);
			return true;
		}
	}
	return false;
}

#endif /* DECODE_PROTOCOL_H */
