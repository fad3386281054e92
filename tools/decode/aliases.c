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
	{ "none", "not snc" },
	{ "lid", NULL, { FIELD_SLID, FIELD_DLID } },
	{ "gid", NULL, { FIELD_GRH_SGID, FIELD_GRH_DGID } },
	{ "ip.addr", NULL, { FIELD_IP_SRC, FIELD_IP_DST } },
	{ "ipv6.addr", NULL, { FIELD_IPV6_SRC, FIELD_IPV6_DST } },
	{ "sa.mgid", NULL, { FIELD_MC_MGID, FIELD_MC_MGID } },
	{ "sa.portgid", NULL, { FIELD_MC_PORT_GID, FIELD_MC_PORT_GID } },
	{}
};
