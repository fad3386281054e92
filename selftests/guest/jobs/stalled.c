// SPDX-License-Identifier: GPL-2.0
/*
 * stalled [COUNT PAYLOAD]: open a context on hfi1_1 that reads nothing, and print
 * its number. Send it COUNT eager packets from a context on hfi1_0, each with
 * PAYLOAD bytes, a multiple of 64; or with no arguments, wait.
 * stalled COUNT PAYLOAD CONTEXT sends them to that context instead.
 */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "queue.h"

#define BLOCK 64
#define KDETH_QP 0x800000
#define PSM2_SHORT 0xc2

/* The lab's adapter sends at once, so there is no need to wait for credits. */
static void send_to(uint32_t context, uint32_t count, uint32_t payload)
{
	struct context c = context_open("/dev/hfi1_0");
	size_t len = c.info.credits * BLOCK, at = 0;
	volatile uint64_t *first =
		context_map(&c, c.base.pio_bufbase_sop, len, PROT_WRITE);
	volatile uint64_t *rest =
		context_map(&c, c.base.pio_bufbase, len, PROT_WRITE);
	uint64_t dwords = (BLOCK + payload) / 4;

	for (uint64_t psn = 0; psn < count; psn++) {
		/* The PBC, an LRH from LID 1 to LID 2, a BTH and a KDETH header. */
		const uint64_t header[BLOCK / 8] = {
			dwords,
			htobe64(0x0002000200000001 | (dwords - 1) << 16),
			htobe64((uint64_t)PSM2_SHORT << 56 | 0x8001ULL << 32 |
				KDETH_QP | context),
			htobe32(psn) | 1ULL << 62,
		};

		for (uint32_t i = 0; i < dwords / 2;
		     i++, at = (at + 1) % (len / 8)) {
			if (i < BLOCK / 8)
				first[at] = header[i];
			else
				rest[at] = psn << 32 | i;
		}
	}
}

int main(int argc, char **argv)
{
	struct context stalled = context_open("/dev/hfi1_1");

	printf("%u\n", stalled.info.ctxt);
	fflush(stdout);
	if (argc < 3)
		return pause();
	send_to(argc > 3 ? atoi(argv[3]) : stalled.info.ctxt, atoi(argv[1]),
		atoi(argv[2]));
	return 0;
}
