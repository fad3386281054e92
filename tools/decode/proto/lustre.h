/* SPDX-License-Identifier: GPL-2.0 */
/* Lustre: o2iblnd carries LNet, which carries ptlrpc. */
#ifndef DECODE_PROTO_LUSTRE_H
#define DECODE_PROTO_LUSTRE_H

#include "decode/storage.h"

enum {
	O2IB_NOOP = 0xd0,
	O2IB_IMMEDIATE,
	O2IB_PUT_REQ,
	O2IB_PUT_NAK,
	O2IB_PUT_ACK,
	O2IB_PUT_DONE,
	O2IB_GET_REQ,
	O2IB_GET_DONE,
};

enum { LNET_ACK, LNET_PUT, LNET_GET, LNET_REPLY };
enum { NID_SOURCE, NID_DEST };
enum { PTLRPC_REQUEST = 4711, PTLRPC_ERROR, PTLRPC_REPLY };
enum { OST_READ = 3, OST_WRITE, MDS_REINT = 36 };

#define O2IB_MAGIC 0x0be91b91
#define LUSTRE_MAX_BULKS 64 /* of one request */
#define PTLRPC_TAKES_EARLY_REPLY 0x1 /* in the head's flags */
#define PTLRPC_RESENT 0x2

enum portal_use { PORTAL_OTHER, PORTAL_REQUEST, PORTAL_REPLY, PORTAL_BULK };

enum portal_use portal_use(u32 portal);

/* A quick look at the first 8 bytes of a send. */
static inline bool o2ib_may_begin(const u8 *data)
{
	return *data == (O2IB_MAGIC & 0xff) || *data == O2IB_MAGIC >> 24;
}

/* Does it begin as o2iblnd's messages and handshakes do? */
bool o2ib_has_magic(struct storage_header *h);

/* What a SEND begins with. Its length has to be right, unless @expected. */
bool o2ib_read(struct storage_header *h, bool expected);

/* The ptlrpc message at @at. If there is none, nothing of it is kept. */
bool ptlrpc_read(struct storage_header *h, u32 at);

/* The reason in the private data of a REJ; cm_own_reason() has its words. */
void o2ib_read_refusal(struct storage_header *h);

#endif /* DECODE_PROTO_LUSTRE_H */
