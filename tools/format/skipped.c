// SPDX-License-Identifier: GPL-2.0
#include "base/log.h"
#include "base/text.h"
#include "format/skipped.h"

static const char *const type_names[ERF_MORE] = {
	[1] = "HDLC",
	[2] = "Ethernet",
	[3] = "ATM",
	[4] = "AAL5",
	[5] = "multichannel HDLC",
	[6] = "multichannel raw",
	[7] = "multichannel ATM",
	[8] = "multichannel raw channel",
	[9] = "multichannel AAL5",
	[10] = "coloured HDLC",
	[11] = "coloured Ethernet",
	[12] = "multichannel AAL2",
	[13] = "IP counters",
	[14] = "TCP flow counters",
	[15] = "DSM HDLC",
	[16] = "DSM Ethernet",
	[17] = "coloured multichannel HDLC",
	[18] = "AAL2",
	[19] = "hashed HDLC",
	[20] = "hashed Ethernet",
	[22] = "IPv4",
	[23] = "IPv6",
	[24] = "raw link",
	[25] = "InfiniBand link",
	[ERF_TYPE_PAD] = "padding",
};

/* Those that a capture from a cluster is likely to have. */
const char *linktype_name(u16 linktype)
{
	switch (linktype) {
	case 1:
		return "Ethernet";
	case 101:
		return "raw IP";
	case 113:
	case 276:
		return "Linux cooked";
	case 242:
		return "IPoIB";
	case 247:
		return "InfiniBand";
	default:
		return "another";
	}
}

bool skipped_any(const struct skipped *skipped)
{
	for (size_t type = 0; type < ARRAY_SIZE(skipped->by_type); type++)
		if (skipped->by_type[type] && type != ERF_TYPE_PAD)
			return true;
	return skipped->not_erf || skipped->too_short;
}

void skipped_report(const struct skipped *skipped, const char *file)
{
	for (size_t type = 0; type < ARRAY_SIZE(skipped->by_type); type++) {
		u64 count = skipped->by_type[type];

		if (count)
			log_msg("%s: skipped %llu record%s of ERF type %zu (%s), not Omni-Path",
				file, count, plural(count), type,
				type_names[type] ?: "unknown");
	}
	if (skipped->not_erf)
		log_msg("%s: skipped %llu packet%s of a link type other than ERF (%s)",
			file, skipped->not_erf, plural(skipped->not_erf),
			linktype_name(skipped->linktype));
	if (skipped->too_short)
		log_msg("%s: skipped %llu record%s too short for the ERF and SnC headers",
			file, skipped->too_short, plural(skipped->too_short));
}
