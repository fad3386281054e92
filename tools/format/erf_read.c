// SPDX-License-Identifier: GPL-2.0
/* The records of a native ERF file, which has no header or magic number. */
#include <endian.h>

#include "format/container.h"

static bool is_erf(const struct erf_header *erf)
{
	u8 type = erf->type & ~ERF_MORE;

	return type && type <= ERF_TYPE_PAD &&
	       be16toh(erf->rlen) >= sizeof(*erf);
}

size_t erf_parse(struct container *c, const u8 *data, size_t left,
		 struct unit *unit)
{
	const struct erf_header *erf = (const void *)data;

	if (unlikely(!is_erf(erf)))
		return unit_damaged(unit, "not an ERF record");
	unit_record(unit, data, be16toh(erf->rlen));
	if (unlikely((erf->type & ~ERF_MORE) == ERF_TYPE_PAD))
		unit->kind = UNIT_OTHER;
	return unit->len;
}

static bool is_opa(const struct erf_header *erf)
{
	u8 type = erf->type & ~ERF_MORE;

	return is_erf(erf) && type >= ERF_TYPE_META && type <= ERF_TYPE_OPA_9B;
}

bool container_is_surely_erf(const u8 *data, size_t len)
{
	const struct erf_header *erf = (const void *)data;
	size_t size = be16toh(erf->rlen);

	if (!is_opa(erf) || len < size + CONTAINER_PEEK)
		return is_opa(erf) && len == size;
	/* The top of the next record's time is the same for half a year. */
	return is_opa((const void *)(data + size)) && data[7] == data[size + 7];
}

/* Text can pass for an ERF header, but only for one of a huge record. */
bool erf_recognise(const u8 *data)
{
	return is_erf((const void *)data) &&
	       !container_is_text(data, CONTAINER_PEEK);
}
