/* SPDX-License-Identifier: GPL-2.0 */
/* Which host has which LID. */
#ifndef TRACK_NAMES_H
#define TRACK_NAMES_H

#include "base/table.h"

struct names {
	struct table table;
};

struct label {
	char text[96];
};

/* What to call the holder of @lid at @time, in a sentence. */
struct label host_label(const struct names *names, u32 lid, u64 time);

#endif /* TRACK_NAMES_H */
