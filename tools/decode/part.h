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
	PART_9B = OPASNC_LAYER_9B,
	PART_16B = OPASNC_LAYER_16B,
	PART_FM = OPASNC_LAYER_FM,
	PART_GRH = OPASNC_LAYER_GRH,
	PART_BTH = OPASNC_LAYER_BTH,
	PART_DETH = OPASNC_LAYER_DETH,
	PART_RETH = OPASNC_LAYER_RETH,
	PART_AETH = OPASNC_LAYER_AETH,
	PART_ATOMIC = OPASNC_LAYER_ATOMIC,
	PART_ATOMIC_ACK = OPASNC_LAYER_ATOMIC_ACK,
	PART_IMM = OPASNC_LAYER_IMM,
	PART_IETH = OPASNC_LAYER_IETH,
	PART_KDETH = OPASNC_LAYER_KDETH,
	PART_PAYLOAD = OPASNC_LAYER_PAYLOAD,
	PART_MAD = OPASNC_LAYER_MAD,
	PART_IPOIB = OPASNC_LAYER_IPOIB,
	PART_SNC = OPASNC_NR_LAYERS, /* every packet has it */
	PART_PBC,
	PART_RHF,
	PART_PSM,
	PART_OPX,
	PART_TID_RDMA,
	PART_IP,
	PART_IPV6,
	PART_ARP,
	PART_SMP,
	PART_BY_LID,
	PART_DR,
	PART_SMP_DATA,
	PART_SMP_ATTR,
	PART_RMPP,
	PART_SA,
	PART_PA,
	PART_PM,
	PART_CM,
	PART_CM_REQ,
	PART_CM_IP,
	PART_CM_REP,
	PART_CM_REJ,
	/* These two repeat, and may hold the ones below. */
	PART_AGGREGATE,
	PART_SA_RECORD,
	PART_SA_LID,
	PART_CLASSPORTINFO,
	PART_NOTICE,
	PART_INFORMINFO,
	PART_NODEINFO,
	PART_NODEDESC,
	PART_PORTINFO,
	PART_PORTINFO_IB,
	PART_PORTSTATES,
	PART_SMINFO,
	PART_PATH,
	PART_MCMEMBER,
	PART_SERVICE,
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
