// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "track/names.h"

struct label host_label(const struct names *names, u32 lid, u64 time)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "LID %u", lid);
	return label;
}
