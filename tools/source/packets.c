// SPDX-License-Identifier: GPL-2.0
#include <sys/types.h>

#include "base/alloc.h"
#include "source/foreign.h"
#include "source/packets.h"
#include "stream/batch.h"

static void set_batch(struct file *f, const u8 *data, const struct record *last,
		      u64 count, struct item *item)
{
	const struct batch whole = {
		.frame = 1,
		.file = f->origins.path,
		.registry = f->origins.registry,
	};

	batch_part(&whole, record_at(data), last, f->frames, count, item);
	f->frames += count;
	f->has_packets = true;
}

static inline void count_packet(struct file_port *in_file,
				const struct record *rec)
{
	in_file->packets++;
	in_file->last = record_time(rec);
	if (unlikely(rec->erf.lctr))
		in_file->hinted += __be16_to_cpu(rec->erf.lctr);
}

static inline bool in_our_form(const struct record *rec, size_t left)
{
	size_t least = sizeof(*rec) + sizeof(struct snc_header);

	if (left < least || rec->erf.type != (ERF_TYPE_OPA_SNC | ERF_MORE) ||
	    __be16_to_cpu(rec->erf.wlen) < sizeof(struct snc_header))
		return false;
	if (unlikely(rec->host.type != ERF_EXT_HOST)) {
		if (rec->host.type != (ERF_EXT_HOST | ERF_MORE) ||
		    record_marks(rec)->type != ERF_EXT_MARKS)
			return false;
		least += sizeof(struct erf_marks);
	}
	return record_size(rec) >= least && record_size(rec) <= left;
}

/* Pass the records from @rec on that have its port. Returns the last of them. */
static inline const struct record *run_of_port(const struct record *rec,
					       const u8 *end, u64 *count,
					       struct file_port *in_file)
{
	const u64 key = port_key(&rec->host, rec->erf.flags);
	const struct record *last;
	u64 run = 0;

	do {
		if (unlikely(rec->erf.lctr))
			in_file->hinted += __be16_to_cpu(rec->erf.lctr);
		last = rec;
		rec = record_next(rec);
		run++;
	} while (in_our_form(rec, end - (const u8 *)rec) &&
		 port_key(&rec->host, rec->erf.flags) == key);
	in_file->packets += run;
	in_file->last = record_time(last);
	*count += run;
	return last;
}

bool packets_in_place(struct file *f, struct item *item)
{
	const struct record *rec = record_at(f->in.data), *last = NULL;
	const u8 *end = f->in.end;
	u64 count = 0;

	for (; in_our_form(rec, end - (const u8 *)rec);
	     rec = record_next(last)) {
		const struct origin *origin = origin_get(
			&f->origins, port_key(&rec->host, rec->erf.flags), 0);

		if (!origin->untouched)
			break;
		last = run_of_port(rec, end, &count, origin->in_file);
	}
	if (!last)
		return false;
	set_batch(f, f->in.data, last, count, item);
	f->in.data += item->packets.size;
	return true;
}

void packets_copy(struct file *f, struct unit *unit, size_t size,
		  struct item *item)
{
	struct container *c = &f->container;
	const struct record *last;
	u8 *to, *data = f->in.data;
	const u8 *end = f->in.end, *full;
	struct foreign rec;
	u64 count = 0;

	if (f->capacity < f->in.capacity + FOREIGN_GROWTH) {
		f->capacity = f->in.capacity + FOREIGN_GROWTH;
		f->copies = xreallocarray(f->copies, f->capacity, 1);
	}
	to = f->copies;
	full = to + f->capacity - FOREIGN_GROWTH;
	last = record_at(to);
	while (size <= (size_t)(end - data) && unit->kind == UNIT_RECORD &&
	       foreign_parse(unit, &rec) && foreign_is_packet(&rec) &&
	       (ssize_t)size <= full - to) {
		const struct origin *origin =
			origin_get(&f->origins, rec.key, unit->interface);

		if (unlikely(!origin->announced))
			break;
		last = record_at(to);
		to = foreign_convert(&rec, origin, unit_time(unit, origin), to);
		count_packet(origin->in_file, last);
		count++;
		data += size;
		if (end - data < CONTAINER_PEEK)
			break;
		size = c->parse(c, data, end - data, unit);
	}
	f->in.data = data;
	set_batch(f, f->copies, last, count, item);
}
