// SPDX-License-Identifier: GPL-2.0
#include "decode/aliases.h"

/* A job's full eager buffers, or a gap in its flow of expected packets. */
#define NO_DAMAGE \
	"(kdeth and not tidrdma and ((rhf.rcvtype == 1 and rhf.errors == 0x40) or (rhf.rcvtype == 0 and rhf.errors & 0x7c7 == 0)))"

const struct alias aliases[] = {
	{ "inbound", "direction == inbound" },
	{ "outbound", "direction == outbound" },
	{ "rc", "opcode <= 0x1f" },
	{ "uc", "opcode in {0x20..0x3f}" },
	{ "ud", "opcode in {0x60..0x7f} or fm" },
	{ "cnp", "opcode == cnp" },
	{ "bypass", "pbc.pbcpacketbypass == 1 or rhf.rcvtype == bypass" },
	{ "error",
	  "rhf.rcvtype in {error, 5..7} or (rhf.errors != 0 and not " NO_DAMAGE
	  ")" },
	{ "nak",
	  "aeth.syndrome & 0xa0 == 0x20 or opcode == psm2_nak or opx.subtype in {3, 0x30}" },
	{ "multicast",
	  "9b.dlid 0xc000..0xfffe or 16b.dlid 0xf00000..0xfffffe" },
	{ "none", "not snc" },
	{ "lid", NULL, { FIELD_SLID, FIELD_DLID } },
#define ALIAS(...) { __VA_ARGS__ },
#include "decode/protocols.def"
	{}
};
