// SPDX-License-Identifier: GPL-2.0
#include "alloc.h"
#include "foreign.h"
#include "packets.h"

static void set_batch(struct file *f, const u8 *data, const struct record *last,
		      u64 count, struct item *item)
{
	const struct batch whole = { .frame = 1, .file = f->origins.path };

	batch_part(&whole, record_at(data), last, f->frames, count, item);
	f->frames += count;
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

bool packets_in_place(struct file *f, struct item *item)
{
	const struct record *rec = record_at(f->in.data), *last = NULL;
	u64 count = 0, known = UINT64_MAX;
	const u8 *end = f->in.end;

	for (; in_our_form(rec, end - (const u8 *)rec);
	     rec = record_next(rec)) {
		u64 key = port_key(&rec->host, rec->erf.flags);

		if (key != known && !origin_get(&f->origins, key)->untouched)
			break;
		known = key;
		last = rec;
		count++;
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
	struct foreign rec;
	u64 count = 0;

	if (f->capacity < f->in.capacity + FOREIGN_GROWTH) {
		f->capacity = f->in.capacity + FOREIGN_GROWTH;
		f->copies = xreallocarray(f->copies, f->capacity, 1);
	}
	to = f->copies;
	last = record_at(to);
	while (size <= (size_t)(f->in.end - data) &&
	       unit->kind == UNIT_RECORD && foreign_parse(unit, &rec) &&
	       foreign_is_packet(&rec) &&
	       size + FOREIGN_GROWTH <= f->capacity - (to - f->copies)) {
		const struct origin *origin = origin_get(&f->origins, rec.key);

		if (unlikely(!origin->announced))
			break;
		last = record_at(to);
		to = foreign_convert(&rec, origin, unit_time(unit, origin), to);
		count++;
		data += size;
		if (f->in.end - data < CONTAINER_PEEK)
			break;
		size = c->parse(c, data, f->in.end - data, unit);
	}
	f->in.data = data;
	set_batch(f, f->copies, last, count, item);
}
