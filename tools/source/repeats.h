/* SPDX-License-Identifier: GPL-2.0 */
/* Knows a packet or an event that an overlapping capture has already given. */
#ifndef SOURCE_REPEATS_H
#define SOURCE_REPEATS_H

#include "stream/stream.h"

/* pcapng and other programs round a time to the nanosecond. */
#define SAME_TIME (2 * ERF_SECOND / NSEC_PER_SEC)

/* Two captures that run at once stamp a packet one after the other. */
#define NEAR_TIME ERF_MILLISECOND

/**
 * struct repeats - what has been seen lately
 * @slots: two hash tables, of which the older is emptied when the newer is full
 * @generation: the number of the newer
 * @used: its entries
 */
struct repeats {
	struct repeat *slots;
	u32 generation;
	u32 used;
};

/**
 * struct fingerprint - a packet or an event, as one file has it
 * @digest: of what it is
 * @time: when
 * @port: where
 * @file: a number for the file
 * @captures: how many captures of @port may have been joined in that file
 * @slack: how far another file's time for it may be off
 */
struct fingerprint {
	u64 digest;
	u64 time;
	const struct port *port;
	u32 file;
	u32 captures;
	u64 slack;
};

u64 digest_packet(const struct record *rec);
u64 digest_event(const struct item *item);

/* Of equal things, as many are new as the file with the most of them holds. */
bool repeats_has(struct repeats *r, const struct fingerprint *copy);

/* A nameless port is the one on which its packet was seen at the same time. */
const struct port *repeats_port(struct repeats *r,
				const struct fingerprint *copy);

/* How much of a counter's rise has not been told. Captures read it apart. */
u64 repeats_rise(struct repeats *r, const struct item *item, u32 file);
void repeats_free(struct repeats *r);

#endif /* SOURCE_REPEATS_H */
