// SPDX-License-Identifier: GPL-2.0
#include "decode/proto/nvme.h"

#define COMMAND_LEN 64
#define FABRICS_CONNECT 1
#define CONNECT_DATA_LEN 1024

enum { DATA_FOLLOWS = 0x01, DATA_KEYED = 0x40, DATA_KEYED_ONCE = 0x4f };

/* Returns how long the whole message should be, or 0 for an unknown descriptor. */
static u64 read_descriptor(struct storage_header *h)
{
	u8 type = take(h, 39, 1);
	struct region region = {};

	if (type == DATA_FOLLOWS)
		return COMMAND_LEN + take_field(h, NVME_LENGTH, 32, 4);
	if (type != DATA_KEYED && type != DATA_KEYED_ONCE)
		return 0;
	region.address = take(h, 24, 8);
	region.len = take_field(h, NVME_LENGTH, 32, 3);
	region.key = take_as(h, 35, 4, BYTE_KEY);
	header_offer(h, region);
	return COMMAND_LEN;
}

/* These two return whether the command's own fields give its data's length. */
static bool read_fabrics(struct storage_header *h)
{
	if (take_field(h, NVME_FABRICS_TYPE, 4, 1) != FABRICS_CONNECT)
		return false;
	take_field(h, NVME_CONNECT_QUEUE, 42, 2);
	return h->size == CONNECT_DATA_LEN;
}

static bool read_blocks(struct storage_header *h, u8 opcode)
{
	u32 namespace = take_field(h, NVME_NAMESPACE, 4, 4), blocks, each;

	if (opcode != NVME_WRITE && opcode != NVME_READ &&
	    opcode != NVME_COMPARE)
		return false;
	take_field(h, NVME_BLOCK, 40, 8);
	blocks = header_set(h, NVME_BLOCKS, take(h, 48, 2) + 1);
	each = h->size / blocks;
	return namespace && namespace <= UINT16_MAX &&
	       each * blocks == h->size && (each == 512 || each == 4096);
}

static bool is_known(const struct storage_header *h, u8 opcode)
{
	if (opcode == NVME_FABRICS)
		return name_of(&nvme_fabrics_names,
			       header_value(h, NVME_FABRICS_TYPE));
	return name_of(&nvme_io_names, opcode) ||
	       name_of(&nvme_admin_names, opcode);
}

enum nvme_fit nvme_read_command(struct storage_header *h, bool expected)
{
	bool agrees;
	u8 opcode;
	u64 len;

	h->big_endian = false;
	if (h->len < COMMAND_LEN ||
	    (take(h, 1, 1) & ~NVME_FUSED) != NVME_HAS_DESCRIPTOR ||
	    !header_holds(h, 0, COMMAND_LEN))
		goto unlike;
	opcode = take_field(h, NVME_OPCODE, 0, 1);
	take_field(h, NVME_COMMAND_ID, 2, 2);
	len = read_descriptor(h);
	h->size = header_value(h, NVME_LENGTH);
	agrees = opcode == NVME_FABRICS ? read_fabrics(h) :
					  read_blocks(h, opcode);
	if (!len)
		goto unlike;
	if (expected)
		return agrees ? NVME_CERTAIN : NVME_LIKE;
	/* Its reserved words and its pointer to metadata are zero on a fabric. */
	if ((h->whole ? round_up(len, 4) != round_up(h->len, 4) :
			len <= h->len) ||
	    peek(h, 8, 8) || peek(h, 16, 8) || !is_known(h, opcode))
		goto unlike;
	return agrees ? NVME_CERTAIN : NVME_LIKE;

unlike:
	header_reject(h);
	return NVME_UNLIKE;
}

bool nvme_read_response(struct storage_header *h)
{
	u16 status;

	h->big_endian = false;
	if (h->len != NVME_RESPONSE_LEN || !header_holds(h, 0, h->len))
		return header_reject(h);
	take(h, 8, 2); /* the queue's head */
	take_field(h, NVME_QUEUE, 10, 2);
	take_field(h, NVME_RESPONSE_ID, 12, 2);
	status = take_field(h, NVME_STATUS, 14, 2);
	header_set(h, NVME_STATUS_CODE, status >> 1 & 0xff);
	header_set(h, NVME_STATUS_TYPE, status >> 9 & 7);
	return true;
}

/* The format is 0, and the host's two queues are of one size, counted two ways. */
int nvme_read_offer(struct storage_header *h)
{
	h->big_endian = false;
	if (peek(h, 0, 2) || peek(h, 4, 2) != peek(h, 6, 2) + 1 ||
	    !peek(h, 6, 2) || peek(h, 16, 8) || peek(h, 24, 8))
		return -1;
	take(h, 0, 8);
	return peek(h, 2, 2);
}

void nvme_read_refusal(struct storage_header *h)
{
	h->big_endian = false;
	if (!peek(h, 0, 2) && name_of(&nvme_reject_names, peek(h, 2, 2)))
		take(h, 0, 4);
}
