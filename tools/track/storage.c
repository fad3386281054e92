// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "base/spelling.h"
#include "decode/proto/lustre.h"
#include "decode/proto/nfs.h"
#include "decode/proto/nvme.h"
#include "track/knowledge.h"
#include "track/progress.h"

#define MAX_MARKS BIT(16)
#define MAX_JOBS BIT(14)

static_assert(sizeof(struct io_detail) <= sizeof(((struct request *)0)->detail),
	      "it lies in a request's detail");

void storage_init(struct storage *all)
{
	channels_init(&all->channels);
	all->marks = (struct table){ sizeof(struct mark), MAX_MARKS,
				     table_evict_any };
	all->jobs = (struct table){ sizeof(struct job_id), MAX_JOBS,
				    table_evict_any };
}

void storage_free(struct storage *all)
{
	table_free(&all->channels.table);
	table_free(&all->marks);
	table_free(&all->jobs);
}

enum service storage_service(const struct storage *all, const struct port *port,
			     struct lids lids, u32 qp)
{
	const struct channel *channel =
		channel_find(&all->channels, port, lids, qp);

	return channel && !channel->doubtful ? channel->service :
					       SERVICE_UNKNOWN;
}

/* By a hash of its text, so that an id that was forgotten is not taken for another. */
u32 storage_add_job(struct storage *all, const char *text)
{
	u64 words[LUSTRE_JOB_LEN / sizeof(u64)] = {}, hash = 0;
	size_t len = strlen(text);
	struct job_id *job;
	u64 number;

	if (!len)
		return 0;
	memcpy(words, text, len);
	for (size_t i = 0; i * sizeof(u64) < len; i++)
		hash = stir(hash, words[i]);
	do {
		hash = (u32)hash + 1 ?: 1;
		job = table_get(&all->jobs, (struct table_key){ hash });
	} while (*job->text && strcmp(job->text, text) != 0);
	if (*job->text)
		return hash;
	memcpy(job->text, text, len);
	if (*text != '0' && spelling_number(text, &number) &&
	    number <= UINT32_MAX)
		job->number = number;
	return hash;
}

const struct job_id *storage_job(const struct storage *all,
				 const struct request *request)
{
	u32 job = io_detail(request)->job;

	return job ? table_find(&all->jobs, (struct table_key){ job }) : NULL;
}

static void open_payload(struct packet_info *pi, struct storage_header *h)
{
	struct packet *p = &pi->packet;

	header_open(h, p, p->layers.payload, packet_payload_len(p));
	h->whole = pi->opcode != OP_SEND_FIRST &&
		   pi->opcode != OP_WRITE_FIRST && pi->opcode != OP_READ_FIRST;
}

static bool carries(const struct channel *channel, enum service service)
{
	return channel && channel->service == service;
}

static bool is_rpc(struct storage_packet *s)
{
	struct storage_header *h = &s->header;

	return rpcrdma_read(h, carries(s->channel, SERVICE_NFS)) &&
	       (header_value(h, RDMA_TYPE) != RDMA_MSG ||
		rpc_read(h, header_value(h, RDMA_XID)));
}

/* The shape of a message outweighs a port's number, which anybody can use. */
static bool recognise_send(struct knowledge *k, struct packet_info *pi)
{
	struct storage_packet *s = &k->storage.packet;
	enum service service;

	open_payload(pi, &s->header);
	if (carries(s->channel, SERVICE_NVME) && nvme_recognise(k, pi))
		return true;
	if (o2ib_read(&s->header, carries(s->channel, SERVICE_LUSTRE)))
		service = SERVICE_LUSTRE;
	else if (is_rpc(s) || nfs_recognise_answer(k, pi))
		service = SERVICE_NFS;
	else
		return !s->channel && nvme_recognise(k, pi);
	if (!carries(s->channel, service))
		s->channel = channel_open(&k->storage.channels, pi, service);
	return true;
}

static void take_send(struct knowledge *k, struct packet_info *pi)
{
	struct storage *all = &k->storage;
	struct storage_packet *s = &all->packet;
	bool recognised = recognise_send(k, pi);

	if (!s->channel)
		return;
	s->channel->sending.scope = 0;
	if (recognised) {
		s->part = STORAGE_SEND;
	} else if (!s->header.cut && !s->channel->connection) {
		channel_close(&all->channels, s->channel);
		s->channel = NULL;
	}
}

