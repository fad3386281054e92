// SPDX-License-Identifier: GPL-2.0
#include "decode/proto/nfs.h"

#define RPCRDMA_MAGIC 0xf6ab0e18
#define RPC_PROTOCOL_VERSION 2
#define MAX_AUTH_LEN 400
#define MAX_HANDLE_LEN 128
#define MAX_TAG_LEN 128
#define AUTH_GSS 6
#define GSS_INTEGRITY 2

#define FATTR3_LEN 84
#define WCC_ATTR_LEN 24
#define STATEID_LEN 16
#define SEQUENCE_CALL_LEN 32
#define SEQUENCE_REPLY_LEN 36

enum {
	NFS4_GETATTR = 9,
	NFS4_PUTFH = 22,
	NFS4_SAVEFH = 32,
	NFS4_SEQUENCE = 53
};

static __always_inline u64 next(struct storage_header *h, u32 size)
{
	h->at += size;
	return take(h, h->at - size, size);
}

static __always_inline u32 next_field(struct storage_header *h,
				      enum storage_field id)
{
	return header_set(h, id, next(h, 4));
}

/* A word that is greater is not what it should be, so it is not kept either. */
static inline u32 next_up_to(struct storage_header *h, u32 most)
{
	if (peek(h, h->at, 4) > most)
		h->failed = true;
	return next(h, 4);
}

/* Pass over a length and that many bytes: a handle, a name or a credential. */
static inline void skip_opaque(struct storage_header *h, u32 most)
{
	u32 len = next_up_to(h, most);

	h->at += round_up(len, 4);
}

bool rpcrdma_has_magic(struct storage_header *h)
{
	h->big_endian = true;
	return peek(h, 0, 4) == RPCRDMA_MAGIC && take(h, 0, 8);
}

static u32 read_segment(struct storage_header *h, bool holds_message)
{
	struct region region = { .holds_message = holds_message };

	region.key = take_as(h, h->at, 4, BYTE_KEY);
	h->at += 4;
	region.len = next(h, 4);
	region.address = next(h, 8);
	header_offer(h, region);
	return region.len;
}

/* Returns its length. */
static u32 read_chunk(struct storage_header *h, bool holds_message)
{
	u32 count = next(h, 4), len = 0;

	for (u32 i = 0; i < count && !h->failed; i++)
		len += read_segment(h, holds_message && !i);
	return len;
}

static void read_lists(struct storage_header *h)
{
	/* A call that is too long for a SEND has the position 0. */
	for (bool first = true; next_up_to(h, 1); first = false)
		read_segment(h, !next(h, 4) && first);
	/* Only a reply has no read list and no RPC, and it tells what was written. */
	header_set(h, RPC_TYPE, h->nr_regions ? RPC_CALL : RPC_REPLY);
	while (next_up_to(h, 1))
		h->size += read_chunk(h, false);
	if (next_up_to(h, 1))
		read_chunk(h, true);
}

bool rpcrdma_read(struct storage_header *h, bool expected)
{
	u32 type;

	h->big_endian = true;
	if (peek(h, 4, 4) != RPCRDMA_VERSION)
		return header_reject(h);
	next_field(h, RDMA_XID);
	next(h, 4);
	next_field(h, RDMA_CREDITS);
	type = next_field(h, RDMA_TYPE);
	if (type == RDMA_MSG || (type == RDMA_NOMSG && expected)) {
		read_lists(h);
	} else if (type == RDMA_ERR && expected) {
		header_set(h, RDMA_ERROR, next_up_to(h, 2));
		header_set(h, RPC_TYPE, RPC_REPLY);
	} else {
		h->failed = true;
	}
	return !h->failed || header_reject(h);
}

static void read_extent(struct storage_header *h, enum storage_field offset,
			enum storage_field count, u32 between)
{
	header_set(h, offset, next(h, 8));
	h->at += between;
	h->size = next_field(h, count);
}

static void read_nfs3_arguments(struct storage_header *h, u32 procedure)
{
	if (procedure != NFS3_READ && procedure != NFS3_WRITE)
		return;
	skip_opaque(h, MAX_HANDLE_LEN);
	read_extent(h, NFS3_OFFSET, NFS3_COUNT, 0);
}

/* Returns 0 if the next word is none. */
static u32 next_nfs4_opcode(struct storage_header *h)
{
	if (!name_of(&nfs4_opcode_names, peek(h, h->at, 4)))
		return 0;
	return next(h, 4);
}

/* Pass over one that only prepares for another; false if it is not such. */
static bool skip_nfs4_arguments(struct storage_header *h, u32 opcode)
{
	u32 words;

	switch (opcode) {
	case NFS4_SEQUENCE:
		h->at += SEQUENCE_CALL_LEN;
		return true;
	case NFS4_PUTFH:
		skip_opaque(h, MAX_HANDLE_LEN);
		return true;
	case NFS4_GETATTR: /* Linux puts one ahead of CLOSE. */
		words = next_up_to(h, 8);
		h->at += 4 * words;
		return true;
	}
	return opcode == NFS4_SAVEFH;
}

