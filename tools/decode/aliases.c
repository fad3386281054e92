// SPDX-License-Identifier: GPL-2.0
#include "decode/aliases.h"

const struct alias aliases[] = {
	{ "inbound", "direction == inbound" },
	{ "outbound", "direction == outbound" },
	{ "rc", "opcode <= 0x1f" },
	{ "uc", "opcode in {0x20..0x3f}" },
	{ "ud", "opcode in {0x60..0x7f} or fm" },
	{ "cnp", "opcode == cnp" },
	{ "bypass", "pbc.pbcpacketbypass == 1 or rhf.rcvtype == bypass" },
	{ "error", "rhf.errors != 0 or rhf.rcvtype in {error, 5..7}" },
	{ "nak", "aeth.syndrome & 0xa0 == 0x20 or opcode == psm2_nak" },
	{ "multicast",
	  "9b.dlid 0xc000..0xfffe or 16b.dlid 0xf00000..0xfffffe" },
	{ "none", "not snc" },
	{ "lid", NULL, { FIELD_SLID, FIELD_DLID } },
#define ALIAS(...) { __VA_ARGS__ },
#include "decode/protocols.def"
	{}
};
