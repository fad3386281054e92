/* SPDX-License-Identifier: GPL-2.0 */
/* NFS, in RPC, in RPC over RDMA. */
#ifndef DECODE_PROTO_NFS_H
#define DECODE_PROTO_NFS_H

#include "decode/storage.h"

enum { RDMA_MSG, RDMA_NOMSG, RDMA_ERR = 4 };
enum { RPC_CALL, RPC_REPLY };
enum { NFS3_READ = 6, NFS3_WRITE };
enum { NFS4_READ = 25, NFS4_WRITE = 38, NFS4_READ_PLUS = 68 };

#define RPCRDMA_VERSION 1
#define PROGRAM_NFS 100003
#define PROGRAM_ACL 100227
#define PROGRAM_CALLBACK 0x40000000

/* What RPCSEC_GSS does to the arguments and the results. */
enum rpc_wrapping { RPC_PLAIN, RPC_SIGNED, RPC_SEALED };

/* A quick look at the first 8 bytes of a send. */
static inline bool rpcrdma_may_begin(const u8 *data)
{
	return !data[4] && data[7] == RPCRDMA_VERSION;
}

/* Does it begin as the private data of a handshake does? */
bool rpcrdma_has_magic(struct storage_header *h);

/*
 * What a SEND begins with, up to its RPC if it has one. Only a message that has
 * one can prove itself, so the others must be @expected.
 */
bool rpcrdma_read(struct storage_header *h, bool expected);

/* The RPC that comes next, which has to have this @xid; a call with its arguments. */
bool rpc_read(struct storage_header *h, u32 xid);

/* A reply's results. Its call has to have given the version and procedure. */
void nfs_read_results(struct storage_header *h, enum rpc_wrapping wrapping);

/* Set the fields that follow from a call's program, version and procedure. */
void nfs_set_call(struct storage_header *h, u32 program, u32 version,
		  u32 procedure);

#endif /* DECODE_PROTO_NFS_H */
