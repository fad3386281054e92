// SPDX-License-Identifier: GPL-2.0
/*
 * NFS. A call is known by its xid and its two nodes, so that it is known again
 * after a reconnect. A reply names no procedure, and is read by its call's.
 */
#include "decode/proto/nfs.h"
#include "decode/summary.h"
#include "track/knowledge.h"

/*
 * An operation is version 4's opcode where there is one of the same name, so
 * that the report has one row for both versions. Else it is one of these.
 */
enum {
	OPERATION_UNKNOWN,
	OPERATION_NFS3 = 0x100, /* plus the procedure */
	OPERATION_COMPOUND = 0x200,
	OPERATION_GETACL,
	OPERATION_SETACL,
	OPERATION_CALLBACK,
};

/* A status is NFS's own, or one of these plus a code. */
enum {
	STATUS_RPC = 0x10000,
	STATUS_DENIED = 0x20000,
	STATUS_RDMA = 0x30000,
};

static u32 operation_of(const struct storage_header *h)
{
	static const u8 shared[] = {
		[1] = 9,   [2] = 34,  [3] = 15, [4] = 3,   [5] = 27,
		[6] = 25,  [7] = 38,  [8] = 6,	[12] = 28, [14] = 29,
		[15] = 11, [16] = 26, [21] = 5,
	};
	u32 procedure = header_value(h, RPC_PROCEDURE);
	u32 program = header_value(h, RPC_PROGRAM);

	if (!program)
		return OPERATION_UNKNOWN;
	if (!procedure)
		return OPERATION_NFS3;
	if (program == PROGRAM_CALLBACK)
		return OPERATION_CALLBACK;
	if (program == PROGRAM_ACL)
		return procedure == 1 ? OPERATION_GETACL : OPERATION_SETACL;
	if (header_has(h, NFS4_PROCEDURE))
		return header_value(h, NFS4_OPCODE) ?: OPERATION_COMPOUND;
	if (!header_has(h, NFS3_PROCEDURE) || procedure >= ARRAY_SIZE(shared))
		return OPERATION_UNKNOWN;
	return shared[procedure] ?: OPERATION_NFS3 + procedure;
}

/* What programs, locks and the mount's probing bring about all day. */
static bool is_routine(u32 status)
{
	static const char *const routine[] = {
		"PERM",
		"NOENT",
		"NXIO",
		"ACCES",
		"EXIST",
		"XDEV",
		"NOTDIR",
		"ISDIR",
		"INVAL",
		"MLINK",
		"NAMETOOLONG",
		"NOTEMPTY",
		"NOT_SYNC",
		"BAD_COOKIE",
		"NOTSUPP",
		"TOOSMALL",
		"DELAY",
		"SAME",
		"DENIED",
		"LOCKED",
		"SHARE_DENIED",
		"WRONGSEC",
		"MINOR_VERS_MISMATCH",
		"OLD_STATEID",
		"NOT_SAME",
		"SYMLINK",
		"ATTRNOTSUPP",
		"LOCKS_HELD",
		"OPENMODE",
		"DEADLOCK",
		"FILE_OPEN",
		"COMPLETE_ALREADY",
		"LAYOUTTRYLATER",
		"LAYOUTUNAVAILABLE",
		"NOMATCHING_LAYOUT",
		"RECALLCONFLICT",
		"NOXATTR",
		"XATTR2BIG",
		NULL,
	};
	const char *name = status ? name_of(&nfs_status_names, status) : NULL;

	for (size_t i = 0; name && routine[i]; i++)
		if (*name == *routine[i] && !strcmp(name, routine[i]))
			return true;
	return false;
}

static struct request_key key_of(const struct packet_info *pi, u32 xid,
				 bool from_asker)
{
	struct lids lids = from_asker ? pi->lids : lids_back(pi->lids);

	return (struct request_key){ pair(lids.dest, xid),
				     scope_of_lid(lids.source) };
}

