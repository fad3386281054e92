/* SPDX-License-Identifier: GPL-2.0 */
/* A run's account of its packets. */
#ifndef STREAM_TALLY_H
#define STREAM_TALLY_H

#include <opasnc/base.h>

/**
 * struct tally - what has become of the packets that a source gave
 * @filtered: rejected by a filter of the tool's own
 * @discarded: past a count or a time limit
 * @delivered: all the others
 * @saved: of those, how many are in a file
 * @unwritten: how many should be, but for a write error
 * @bytes: written to files
 * @frame: Wireshark's number for the last frame written
 * @hung_up: the output was a pipe, and its reader has gone
 */
struct tally {
	u64 filtered;
	u64 discarded;
	u64 delivered;
	u64 saved;
	u64 unwritten;
	u64 bytes;
	u64 frame;
	bool hung_up;
};

#endif /* STREAM_TALLY_H */
