// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "decode/storage.h"

static_assert(NR_STORAGE_FIELDS <= 64, "each needs a bit of a u64");

bool header_reject(struct storage_header *h)
{
	if (h->reach)
		memset(h->use, BYTE_UNREAD, h->reach);
	h->reach = 0;
	h->at = 0;
	h->failed = false;
	h->wrapping = 0;
	h->present = 0;
	h->size = 0;
	h->nr_regions = 0;
	*h->job = 0;
	return false;
}

void header_open(struct storage_header *h, const struct packet *p, s32 at,
		 u32 len)
{
	u32 captured = max(p->end - at, 0);

	header_reject(h);
	h->data = p->span.data + min(at, p->end);
	h->start = at;
	h->len = len;
	h->end = min(len, captured);
	h->end = min(h->end, OPASNC_MESSAGE_START);
	h->whole = true;
	h->cut = false;
}

void header_copy(const struct storage_header *h, u8 *to, u32 len, bool keys)
{
	const u64 ones = 0x0101010101010101;
	u64 use, data, kept;
	u32 i = 0;

	len = min(len, h->reach);
	for (; i + sizeof(use) <= len; i += sizeof(use)) {
		memcpy(&use, h->use + i, sizeof(use));
		memcpy(&data, h->data + i, sizeof(data));
		memcpy(&kept, to + i, sizeof(kept));
		kept |= data & ((use | use >> keys) & ones) * 0xff;
		memcpy(to + i, &kept, sizeof(kept));
	}
	for (; i < len; i++)
		if (h->use[i] == BYTE_HEADER || (keys && h->use[i]))
			to[i] = h->data[i];
}
