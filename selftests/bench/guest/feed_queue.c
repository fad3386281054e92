// SPDX-License-Identifier: GPL-2.0
/*
 * feed_queue SIZE COUNT SECONDS: open a user context on hfi1_0, put entries for
 * COUNT eager packets of SIZE bytes in its queue as the chip would, and wait.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../guest/jobs/queue.h"

#define BURST 1024
#define HEADER_WORDS 7
#define RHF_EAGER (1 << 12 | 1 << 15)

int main(int argc, char **argv)
{
	/* A link header that a BTH follows, and the opcode of a short message. */
	const uint8_t header[HEADER_WORDS * 8] = { [1] = 2, [8] = 0xc2 };
	struct queue queue;
	uint64_t at;

	if (argc != 4)
		errx(2, "usage: feed_queue SIZE COUNT SECONDS");
	queue = queue_open("/dev/hfi1_0");
	at = queue.entry_words - 1 - HEADER_WORDS;
	for (uint64_t n = 0; n < (uint64_t)atol(argv[2]); n++) {
		uint64_t *entry =
			queue.words + n % queue.entries * queue.entry_words;
		uint64_t rhf = 2 * at << 44 | (n % 13 + 1) << 28 | RHF_EAGER |
			       atoi(argv[1]) / 4;

		if (n % BURST == 0)
			usleep(20000);
		memcpy(entry + at, header, sizeof(header));
		__atomic_store_n(entry + at + HEADER_WORDS, rhf,
				 __ATOMIC_RELEASE);
	}
	return sleep(atoi(argv[3]));
}
