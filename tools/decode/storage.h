/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading the headers with which a storage message begins. Each byte that is
 * taken is noted, and --headers and --mask keep just those. So what they leave
 * reads the same, and no reader can take a name or data without it showing.
 */
#ifndef DECODE_STORAGE_H
#define DECODE_STORAGE_H

#include <endian.h>

#include "decode/field.h"

#define LUSTRE_JOB_LEN 32
#define MAX_REGIONS 8U

enum storage_field {
#define STORAGE_FIELD(id, ...) id,
#include "decode/storage.def"
	NR_STORAGE_FIELDS
};

/* header_copy() relies on their being bits 0 and 1. */
enum byte_use { BYTE_UNREAD, BYTE_HEADER, BYTE_KEY };

/* Memory that a message offers for RDMA. It holds data, or else a message. */
struct region {
	u64 address;
	u32 key;
	u32 len;
	bool holds_message;
};

/**
 * struct storage_header - a message's headers, as far as they have been read
 * @data: the payload
 * @start: where that lies in the packet
 * @len: its length on the wire
 * @end: how much of it can be read
 * @at: where the next word lies
 * @reach: how much of it the reading depends on
 * @whole: the message ends with this packet
 * @big_endian: the order of its bytes
 * @failed: something lay past @end; nothing more is read
 * @cut: and it was the snap length's fault
 * @wrapping: an RPC call's enum rpc_wrapping
 * @present: a bit for each of @values
 * @size: the bytes that it asks to have read or written, or says were
 * @nr_regions: entries in @regions
 * @job: Lustre's job id
 * @regions: the first few that it offers
 * @nids: LNet's source and destination
 * @cookies: o2iblnd's names for a transfer
 * @values: by enum storage_field
 * @use: an enum byte_use for each byte up to @reach
 */
struct storage_header {
	const u8 *data;
	u32 start;
	u32 len;
	u32 end;
	u32 at;
	u32 reach;
	bool whole;
	bool big_endian;
	bool failed;
	bool cut;
	u8 wrapping;
	u64 present;
	u32 size;
	u32 nr_regions;
	char job[LUSTRE_JOB_LEN + 1];
	struct region regions[MAX_REGIONS];
	u64 nids[2];
	u64 cookies[2];
	u64 values[NR_STORAGE_FIELDS];
	u8 use[OPASNC_MESSAGE_START];
};

/* @h is zero, or has been used before. It will read @len bytes at @at in @p. */
void header_open(struct storage_header *h, const struct packet *p, s32 at,
		 u32 len);

/* Forget what has been read. Returns false, for a reader that gives up. */
bool header_reject(struct storage_header *h);

/* Copy what has been read to @to, which has room for @len; keys only if @keys. */
void header_copy(const struct storage_header *h, u8 *to, u32 len, bool keys);

static inline bool header_has(const struct storage_header *h,
			      enum storage_field id)
{
	return h->present >> id & 1;
}

/* 0 if it is not there. */
static inline u64 header_value(const struct storage_header *h,
			       enum storage_field id)
{
	return header_has(h, id) ? h->values[id] : 0;
}

static inline u64 header_set(struct storage_header *h, enum storage_field id,
			     u64 value)
{
	h->present |= (u64)!h->failed << id;
	h->values[id] = value;
	return value;
}

static inline bool header_holds(struct storage_header *h, u64 at, u32 size)
{
	if (unlikely(h->failed))
		return false;
	if (unlikely(at + size > h->end)) {
		h->cut = at + size <= min(h->len, OPASNC_MESSAGE_START);
		h->failed = true;
		return false;
	}
	h->reach = max(h->reach, (u32)at + size);
	return true;
}

/* The number of @size bytes at @at, or 0. It is not kept, and may become 0. */
static __always_inline u64 peek(struct storage_header *h, u64 at, u32 size)
{
	u64 raw = 0;

	if (!header_holds(h, at, size))
		return 0;
	memcpy(&raw, h->data + at, size);
	return h->big_endian ? be64toh(raw) >> (64 - 8 * size) : le64toh(raw);
}

static __always_inline u64 take_as(struct storage_header *h, u64 at, u32 size,
				   enum byte_use use)
{
	u64 value = peek(h, at, size);

	if (likely(!h->failed))
		memset(h->use + at, use, size);
	return value;
}

/* The same, and it is kept. */
static __always_inline u64 take(struct storage_header *h, u64 at, u32 size)
{
	return take_as(h, at, size, BYTE_HEADER);
}

static __always_inline u64 take_field(struct storage_header *h,
				      enum storage_field id, u64 at, u32 size)
{
	return header_set(h, id, take(h, at, size));
}

static inline void header_offer(struct storage_header *h, struct region region)
{
	if (!h->failed && region.len && h->nr_regions < MAX_REGIONS)
		h->regions[h->nr_regions++] = region;
}

#endif /* DECODE_STORAGE_H */
