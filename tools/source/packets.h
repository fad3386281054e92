/* SPDX-License-Identifier: GPL-2.0 */
/* Batches out of what a file has in its buffer. */
#ifndef SOURCE_PACKETS_H
#define SOURCE_PACKETS_H

#include "source/file.h"
#include "stream/batch.h"

/* Our own ERF records are a batch as they lie. False if none comes next. */
bool packets_in_place(struct file *f, struct item *item);

/* Convert the packet in @unit, of @size bytes, and those that follow it. */
void packets_copy(struct file *f, struct unit *unit, size_t size,
		  struct item *item);

/* A time by @origin's clock, once that is put right. */
static inline u64 origin_time(const struct origin *origin, u64 time)
{
	if (likely(!origin->offset))
		return time;
	return origin->offset < 0 ? time_after(time, -(u64)origin->offset) :
				    time_before(time, origin->offset);
}

static inline u64 unit_time(const struct unit *unit,
			    const struct origin *origin)
{
	const struct erf_header *erf = (const void *)unit->data;
	bool own = unit->kind == UNIT_RECORD && !unit->time;

	return origin_time(origin, own ? __le64_to_cpu(erf->time) : unit->time);
}

#endif /* SOURCE_PACKETS_H */
