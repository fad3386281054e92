// SPDX-License-Identifier: GPL-2.0
#include "decode/proto/lustre.h"

#define O2IB_HEADER_LEN 48
#define O2IB_MAX_LEN 4096
#define LNET_END 120

#define PTLRPC_MAGIC 0x0bd00bd3
#define PTLRPC_POLICY \
	0xf /* of the security flavour; any but 0 wraps the rest */
#define PTLRPC_MAX_BUFFERS 32
#define BODY_MIN_LEN 88
#define BODY_BULK_BITS 120
#define BODY_JOB 152
#define NIOBUF_LEN 16

/* The buffers of a read or a write. */
enum { BUFFER_BODY, BUFFER_NIOBUFS = 3, BUFFER_SHORT_IO = 5 };

enum portal_use portal_use(u32 portal)
{
	static const u8 uses[] = {
		[4] = PORTAL_REPLY,
		[6 ... 7] = PORTAL_REQUEST,
		[8] = PORTAL_BULK,
		[10] = PORTAL_REPLY,
		[12 ... 13] = PORTAL_REQUEST,
		[14] = PORTAL_BULK,
		[15] = PORTAL_REQUEST,
		[16] = PORTAL_REPLY,
		[17] = PORTAL_REQUEST,
		[18] = PORTAL_REPLY,
		[22 ... 24] = PORTAL_REQUEST,
		[25] = PORTAL_REPLY,
		[26 ... 32] = PORTAL_REQUEST,
		[33] = PORTAL_BULK,
	};

	return portal < ARRAY_SIZE(uses) ? uses[portal] : PORTAL_OTHER;
}

/* A sender writes in its own byte order, which its magic number shows. */
static bool take_magic(struct storage_header *h, u32 at, u32 magic)
{
	u32 word;

	h->big_endian = false;
	word = peek(h, at, 4);
	h->big_endian = word == __builtin_bswap32(magic);
	return (word == magic || h->big_endian) && take(h, at, 4);
}

bool o2ib_has_magic(struct storage_header *h)
{
	return take_magic(h, 0, O2IB_MAGIC);
}

void o2ib_read_refusal(struct storage_header *h)
{
	if (o2ib_has_magic(h))
		take(h, 4, 3);
}

static void read_lnet(struct storage_header *h)
{
	bool big_endian = h->big_endian;
	u32 type;

	h->big_endian = false;
	h->nids[NID_DEST] = take(h, 48, 8);
	h->nids[NID_SOURCE] = take(h, 56, 8);
	take(h, 64, 8); /* the two pids */
	type = take_field(h, LNET_TYPE, 72, 4);
	take_field(h, LNET_LENGTH, 76, 4);
	if (type <= LNET_GET)
		take_field(h, LNET_BITS, 96, 8);
	if (type == LNET_PUT) {
		take_field(h, LNET_PORTAL, 112, 4);
		take_field(h, LNET_OFFSET, 116, 4);
	} else if (type == LNET_GET) {
		take_field(h, LNET_PORTAL, 104, 4);
		take_field(h, LNET_SINK_LENGTH, 112, 4);
	}
	h->big_endian = big_endian;
}

static void read_buffer(struct storage_header *h, u32 at)
{
	u32 key = take_as(h, at, 4, BYTE_KEY);
	u32 count = min(take(h, at + 4, 4), MAX_REGIONS);

	for (at += 8; count--; at += 12) {
		u32 len = take(h, at, 4);

		header_offer(h,
			     (struct region){ take(h, at + 4, 8), key, len });
	}
}

static void read_o2ib_body(struct storage_header *h, u8 type)
{
	switch (type) {
	case O2IB_IMMEDIATE:
		read_lnet(h);
		break;
	case O2IB_PUT_REQ:
	case O2IB_GET_REQ:
		read_lnet(h);
		h->cookies[0] = take(h, LNET_END, 8);
		if (type == O2IB_GET_REQ)
			read_buffer(h, LNET_END + 8);
		break;
	case O2IB_PUT_ACK:
		h->cookies[0] = take(h, 48, 8);
		h->cookies[1] = take(h, 56, 8);
		read_buffer(h, 64);
		break;
	case O2IB_PUT_NAK:
	case O2IB_PUT_DONE:
	case O2IB_GET_DONE:
		h->cookies[0] = take(h, 48, 8);
		take_field(h, O2IB_STATUS, 56, 4);
		break;
	}
}

static bool length_agrees(const struct storage_header *h, u32 len)
{
	if (len < O2IB_HEADER_LEN || len > O2IB_MAX_LEN)
		return false;
	return h->whole ? len <= h->len && h->len - len < 8 : len >= h->len;
}