static void take_acknowledgment(struct knowledge *k, struct packet_info *pi)
{
	struct channels *channels = &k->storage.channels;
	struct storage_packet *s = &k->storage.packet;
	struct channel *forth = s->channel ? s->channel->back : NULL;

	if (pi->answered &&
	    (!forth || (!forth->connection &&
			channel_qp(forth) != flow_qp(pi->answered)))) {
		forth = channel_find(channels, pi->port, lids_back(pi->lids),
				     flow_qp(pi->answered));
		if (forth)
			s->channel = channel_answer(channels, pi, forth);
	}
	if (forth)
		progress_acknowledge(k, pi, forth);
}

static void take_bulk(struct knowledge *k, struct packet_info *pi)
{
	struct storage_packet *s = pi->storage;
	bool holds_message = false;

	s->request = transfers_take(k, pi, &holds_message);
	s->part = holds_message ? STORAGE_RDMA_MESSAGE : STORAGE_BULK;
	if (holds_message)
		open_payload(pi, &s->header);
}

static void start(struct storage_packet *s, struct channel *channel)
{
	s->channel = channel;
	s->part = STORAGE_OTHER;
	s->request.scope = 0;
	s->status = 0;
	s->early = false;
	s->header.cut = false;
	header_reject(&s->header);
}

void storage_recognise(struct knowledge *k, struct packet_info *pi)
{
	enum service told = pi->connection ? pi->connection->kind : 0;
	bool rc = pi->transport == TRANSPORT_RC;
	bool sends = rc && opcode_begins_send(pi->opcode);
	struct storage_packet *s = &k->storage.packet;

	if (!sends && !told && !k->storage.channels.table.count)
		return;
	start(s,
	      channel_of(&k->storage.channels, pi,
			 rc ? pi->qp : packet_field(pi, FIELD_TID_VERBS_QP)));
	if (told && !service_is_storage(told))
		return;
	if (sends)
		take_send(k, pi);
	else if (pi->opcode == OP_ACK)
		take_acknowledgment(k, pi);
	if (!s->channel)
		return;
	pi->storage = s;
	if (rc && !sends &&
	    (pi->opcode < OP_ACK || pi->opcode == OP_SEND_LAST_INVALIDATE))
		take_bulk(k, pi);
}

static bool may_begin(u8 opcode, const struct opasnc_span *span, u32 at)
{
	return opcode_begins_send(opcode) && at + 8 <= span->len &&
	       (o2ib_may_begin(span->data + at) ||
		rpcrdma_may_begin(span->data + at) ||
		nvme_may_begin(span->data + at));
}

bool storage_may_begin(const struct packet_info *pi)
{
	return may_begin(pi->opcode, &pi->packet.span,
			 pi->packet.layers.payload);
}

bool storage_wants(const struct storage *all, const struct record *rec)
{
	struct opasnc_layers layers;
	struct opasnc_packet pkt;
	struct opasnc_span span;
	u8 opcode;

	record_packet(rec, &span, &pkt);
	opasnc_locate(&pkt, 0, &layers);
	if (!(layers.present & LAYER(BTH)) || layers.payload > pkt.known)
		return false;
	opcode = span.data[layers.bth];
	if (all->channels.table.count)
		return opcode == OP_ACK || opcode == OP_READ_REQUEST ||
		       opasnc_begins_message(&pkt, &layers);
	return may_begin(opcode, &span, layers.payload);
}

static const struct protocol *protocol_of(const struct channel *channel)
{
	if (channel->service == SERVICE_LUSTRE)
		return &protocol_lustre;
	return channel->service == SERVICE_NFS ? &protocol_nfs : &protocol_nvme;
}

struct exchange *storage_find(struct knowledge *k, const struct packet_info *pi,
			      struct request_key key)
{
	struct exchange *exchange;

	if (!key.scope)
		return NULL;
	exchange = exchanges_find(&k->exchanges, pi->port,
				  protocol_of(pi->storage->channel), key.id,
				  key.scope);
	return exchange && exchange->protocol ? exchange : NULL;
}

void storage_relate(struct knowledge *k, struct packet_info *pi,
		    struct exchange *exchange)
{
	if (!exchange)
		return;
	pi->exchange = exchange;
	if (pi->lids.source != exchange->request.lids.source)
		progress_arrived(k, pi, exchange);
	progress_move(pi, exchange, pi->resent);
}

/* A receiver may not know a packet for one that it has had, but its PSN tells. */
static bool is_repeat(const struct packet_info *pi,
		      const struct exchange *exchange)
{
	if (pi->resent || !exchange)
		return pi->resent;
	return pi->message.role == MESSAGE_REQUEST &&
	       exchange->io.channel == pi->storage->channel->serial &&
	       exchange->io.psn == (pi->psn & PSN_MASK);
}

