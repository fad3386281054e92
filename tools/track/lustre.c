// SPDX-License-Identifier: GPL-2.0
/*
 * Lustre. A request is known by its xid and its sender's NID, since any of the
 * connections between two nodes may carry its bulk and its reply.
 */
#include "decode/proto/lustre.h"
#include "decode/summary.h"
#include "track/knowledge.h"

/* What programs and the mount bring about all day, by Linux's numbers. */
static bool is_routine(s32 status)
{
	static const u16 routine[] = {
		1 /* EPERM */,	    2 /* ENOENT */,
		3 /* ESRCH */,	    6 /* ENXIO */,
		11 /* EAGAIN */,    13 /* EACCES */,
		16 /* EBUSY */,	    17 /* EEXIST */,
		18 /* EXDEV */,	    20 /* ENOTDIR */,
		21 /* EISDIR */,    22 /* EINVAL */,
		26 /* ETXTBSY */,   34 /* ERANGE */,
		35 /* EDEADLK */,   36 /* ENAMETOOLONG */,
		39 /* ENOTEMPTY */, 40 /* ELOOP */,
		61 /* ENODATA */,   66 /* EREMOTE */,
		75 /* EOVERFLOW */, 95 /* EOPNOTSUPP */,
		114 /* EALREADY */, 115 /* EINPROGRESS */,
		524 /* ENOTSUPP */,
	};

	for (size_t i = 0; status && i < ARRAY_SIZE(routine); i++)
		if (status == -routine[i])
			return true;
	return false;
}

/* The LID tells apart the two legs that a router has of one request. */
static u64 scope_of(const struct packet_info *pi, bool from_asker)
{
	const u64 *nids = pi->storage->header.nids;

	return (from_asker ?
			stir(nids[NID_SOURCE], (u64)pi->lids.source << 32) :
			stir(nids[NID_DEST], (u64)pi->lids.dest << 32)) %
		       SCOPE_MASK +
	       1;
}

static struct mark_key bits_key(u64 scope, u64 bits)
{
	return (struct mark_key){ MARK_BITS, { scope >> 32, scope }, bits };
}

/*
 * A request has match bits from its xid up, one for each MiB, and new ones when
 * it is sent again. A reply has the first or the last, and bulk any of them.
 */
static struct exchange *find_by_bits(struct knowledge *k,
				     struct packet_info *pi)
{
	u64 bits = header_value(&pi->storage->header, LNET_BITS);
	u64 scope = scope_of(pi, false);
	const struct transfer *again;
	struct exchange *exchange;

	for (u32 i = 0; i < LUSTRE_MAX_BULKS; i++) {
		exchange = storage_find(
			k, pi, (struct request_key){ bits - i, scope });
		if (exchange && i <= exchange->io.more_bits)
			return exchange;
		again = mark_find(k, pi, bits_key(scope, bits + i));
		if (again)
			return storage_find(k, pi, again->request);
	}
	return NULL;
}

static void ask(struct knowledge *k, struct packet_info *pi,
		struct request_key key)
{
	const struct storage_header *h = &pi->storage->header;
	struct request *request = &pi->message.request;
	struct io_detail *detail = (void *)request->detail;
	u64 bits = header_value(h, PTLRPC_BULK_BITS);

	request->argument = h->size;
	detail->job = storage_add_job(&k->storage, h->job);
	detail->takes_early = header_value(h, PTLRPC_HEAD_FLAGS) &
			      PTLRPC_TAKES_EARLY_REPLY;
	pi->message.again = header_value(h, PTLRPC_FLAGS) & PTLRPC_RESENT;
	if (bits && bits - key.id >= LUSTRE_MAX_BULKS)
		mark_get(k, pi, bits_key(key.scope, bits))->request = key;
	storage_message(k, pi, MESSAGE_REQUEST, key);
}

static void reply(struct knowledge *k, struct packet_info *pi,
		  struct exchange *exchange, struct request_key key)
{
	struct storage_packet *s = pi->storage;
	const struct storage_header *h = &s->header;
	s32 status = header_value(h, PTLRPC_STATUS);

	s->early = exchange && io_detail(&exchange->request)->takes_early &&
		   header_has(h, LNET_OFFSET) &&
		   !header_value(h, LNET_OFFSET) &&
		   header_value(h, PTLRPC_TYPE) == PTLRPC_REPLY && status >= 0;
	if (s->early) {
		storage_relate(k, pi, exchange);
		exchange->io.early = true;
		return;
	}
	storage_status(pi, min(status, 0), is_routine(status));
	storage_message(k, pi, MESSAGE_REPLY,
			exchange ? exchange_key(exchange) : key);
	if (!exchange || pi->message.role != MESSAGE_REPLY)
		return;
	if (status < 0)
		exchange->io.bytes = 0;
	else if (status > 0 && exchange->request.operation == OST_READ)
		exchange->io.bytes = status;
	else if (!exchange->io.bytes &&
		 exchange->request.operation == OST_WRITE)
		exchange->io.bytes = exchange->request.argument;
}

