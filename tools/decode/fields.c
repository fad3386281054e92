// SPDX-License-Identifier: GPL-2.0
/* The tables of fields and parts. A row with an empty name ends the last field. */
#include "decode/field.h"

#include "decode/field_notation.def"

const struct field fields[NR_FIELDS + 1] = {
#include "decode/fields.def"
	{ .name = "" }
};

const struct packet_part parts[NR_PARTS] = {
#include "decode/parts.def"
};