bool nfs_recognise_answer(struct knowledge *k, struct packet_info *pi)
{
	struct storage_header *h = &k->storage.packet.header;
	const struct exchange *exchange;
	struct request_key key;

	if (!k->exchanges.open[protocol_number(&protocol_nfs)].count ||
	    !rpcrdma_read(h, true))
		return false;
	key = key_of(pi, header_value(h, RDMA_XID), false);
	exchange = exchanges_find(&k->exchanges, pi->port, &protocol_nfs,
				  key.id, key.scope);
	return (exchange && exchange_is_open(exchange) &&
		header_value(h, RDMA_TYPE) != RDMA_MSG) ||
	       header_reject(h);
}

static void fill_request(struct request *request,
			 const struct storage_header *h)
{
	struct io_detail *detail = (void *)request->detail;

	request->operation = operation_of(h);
	request->argument = header_has(h, RPC_PROGRAM) ? h->size : 0;
	detail->program = header_value(h, RPC_PROGRAM);
	detail->version = header_value(h, RPC_VERSION);
	detail->procedure = header_value(h, RPC_PROCEDURE);
	detail->wrapping = h->wrapping;
}

static u32 status_of(const struct storage_header *h)
{
	if (header_has(h, RDMA_ERROR))
		return STATUS_RDMA + header_value(h, RDMA_ERROR);
	if (header_value(h, RPC_DENIED))
		return STATUS_DENIED;
	if (header_value(h, RPC_STATE))
		return STATUS_RPC + header_value(h, RPC_STATE);
	return header_value(h, NFS_STATUS);
}

/* The call's fields are the reply's too, as in Wireshark. */
static void read_results(struct storage_header *h,
			 const struct request *request)
{
	const struct io_detail *detail = io_detail(request);

	if (!detail->program)
		return;
	nfs_set_call(h, detail->program, detail->version, detail->procedure);
	if (header_has(h, NFS4_PROCEDURE) &&
	    request->operation < OPERATION_NFS3) {
		header_set(h, NFS4_MAIN_OPCODE, request->operation);
		header_set(h, NFS4_OPCODE, request->operation);
	}
	nfs_read_results(h, detail->wrapping);
}

/* The reply's count is the best word; the call's is only what was asked for. */
static u32 bytes_of(const struct storage_header *h,
		    const struct request *request)
{
	if (header_has(h, NFS3_COUNT) || header_has(h, NFS4_COUNT))
		return h->size;
	if (request->operation == NFS4_WRITE)
		return request->argument;
	if (request->operation == NFS4_READ ||
	    request->operation == NFS4_READ_PLUS)
		return h->size ?: request->argument;
	return 0;
}

static void reply(struct knowledge *k, struct packet_info *pi,
		  struct request_key key)
{
	struct exchange *exchange = storage_find(k, pi, key);
	struct storage_header *h = &pi->storage->header;
	bool probe = false;
	u32 status;

	if (exchange) {
		read_results(h, &exchange->request);
		probe = exchange->request.operation == OPERATION_NFS3;
	}
	status = status_of(h);
	if (exchange && header_value(h, RDMA_TYPE) == RDMA_NOMSG)
		status = exchange->io.status;
	storage_status(pi, status,
		       is_routine(status) ||
			       (probe && status >> 16 == STATUS_RPC >> 16));
	storage_message(k, pi, MESSAGE_REPLY, key);
	if (exchange && pi->message.role == MESSAGE_REPLY && !status)
		exchange->io.bytes = exchange->io.bytes ?:
					     bytes_of(h, &exchange->request);
}

/* The server reads a long call, and writes a long reply ahead of its send. */
static void read_long_message(struct knowledge *k, struct packet_info *pi,
			      struct exchange *exchange)
{
	struct storage_header *h = &pi->storage->header;

	if (!rpc_read(h, exchange->entry.key.a))
		return;
	if (header_value(h, RPC_TYPE) == RPC_CALL) {
		fill_request(&exchange->request, h);
		return;
	}
	read_results(h, &exchange->request);
	exchange->io.status = status_of(h);
	pi->storage->status = exchange->io.status;
	if (!exchange->io.status)
		exchange->io.bytes = bytes_of(h, &exchange->request);
}

