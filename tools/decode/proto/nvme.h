/* SPDX-License-Identifier: GPL-2.0 */
/* NVMe over Fabrics. It has no magic number. */
#ifndef DECODE_PROTO_NVME_H
#define DECODE_PROTO_NVME_H

#include "decode/storage.h"

#define NVME_RESPONSE_LEN 16

/* A command's flags. */
#define NVME_FUSED 0x03
#define NVME_HAS_DESCRIPTOR 0x40

enum {
	NVME_WRITE = 0x01,
	NVME_READ = 0x02,
	NVME_COMPARE = 0x05,
	NVME_AWAIT_EVENT = 0x0c,
	NVME_FABRICS = 0x7f,
};

enum nvme_fit {
	NVME_UNLIKE,
	NVME_LIKE, /* but so might a program's data be, that is mostly zeros */
	NVME_CERTAIN, /* its blocks, its descriptor and its length all agree */
};

/* A quick look at the first 8 bytes of a send. */
static inline bool nvme_may_begin(const u8 *data)
{
	return (data[1] & ~NVME_FUSED) == NVME_HAS_DESCRIPTOR;
}

/* Less is asked of one that is @expected. */
enum nvme_fit nvme_read_command(struct storage_header *h, bool expected);

/* Any payload of the right length passes. */
bool nvme_read_response(struct storage_header *h);

/* From the private data of a REQ: the queue's number, or -1 if it is not NVMe's. */
int nvme_read_offer(struct storage_header *h);

/* The reason in the private data of a REJ; cm_own_reason() has its words. */
void nvme_read_refusal(struct storage_header *h);

#endif /* DECODE_PROTO_NVME_H */