bool o2ib_read(struct storage_header *h, bool expected)
{
	u32 version, type, len;
	enum portal_use use;

	if (!o2ib_has_magic(h))
		return header_reject(h);
	version = take(h, 4, 2);
	type = take_field(h, O2IB_TYPE, 6, 1);
	take(h, 7, 1); /* credits */
	len = take(h, 8, 4);
	if (version < 0x11 || version > 0x12 || type < O2IB_NOOP ||
	    type > O2IB_GET_DONE || !(expected || length_agrees(h, len)))
		return header_reject(h);
	take(h, 16, 8); /* the link's two NIDs */
	take(h, 32, 8);
	read_o2ib_body(h, type);

	/* A little of a file goes to a bulk portal, and may look like anything. */
	use = portal_use(header_value(h, LNET_PORTAL));
	if (type == O2IB_IMMEDIATE && header_value(h, LNET_TYPE) == LNET_PUT &&
	    (use == PORTAL_REQUEST || use == PORTAL_REPLY))
		ptlrpc_read(h, LNET_END);
	return true;
}

static void read_job(struct storage_header *h, u32 at)
{
	u32 len;

	if (!header_holds(h, at, LUSTRE_JOB_LEN))
		return;
	len = strnlen((const char *)h->data + at, LUSTRE_JOB_LEN);
	*(char *)mempcpy(h->job, h->data + at, len) = 0;
	memset(h->use + at, BYTE_HEADER, len);
}

static bool read_body(struct storage_header *h, u32 at, u32 len)
{
	u32 type = peek(h, at + 8, 4);

	if (len < BODY_MIN_LEN || type < PTLRPC_REQUEST || type > PTLRPC_REPLY)
		return false;
	take_field(h, PTLRPC_TYPE, at + 8, 4);
	take(h, at + 12, 4); /* its version */
	take_field(h, PTLRPC_OPCODE, at + 16, 4);
	take_field(h, PTLRPC_STATUS, at + 20, 4);
	take_field(h, PTLRPC_FLAGS, at + 56, 4);
	take_field(h, PTLRPC_CONNECTS, at + 64, 4);
	take_field(h, PTLRPC_TIMEOUT, at + 68, 4);
	take_field(h, PTLRPC_SERVICE_TIME, at + 72, 4);
	if (type != PTLRPC_REQUEST)
		return true;
	if (len >= BODY_BULK_BITS + 8)
		take_field(h, PTLRPC_BULK_BITS, at + BODY_BULK_BITS, 8);
	if (len >= BODY_JOB + LUSTRE_JOB_LEN)
		read_job(h, at + BODY_JOB);
	return true;
}

/* A list that runs on past what can be read gives no size at all. */
static u32 sum_niobufs(struct storage_header *h, u64 at, u32 len)
{
	u32 sum = 0;

	for (u32 i = 0; i < len / NIOBUF_LEN && !h->failed; i++)
		sum += take(h, at + (u64)i * NIOBUF_LEN + 8, 4);
	return h->failed ? 0 : sum;
}

static void read_arguments(struct storage_header *h, u64 at, const u32 *lens)
{
	u32 opcode = header_value(h, PTLRPC_OPCODE);

	at += round_up((u64)lens[BUFFER_BODY], 8);
	if (opcode == MDS_REINT && lens[1] >= 4 &&
	    name_of(&reint_names, peek(h, at, 4)))
		take_field(h, REINT_OPCODE, at, 4);
	if (opcode != OST_READ && opcode != OST_WRITE)
		return;
	at += round_up((u64)lens[1], 8) + round_up((u64)lens[2], 8);
	if (!(lens[BUFFER_NIOBUFS] % NIOBUF_LEN))
		h->size = sum_niobufs(h, at, lens[BUFFER_NIOBUFS]);
	h->size = h->size ?: lens[BUFFER_SHORT_IO];
}

bool ptlrpc_read(struct storage_header *h, u32 at)
{
	u32 lens[PTLRPC_MAX_BUFFERS], count;

	if (!take_magic(h, at + 8, PTLRPC_MAGIC))
		return false;
	count = take(h, at, 4);
	if (take(h, at + 4, 4) & PTLRPC_POLICY || !count ||
	    count > PTLRPC_MAX_BUFFERS)
		return false;
	take_field(h, PTLRPC_HEAD_FLAGS, at + 20, 4);
	memset(lens, 0, (BUFFER_SHORT_IO + 1) * sizeof(*lens));
	for (u32 i = 0; i < count; i++)
		lens[i] = take(h, at + 32 + 4 * i, 4);
	at += round_up(32 + 4 * count, 8);
	if (!read_body(h, at, lens[BUFFER_BODY]))
		return false;
	if (header_value(h, PTLRPC_TYPE) == PTLRPC_REQUEST)
		read_arguments(h, at, lens);
	return header_has(h, PTLRPC_STATUS);
}
