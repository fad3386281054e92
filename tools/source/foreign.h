/* SPDX-License-Identifier: GPL-2.0 */
/* ERF records as any program may have written them. */
#ifndef SOURCE_FOREIGN_H
#define SOURCE_FOREIGN_H

#include "format/container.h"
#include "format/infiniband.h"
#include "source/origin.h"

/* The most that foreign_convert() adds to a record. */
#define FOREIGN_GROWTH 48

/**
 * struct foreign - the parts of a record
 * @erf: its header
 * @type: without ERF_MORE
 * @key: of its struct origin
 * @marks: our extension header, or NULL
 * @snc: our two that hold the SnC header of an InfiniBand record, or NULL
 * @data: what follows the extension headers
 * @len: how much of that was captured, without padding
 */
struct foreign {
	const struct erf_header *erf;
	u8 type;
	u64 key;
	const struct erf_marks *marks;
	const struct erf_snc *snc;
	const u8 *data;
	u32 len;
};

/* False if it is too short for its own headers. */
static inline bool foreign_parse(const struct unit *unit, struct foreign *rec)
{
	const u8 *end = unit->data + unit->len;
	const struct erf_header *erf = (const void *)unit->data;
	const u8 *at = (const u8 *)(erf + 1);

	if (unlikely(unit->len < sizeof(*erf)))
		return false;
	rec->erf = erf;
	rec->type = erf->type & ~ERF_MORE;
	/* A tap on an InfiniBand cable has an interface for each direction. */
	rec->key = origin_bare_key(
		unit->interface,
		rec->type == ERF_TYPE_INFINIBAND ? 0 : erf->flags);
	rec->marks = NULL;
	rec->snc = NULL;
	for (u8 type = erf->type; type & ERF_MORE; at += 8) {
		if (unlikely(end - at < 8))
			return false;
		type = *at;
		if ((type & ~ERF_MORE) == ERF_EXT_MARKS)
			rec->marks = (const void *)at;
		else if (type == (ERF_EXT_SNC | ERF_MORE) && !rec->snc)
			rec->snc = (const void *)at;
		else if ((type & ~ERF_MORE) == ERF_EXT_HOST &&
			 rec->key & origin_bare_key(0, 0))
			rec->key = port_key((const void *)at, erf->flags);
	}
	rec->data = at;
	rec->len = min((u32)(end - at), (u32)__be16_to_cpu(erf->wlen));
	return rec->type != ERF_TYPE_OPA_SNC ||
	       rec->len >= sizeof(struct snc_header);
}

static inline bool foreign_is_packet(const struct foreign *rec)
{
	return rec->type == ERF_TYPE_OPA_SNC || rec->type == ERF_TYPE_OPA_9B ||
	       rec->type == ERF_TYPE_INFINIBAND;
}

/* Write a packet at @to in the one form that batches have; returns its end. */
static inline u8 *foreign_convert(const struct foreign *rec,
				  const struct origin *origin, u64 time, u8 *to)
{
	struct record *out = (struct record *)to;
	u32 wlen = __be16_to_cpu(rec->erf->wlen);
	u32 len = min(rec->len, (u32)(UINT16_MAX - 2 * sizeof(*out) - 15));
	bool whole = len == wlen;

	out->erf = *rec->erf;
	out->host = origin->extension;
	to += sizeof(*out);
	if (unlikely(rec->marks)) {
		out->host.type |= ERF_MORE;
		memcpy(to, rec->marks, sizeof(*rec->marks));
		*to = ERF_EXT_MARKS;
		to += sizeof(*rec->marks);
	}
	if (unlikely(rec->type != ERF_TYPE_OPA_SNC)) {
		struct snc_header snc = { SNC_PORT, SNC_DEBUG };

		if (rec->type == ERF_TYPE_INFINIBAND) {
			wlen = infiniband_read(rec->data, len, wlen, rec->snc,
					       &snc);
			len = min(len, wlen);
			whole = len == wlen;
		}
		to = mempcpy(to, &snc, sizeof(snc));
		wlen = min(wlen + (u32)sizeof(snc), (u32)UINT16_MAX);
	}
	memset(to + len, 0, 8);
	memcpy(to, rec->data, len);
	to += whole ? (len + 7) & ~7U : len;

	out->erf.time = __cpu_to_le64(time);
	out->erf.type = ERF_TYPE_OPA_SNC | ERF_MORE;
	out->erf.flags &= ~ERF_FLAG_INTERFACE;
	out->erf.flags |= ERF_FLAG_VARYING | origin->port->interface;
	out->erf.rlen = __cpu_to_be16(to - (u8 *)out);
	out->erf.wlen = __cpu_to_be16(wlen);
	return to;
}

#endif /* SOURCE_FOREIGN_H */