static void read_ptlrpc(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	bool asks = header_value(h, PTLRPC_TYPE) == PTLRPC_REQUEST;
	struct request_key key = { header_value(h, LNET_BITS),
				   scope_of(pi, asks) };

	pi->message.request.operation = header_value(h, PTLRPC_OPCODE);
	if (asks)
		ask(k, pi, key);
	else
		reply(k, pi, find_by_bits(k, pi), key);
}

/* Its LNet header came ahead, in a PUT_REQ. */
static void read_long_message(struct knowledge *k, struct packet_info *pi)
{
	struct storage_packet *s = pi->storage;
	struct storage_header *h = &s->header;

	if (!ptlrpc_read(h, 0)) {
		header_reject(h);
		s->part = STORAGE_BULK;
		return;
	}
	pi->message.request.operation = header_value(h, PTLRPC_OPCODE);
	if (header_value(h, PTLRPC_TYPE) == PTLRPC_REQUEST)
		ask(k, pi, s->request);
	else
		reply(k, pi, storage_find(k, pi, s->request), s->request);
}

/* Each end has cookies of its own, and the other end gives them back. */
static struct mark_key cookie_key(struct lids lids, u64 cookie)
{
	return (struct mark_key){ MARK_COOKIE, lids, cookie };
}

/* A PUT or a GET that is no whole ptlrpc message. */
static void read_transfer(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	enum portal_use use = portal_use(header_value(h, LNET_PORTAL));
	u32 type = header_value(h, O2IB_TYPE);
	struct transfer transfer = { .holds_message = use != PORTAL_BULK };
	struct exchange *exchange = NULL;

	if (use == PORTAL_OTHER ||
	    (type == O2IB_IMMEDIATE && use != PORTAL_BULK))
		return;
	if (use == PORTAL_REQUEST)
		transfer.request =
			(struct request_key){ header_value(h, LNET_BITS),
					      scope_of(pi, true) };
	else
		exchange = find_by_bits(k, pi);
	if (exchange)
		transfer.request = exchange_key(exchange);
	storage_relate(k, pi, exchange);
	if (!transfer.request.scope || pi->resent)
		return;
	if (use == PORTAL_BULK)
		exchange->io.bytes += header_value(h, LNET_LENGTH) +
				      header_value(h, LNET_SINK_LENGTH);
	if (type == O2IB_IMMEDIATE)
		return;
	*mark_get(k, pi, cookie_key(lids_back(pi->lids), h->cookies[0])) =
		transfer;
	transfers_offer(k, pi, transfer.request);
}

/* A PUT_ACK offers the memory, and a PUT_DONE or GET_DONE ends the transfer. */
static void read_cookie(struct knowledge *k, struct packet_info *pi)
{
	struct storage_header *h = &pi->storage->header;
	struct exchange *exchange;
	struct transfer transfer;

	if (!mark_take(k, pi, cookie_key(pi->lids, h->cookies[0]), &transfer))
		return;
	exchange = storage_find(k, pi, transfer.request);
	if (header_value(h, O2IB_TYPE) == O2IB_PUT_ACK) {
		h->regions[0].holds_message = transfer.holds_message;
		transfers_offer(k, pi, transfer.request);
		*mark_get(k, pi,
			  cookie_key(lids_back(pi->lids), h->cookies[1])) =
			transfer;
	} else if (transfer.holds_message && exchange &&
		   exchange_is_open(exchange) &&
		   exchange->request.lids.dest == pi->lids.source &&
		   header_value(h, O2IB_TYPE) == O2IB_PUT_DONE &&
		   (s32)header_value(h, O2IB_STATUS) >= 0) {
		/* A long reply whose first packet could not be read. */
		storage_message(k, pi, MESSAGE_REPLY, transfer.request);
		return;
	}
	storage_relate(k, pi, exchange);
}

static bool lustre_read(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_packet *s = pi->storage;
	const struct storage_header *h = &s->header;

	if (s->part == STORAGE_RDMA_MESSAGE)
		read_long_message(k, pi);
	else if (header_has(h, PTLRPC_STATUS))
		read_ptlrpc(k, pi);
	else if (header_has(h, LNET_PORTAL))
		read_transfer(k, pi);
	else if (header_has(h, O2IB_STATUS) ||
		 header_value(h, O2IB_TYPE) == O2IB_PUT_ACK)
		read_cookie(k, pi);
	if (s->part == STORAGE_BULK)
		storage_relate(k, pi, storage_find(k, pi, s->request));
	return true;
}

