// SPDX-License-Identifier: GPL-2.0
/* The tables that the protocols' rows make. */
#include "decode/field.h"

#include "decode/field_notation.def"

#define FIELD ROW_AS_FIELD
#define ALSO ROW_AS_ALSO

/* A row with an empty name ends the last field. */
const struct field fields[NR_FIELDS + 1] = {
#include "decode/protocols.def"
	{ .name = "" }
};

#define LAYER_PART ROW_AS_LAYER
#define PART ROW_AS_PART

const struct packet_part parts[NR_PARTS] = {
	[PART_SNC] = { "snc" },
#include "decode/protocols.def"
};