static void read_send(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	bool asks = header_value(h, RPC_TYPE) == RPC_CALL;
	struct request_key key = key_of(pi, header_value(h, RDMA_XID), asks);
	const struct exchange *earlier;

	if (!asks) {
		reply(k, pi, key);
		return;
	}
	earlier = header_has(h, RPC_PROGRAM) ? NULL : storage_find(k, pi, key);
	if (earlier)
		pi->message.request = earlier->request;
	else
		fill_request(&pi->message.request, h);
	storage_message(k, pi, MESSAGE_REQUEST, key);
}

static bool nfs_read(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_packet *s = pi->storage;
	struct exchange *exchange = storage_find(k, pi, s->request);

	if (s->part == STORAGE_SEND)
		read_send(k, pi);
	else if (exchange && s->part == STORAGE_RDMA_MESSAGE)
		read_long_message(k, pi, exchange);
	storage_relate(k, pi, exchange);
	return true;
}

static void put_operation(struct text *t, u32 operation)
{
	static const char *const others[] = { "COMPOUND", "GETACL", "SETACL",
					      "CB_COMPOUND" };

	if (operation >= OPERATION_COMPOUND)
		text_str(t, others[operation - OPERATION_COMPOUND]);
	else if (operation >= OPERATION_NFS3)
		text_named(t, &nfs3_procedure_names, operation - OPERATION_NFS3,
			   "procedure ");
	else
		text_str(t, name_of(&nfs4_opcode_names, operation) ?: "call");
}

static void nfs_name(struct text *class, struct text *operation, u32 number)
{
	text_str(class, class == operation ? "NFS " : "NFS");
	put_operation(operation, number);
}

static void nfs_describe(struct text *t, const struct request *request,
			 const struct names *names, u64 time)
{
	storage_describe(t, &protocol_nfs, request, names, time);
}

static void put_status(struct text *t, u32 status)
{
	if (status >= STATUS_RDMA)
		text_named(t, &rpcrdma_error_names, status - STATUS_RDMA,
			   "RDMA error ");
	else if (status >= STATUS_DENIED)
		text_str(t, "RPC denied");
	else if (status >= STATUS_RPC)
		text_named(t, &rpc_state_names, status - STATUS_RPC, "state ");
	else
		text_named(t, &nfs_status_names, status, "status ");
}

static void nfs_explain(struct text *t, struct packet_info *pi)
{
	u32 status = pi->message.status;

	text_str(t, "failed with ");
	put_status(t, status);
	if (name_of(&nfs_status_names, status))
		text_printf(t, " (%u)", status);
}

static void nfs_put_id(struct text *t, u64 id)
{
	clause_hex(t, "xid ", (u32)id);
}

static void put_call(struct text *t, const struct request *request)
{
	const struct io_detail *detail = io_detail(request);

	text_str(t, "NFS");
	if (detail->program && detail->program != PROGRAM_CALLBACK)
		text_dec(t, detail->version);
	if (!request->operation)
		return;
	text_char(t, ' ');
	put_operation(t, request->operation);
}

static void nfs_summary(struct text *t, struct packet_info *pi)
{
	const struct exchange *exchange = pi->exchange;
	const struct storage_packet *s = pi->storage;
	const struct request *request = exchange ? &exchange->request :
						   &pi->message.request;

	put_call(t, request);
	if (s->part != STORAGE_SEND) {
		text_str(t, s->part == STORAGE_OTHER ? "" : " data");
	} else if (header_value(&s->header, RPC_TYPE) == RPC_CALL) {
		text_str(t, request->operation ? "" : " call");
		storage_put_size(t, request->argument);
	} else {
		text_str(t, s->status ? " reply " : " reply");
		if (s->status)
			put_status(t, s->status);
		storage_put_delay(t, pi);
		storage_put_size(
			t, exchange && pi->answers ? exchange->io.bytes : 0);
	}
	if (!exchange && s->part != STORAGE_SEND)
		return;
	text_str(t, ", ");
	nfs_put_id(t, exchange ? exchange->entry.key.a : pi->message.id);
}

const struct protocol protocol_nfs = {
	.transports = BIT(TRANSPORT_RC),
	.storage = SERVICE_NFS,
	.patience = STORAGE_PATIENCE,
	.ids = IDS_LAST,
	.read = nfs_read,
	.name = nfs_name,
	.describe = nfs_describe,
	.explain = nfs_explain,
	.summary = nfs_summary,
	.put_id = nfs_put_id,
};