static void lustre_name(struct text *class, struct text *operation, u32 number)
{
	text_str(class, class == operation ? "Lustre " : "Lustre");
	text_named(operation, &lustre_opcode_names, number, "opcode ");
}

static void lustre_describe(struct text *t, const struct request *request,
			    const struct names *names, u64 time)
{
	storage_describe(t, &protocol_lustre, request, names, time);
}

static void put_errno(struct text *t, s32 status)
{
	const char *name = name_of(&lustre_status_names, (u32)status);

	text_printf(t, "%s (%d)", name ?: "error", status);
}

static void lustre_explain(struct text *t, struct packet_info *pi)
{
	s32 status = pi->message.status;

	text_str(t, "failed with ");
	put_errno(t, status);
	if (status == -107)
		text_str(
			t,
			": the server has evicted this client, or has restarted");
}

/* As Lustre's own log has it. */
static void lustre_put_id(struct text *t, u64 id)
{
	clause_dec(t, "x", id);
}

static void put_request(struct text *t, struct packet_info *pi,
			const struct request *request, u64 xid)
{
	const struct job_id *job =
		storage_job(&pi->knowledge->storage, request);

	clause_hex(t, ", xid ", xid);
	if (job && !job->number) {
		text_str(t, ", job ");
		text_escaped(t, job->text, LUSTRE_JOB_LEN);
	}
}

static void put_ptlrpc(struct text *t, struct packet_info *pi)
{
	const struct storage_packet *s = pi->storage;
	const struct storage_header *h = &s->header;
	bool asks = header_value(h, PTLRPC_TYPE) == PTLRPC_REQUEST;
	const struct exchange *exchange = pi->exchange;

	lustre_name(t, t, header_value(h, PTLRPC_OPCODE));
	if (header_has(h, REINT_OPCODE)) {
		text_char(t, ' ');
		text_named(t, &reint_names, header_value(h, REINT_OPCODE), "");
	}
	if (asks) {
		text_str(t, pi->message.again ? " resent" : "");
		storage_put_size(t, h->size);
	} else {
		text_str(t, s->early ? " early reply" : " reply");
		if (s->status) {
			text_char(t, ' ');
			put_errno(t, s->status);
		}
		storage_put_delay(t, pi);
		storage_put_size(
			t, exchange && pi->answers ? exchange->io.bytes : 0);
	}
	put_request(t, pi, exchange ? &exchange->request : &pi->message.request,
		    exchange ? exchange->entry.key.a : pi->message.id);
}

static void put_lnet(struct text *t, const struct storage_header *h)
{
	if (header_value(h, O2IB_TYPE) == O2IB_IMMEDIATE)
		text_named(t, &lnet_type_names, header_value(h, LNET_TYPE),
			   "type ");
	else
		text_named(t, &o2ib_type_names, header_value(h, O2IB_TYPE), "");
	if ((s32)header_value(h, O2IB_STATUS) < 0) {
		text_char(t, ' ');
		put_errno(t, header_value(h, O2IB_STATUS));
	}
	if (header_has(h, LNET_PORTAL))
		clause_dec(t, ", portal ", header_value(h, LNET_PORTAL));
	storage_put_size(t, header_value(h, LNET_LENGTH) +
				    header_value(h, LNET_SINK_LENGTH));
}

static void lustre_summary(struct text *t, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	const struct exchange *exchange = pi->exchange;

	if (header_has(h, PTLRPC_STATUS)) {
		put_ptlrpc(t, pi);
		return;
	}
	if (exchange)
		lustre_name(t, t, exchange->request.operation);
	else
		text_str(t, "Lustre");
	if (header_has(h, O2IB_TYPE)) {
		text_str(t, " LNet ");
		put_lnet(t, h);
	} else if (pi->storage->part == STORAGE_BULK) {
		text_str(t, " data");
	}
	if (exchange)
		put_request(t, pi, &exchange->request, exchange->entry.key.a);
}

const struct protocol protocol_lustre = {
	.transports = BIT(TRANSPORT_RC),
	.storage = SERVICE_LUSTRE,
	.patience = STORAGE_PATIENCE,
	.ids = IDS_LAST,
	.read = lustre_read,
	.name = lustre_name,
	.describe = lustre_describe,
	.explain = lustre_explain,
	.summary = lustre_summary,
	.put_id = lustre_put_id,
};