void storage_message(struct knowledge *k, struct packet_info *pi,
		     enum message_role role, struct request_key key)
{
	struct exchange *exchange = storage_find(k, pi, key);
	struct storage_packet *s = pi->storage;
	struct message *message = &pi->message;
	bool asks = role == MESSAGE_REQUEST;

	message->role = role;
	message->id = key.id;
	message->scope = key.scope;
	message->request.lids = asks ? pi->lids : lids_back(pi->lids);
	s->channel->sending = key;
	if (exchange && !asks) {
		message->request = exchange->request;
		progress_arrived(k, pi, exchange);
	}
	if (is_repeat(pi, exchange)) {
		if (exchange)
			progress_move(pi, exchange, true);
		pi->exchange = exchange;
		message->role = MESSAGE_OTHER;
		message->failure = FAILURE_NONE;
	} else if (asks) {
		s->earlier = exchange && exchange_is_open(exchange) ?
				     exchange->io :
				     (struct io_progress){};
	} else if (exchange && exchange->state == EXCHANGE_DONE &&
		   exchange->protocol->ids == IDS_LAST) {
		message->failure = FAILURE_NONE; /* it has been told once */
	}
}

void storage_status(struct packet_info *pi, u32 status, bool routine)
{
	pi->storage->status = status;
	pi->message.status = status;
	pi->message.failure = status && !routine ? FAILURE_ERROR : FAILURE_NONE;
}

static void follow_request(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	struct exchange *exchange = pi->exchange;
	u64 beyond = header_value(h, PTLRPC_BULK_BITS) - pi->message.id;

	progress_ask(k, pi, exchange);
	exchange->io.connects = header_value(h, PTLRPC_CONNECTS);
	exchange->io.more_bits = beyond < LUSTRE_MAX_BULKS ? beyond : 0;
	transfers_offer(k, pi, exchange_key(exchange));
}

void storage_follow(struct knowledge *k, struct packet_info *pi)
{
	struct storage_packet *s = pi->storage;
	const struct job_id *job;

	if (unlikely(s->header.cut))
		k->storage.last_cut = pi->time;
	if (!s->channel->doubtful)
		pi->service = s->channel->service;
	if (pi->exchange && pi->message.role == MESSAGE_REQUEST && pi->protocol)
		follow_request(k, pi);
	if (!pi->protocol || pi->service != SERVICE_LUSTRE)
		return;
	job = storage_job(&k->storage, pi->exchange ? &pi->exchange->request :
						      &pi->message.request);
	if (job)
		pi->job = job->number;
}

static void read_offer(struct storage_header *h, struct connection *c)
{
	int queue;

	if (o2ib_has_magic(h)) {
		c->kind = SERVICE_LUSTRE;
	} else if (rpcrdma_has_magic(h)) {
		c->kind = SERVICE_NFS;
	} else if (!c->kind || c->kind == SERVICE_NVME) {
		queue = nvme_read_offer(h);
		if (queue < 0)
			return;
		c->kind = SERVICE_NVME;
		c->nvme_queue = queue ? QUEUE_IO : QUEUE_ADMIN;
	}
}

void storage_handshake(struct knowledge *k, struct packet_info *pi,
		       struct connection *c)
{
	struct storage_packet *s = &k->storage.packet;
	struct storage_header *h = &s->header;
	struct packet *p = &pi->packet;
	u32 size;
	const u8 *data = field_bytes(
		p, c ? FIELD_CM_IP_PRIVATE : FIELD_CM_PRIVATE, &size);

	if (!data)
		return;
	start(s, NULL);
	header_open(h, p, data - p->span.data, size);
	pi->storage = s;
	if (c)
		read_offer(h, c);
	else if (pi->connection && pi->connection->kind == SERVICE_NVME)
		nvme_read_refusal(h);
	else
		o2ib_read_refusal(h);
}

void text_named(struct text *t, const struct value_names *names, u32 value,
		const char *label)
{
	const char *name = name_of(names, value);

	text_str(t, name ?: label);
	if (!name)
		text_dec(t, value);
}

void storage_describe(struct text *t, const struct protocol *protocol,
		      const struct request *request, const struct names *names,
		      u64 time)
{
	protocol->name(t, t, request->operation);
	text_printf(t, " from %s to %s",
		    host_label(names, request->lids.source, time).text,
		    host_label(names, request->lids.dest, time).text);
}

void storage_put_delay(struct text *t, const struct packet_info *pi)
{
	if (!pi->exchange)
		return;
	text_str(t, " after ");
	text_delay(t, erf_time_to_ns(
			      time_before(pi->time, pi->exchange->asked.from)));
}

void storage_put_size(struct text *t, u32 size)
{
	if (!size)
		return;
	text_str(t, ", ");
	text_dec(t, size);
	text_str(t, " bytes");
}