static void read_nfs4_arguments(struct storage_header *h)
{
	u32 count, opcode = 0;

	skip_opaque(h, MAX_TAG_LEN);
	next_up_to(h, 255); /* the minor version */
	for (count = next_up_to(h, 255); count--;) {
		opcode = next_nfs4_opcode(h);
		if (!opcode)
			return;
		header_set(h, NFS4_MAIN_OPCODE, opcode);
		header_set(h, NFS4_OPCODE, opcode);
		if (!count || !skip_nfs4_arguments(h, opcode))
			break;
	}
	if (opcode != NFS4_READ && opcode != NFS4_WRITE &&
	    opcode != NFS4_READ_PLUS)
		return;
	h->at += STATEID_LEN;
	read_extent(h, NFS4_OFFSET, NFS4_COUNT, opcode == NFS4_WRITE ? 4 : 0);
}

/* Signed, they follow a length and a sequence number. */
static bool unwrap(struct storage_header *h, enum rpc_wrapping wrapping)
{
	if (wrapping == RPC_SIGNED)
		h->at += 8;
	return wrapping != RPC_SEALED;
}

void nfs_set_call(struct storage_header *h, u32 program, u32 version,
		  u32 procedure)
{
	header_set(h, RPC_PROGRAM, program);
	header_set(h, RPC_VERSION, version);
	header_set(h, RPC_PROCEDURE, procedure);
	if (program == PROGRAM_NFS && (version == 3 || version == 4))
		header_set(h, version == 3 ? NFS3_PROCEDURE : NFS4_PROCEDURE,
			   procedure);
}

static enum rpc_wrapping read_credential(struct storage_header *h)
{
	u32 flavour = next(h, 4), body = h->at + 4, service;

	skip_opaque(h, MAX_AUTH_LEN);
	if (flavour != AUTH_GSS)
		return RPC_PLAIN;
	service = h->at >= body + 16 ? take(h, body + 12, 4) : 0;
	if (service == GSS_INTEGRITY)
		return RPC_SIGNED;
	return service == 1 ? RPC_PLAIN : RPC_SEALED;
}

static void skip_verifier(struct storage_header *h)
{
	next(h, 4);
	skip_opaque(h, MAX_AUTH_LEN);
}

static bool read_call(struct storage_header *h)
{
	u32 program, version, procedure;

	if (next(h, 4) != RPC_PROTOCOL_VERSION)
		return false;
	program = next(h, 4);
	version = next(h, 4);
	procedure = next(h, 4);
	if (h->failed || (program != PROGRAM_NFS && program != PROGRAM_ACL &&
			  program != PROGRAM_CALLBACK))
		return false;
	nfs_set_call(h, program, version, procedure);
	h->size = 0;
	h->wrapping = read_credential(h);
	skip_verifier(h);
	if (!unwrap(h, h->wrapping))
		return true;
	if (header_has(h, NFS3_PROCEDURE))
		read_nfs3_arguments(h, procedure);
	else if (header_value(h, NFS4_PROCEDURE) == 1)
		read_nfs4_arguments(h);
	return true;
}

static bool read_reply(struct storage_header *h)
{
	if (!header_set(h, RPC_DENIED, next_up_to(h, 1))) {
		skip_verifier(h);
		header_set(h, RPC_STATE, next_up_to(h, 5));
	}
	return !h->failed;
}

bool rpc_read(struct storage_header *h, u32 xid)
{
	u32 type;

	h->big_endian = true;
	if (next_field(h, RPC_XID) != xid)
		return header_reject(h);
	type = header_set(h, RPC_TYPE, next_up_to(h, RPC_REPLY));
	return (type == RPC_CALL ? read_call(h) : read_reply(h)) ||
	       header_reject(h);
}

static void skip_optional(struct storage_header *h, u32 len)
{
	if (next_up_to(h, 1))
		h->at += len;
}

static void take_count(struct storage_header *h, enum storage_field id)
{
	u32 count = next_field(h, id);

	if (!h->failed)
		h->size = count;
}

static void read_nfs3_results(struct storage_header *h, u32 procedure)
{
	if (procedure != NFS3_READ && procedure != NFS3_WRITE)
		return;
	if (procedure == NFS3_WRITE)
		skip_optional(h, WCC_ATTR_LEN);
	skip_optional(h, FATTR3_LEN);
	take_count(h, NFS3_COUNT);
}

static void read_nfs4_results(struct storage_header *h, u32 main)
{
	u32 opcode;

	if (main != NFS4_READ && main != NFS4_WRITE)
		return;
	skip_opaque(h, MAX_TAG_LEN);
	next_up_to(h, 255);
	do {
		opcode = next_nfs4_opcode(h);
		next_up_to(h, 0); /* its own status */
		if (opcode == NFS4_SEQUENCE)
			h->at += SEQUENCE_REPLY_LEN;
	} while (opcode == NFS4_SEQUENCE || opcode == NFS4_PUTFH);
	if (opcode != main)
		return;
	if (opcode == NFS4_READ)
		next_up_to(h, 1); /* whether the file ends here */
	take_count(h, NFS4_COUNT);
}

void nfs_read_results(struct storage_header *h, enum rpc_wrapping wrapping)
{
	u32 status;

	if (!header_has(h, RPC_STATE) || header_value(h, RPC_STATE) ||
	    !header_value(h, RPC_PROCEDURE) || !unwrap(h, wrapping))
		return;
	status = header_set(h, NFS_STATUS, next_up_to(h, UINT16_MAX));
	if (header_has(h, NFS3_PROCEDURE)) {
		if (!header_set(h, NFS3_STATUS, status))
			read_nfs3_results(h, header_value(h, NFS3_PROCEDURE));
	} else if (header_has(h, NFS4_PROCEDURE)) {
		if (!header_set(h, NFS4_STATUS, status))
			read_nfs4_results(h, header_value(h, NFS4_OPCODE));
	}
}
