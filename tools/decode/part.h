/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the tables say where something lies in a packet. It is all data, so that
 * the printer can follow it and the filter compiler can turn it into code.
 */
#ifndef DECODE_PART_H
#define DECODE_PART_H

#include <opasnc/layers.h>

#include "decode/notation.def"
#include "decode/numbers.h"

/* The address is an offset from the start of a part, not of a layer. */
#define IN_PART 0x800000
/* The SnC header's port number, which the module has no load for. */
#define LOAD_PORT (OPASNC_LOAD_META | OPASNC_LOAD_OFFSET)

/* Some bits of the word at one of the filter addresses of <linux/opasnc.h>. */
struct bit_range {
	u32 address;
	u8 shift;
	u8 width;
};

/**
 * struct condition - a condition on a packet; all zeros is always true
 * @bits: what to look at. A word that is not there counts as 0.
 * @low: the least value that passes
 * @high: the greatest
 * @negated: those are the values that fail
 * @soft: where it fails, the bytes mean nothing but may still hold a key
 */
struct condition {
	struct bit_range bits;
	u32 low;
	u32 high;
	bool negated;
	bool soft;
};

/* A part is a header, a record or an attribute. The layers come first. */
enum part_id {
#define LAYER_PART ROW_AS_LAYER_ID
#include "decode/protocols.def"
	PART_SNC = OPASNC_NR_LAYERS, /* every packet has it */
#define PART(id, ...) PART_##id,
#include "decode/protocols.def"
	NR_PARTS
};

/*
 * A part lies at @offset in @parent if the @tests, on the parent, all pass. A
 * position that is @ahead is in a later record: it is for filters, which cannot
 * step from one record to the next.
 */
struct position {
	enum part_id parent;
	u32 offset;
	struct condition tests[5];
	bool ahead;
};

/* At most one of a part's positions fits a packet. The last has no test. */
struct packet_part {
	const char *name;
	const struct position *positions;
};

extern const struct packet_part parts[NR_PARTS];

#endif /* DECODE_PART_H */
