/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_HFI1_QUEUE_H
#define OPASNC_HFI1_QUEUE_H

#include "driver.h"

/* Entries to read at a time, which bounds how long interrupts are off. */
#define QUEUE_BATCH 8

/* A place in the stream of entries. */
struct queue_cursor {
	u32 slot;
	u32 sequence; /* that the entry will have: 1 to 13 */
};

/**
 * struct hfi1_queue - our place in one user context's receive queue
 * @rcd: the driver's context, or NULL if there is none to read
 * @tap: where its packets go
 * @entries: the header queue
 * @nr_entries: its length
 * @entry_len: bytes in an entry
 * @marks: for the record of @next
 * @next: the entry to read next
 * @prev_sequence: the sequence in the slot before it, until the chip laps us
 * @prev_checksum: of that slot's words, when we last looked
 * @backlog: entries from @next on that are older than the capture
 * @caught_up: when we last found nothing new, in monotonic nanoseconds
 * @ahead: the first entry that the look-ahead has not seen
 * @ahead_buffer: the eager buffer of the last entry that it saw use one
 * @buffer: the same for the entries before @next, or U32_MAX
 * @buffers_ahead: how many buffers @ahead_buffer is past @buffer
 */
struct hfi1_queue {
	const void *rcd;
	struct opasnc_tap *tap;
	const u8 *entries;
	u32 nr_entries;
	u32 entry_len;
	struct erf_marks marks;

	struct queue_cursor next;
	u32 prev_sequence;
	u64 prev_checksum;
	u32 backlog;
	u64 caught_up;

	struct queue_cursor ahead;
	u32 ahead_buffer;
	u32 buffer;
	u32 buffers_ahead;
};

enum queue_start {
	QUEUE_FROM_NOW,
	QUEUE_FROM_OLDEST,
};

/* The caller keeps the context alive, and interrupts off, for each of these. */
bool hfi1_queue_open(struct hfi1_queue *queue, struct opasnc_tap *tap,
		     u32 context, const void *rcd, enum queue_start start);

/* Read up to @budget entries, through OPA_MAX_LEN bytes at @bounce. */
u32 hfi1_queue_read(struct hfi1_queue *queue, u8 *bounce, u32 budget);

#endif /* OPASNC_HFI1_QUEUE_H */
