/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which bytes of a packet are known to be a header's, or management data with no
 * key in it. Any other byte may hold anything: senders leave keys, earlier
 * packets and their own stacks in padding and in unused fields.
 */
#ifndef DECODE_KNOWN_H
#define DECODE_KNOWN_H

#include "decode/field.h"

/* The bytes from @start up to @end. A list of them ends with an empty one. */
struct byte_range {
	u16 start;
	u16 end;
};

#define BYTES(...) ((const struct byte_range[]){ __VA_ARGS__, {} })

/**
 * struct known_copy - a copy of the known bytes, being made
 * @p: the packet
 * @from: what to copy; it stands for the packet's bytes
 * @to: where to
 * @end: nothing is known from here on
 * @payload_len: as packet_payload_len() gives it
 * @opcode: that of a KDETH packet
 * @opa: it is a MAD of Omni-Path's own base version
 * @attribute: that of a MAD
 */
struct known_copy {
	struct packet *p;
	const u8 *from;
	u8 *to;
	s32 end;
	u32 payload_len;
	u8 opcode;
	bool opa;
	u16 attribute;
};

static inline void keep_range(const struct known_copy *k, s32 start, s32 end)
{
	start = max(start, k->p->start);
	end = min(end, k->end);
	if (start < end)
		memcpy(k->to + start, k->from + start, end - start);
}

static inline void keep_list(const struct known_copy *k, s32 base,
			     const struct byte_range *list)
{
	for (; list && list->end; list++)
		keep_range(k, base + list->start, base + list->end);
}

/*
 * Copy the known ones of the first @len bytes from @from to @to. The transport's
 * headers are known with their keys. This may move @p on to its last record.
 */
void packet_copy_known(struct packet *p, const u8 *from, u8 *to, u32 len);

/* The headers that carry the rest; see protocol.h for those. */
void link_keep(const struct known_copy *k);
void kdeth_keep(struct known_copy *k);

#endif /* DECODE_KNOWN_H */
