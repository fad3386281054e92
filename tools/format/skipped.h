/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a file that are no Omni-Path packets. */
#ifndef FORMAT_SKIPPED_H
#define FORMAT_SKIPPED_H

#include <opasnc/erf.h>

/**
 * struct skipped - how many of each kind
 * @by_type: ERF records, by type without ERF_MORE
 * @too_short: those that end inside their own headers
 * @not_erf: packets of other link types
 * @linktype: that of the last of them
 */
struct skipped {
	u64 by_type[ERF_MORE];
	u64 too_short;
	u64 not_erf;
	u16 linktype;
};

bool skipped_any(const struct skipped *skipped);
void skipped_report(const struct skipped *skipped, const char *file);
const char *linktype_name(u16 linktype);

#endif /* FORMAT_SKIPPED_H */
