// SPDX-License-Identifier: GPL-2.0
/* A layout that does not fit the driver ends in a reason, never in a crash. */
#include <poll.h>

#include "reader.h"

static void try_layout(const u32 *offsets, bool must_fail)
{
	struct opasnc_start args = all_packets();
	struct pollfd waiter = { open_device() };
	struct opasnc_reason reason;

	require(!module_set_layout(&module, offsets));
	if (!ioctl(waiter.fd, OPASNC_IOC_START, &args))
		poll(&waiter, 1, must_fail ? 120000 : 200);
	require(!ioctl(waiter.fd, OPASNC_IOC_REASON, &reason));
	printf("%s\n", *reason.text ? reason.text : "not noticed");
	require(!must_fail || *reason.text);
	close(waiter.fd);
}

static void try_offset(u32 which, u32 offset, bool must_fail)
{
	u32 offsets[OPASNC_NR_OFFSETS];

	if (layout[which] == OPASNC_OFF_UNKNOWN)
		return;
	memcpy(offsets, layout, sizeof(layout));
	offsets[which] = offset;
	printf("offset %u is %u, not %u: ", which, offset, layout[which]);
	fflush(stdout);
	try_layout(offsets, must_fail);
}

/* There is traffic on every path. Each offset in turn is the one that is wrong. */
void case_layouts(u32 count)
{
	u32 offsets[OPASNC_NR_OFFSETS] = {};

	for (u32 i = 0; i < count; i++) {
		u32 which = i % OPASNC_NR_OFFSETS;

		if (i < OPASNC_NR_OFFSETS)
			try_offset(which, layout[which] + 8, true);
		else
			try_offset(which,
				   random_below(&seed, 64)
					   << random_below(&seed, 15),
				   false);
	}

	offsets[0] = UINT32_MAX;
	require(module_set_layout(&module, offsets));
	require(!module_set_layout(&module, layout));
}
