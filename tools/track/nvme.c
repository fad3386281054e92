// SPDX-License-Identifier: GPL-2.0
/*
 * NVMe over Fabrics. Each queue is a connection with ids of its own, so a response
 * means nothing until the two QPs have been paired.
 */
#include "decode/proto/nvme.h"
#include "decode/summary.h"
#include "track/knowledge.h"

/* An operation is one of these, plus an opcode or a fabrics command's type. */
enum {
	OPERATION_UNKNOWN,
	OPERATION_IO = 0x100,
	OPERATION_ADMIN = 0x200,
	OPERATION_FABRICS = 0x300,
};

#define STATUS_COMPARE_FAILED 0x285

static struct request_key key_of(const struct channel *commands,
				 struct lids lids, u16 id)
{
	return (struct request_key){
		(u64)lids.dest << 40 | (u64)channel_qp(commands) << 16 | id,
		scope_of_lid(lids.source),
	};
}

static struct mark_key command_key(struct lids lids, u16 id)
{
	return (struct mark_key){ MARK_COMMAND, lids, id };
}

/* The unpaired queue whose open command the marked @request is, or NULL. */
static struct channel *waiting_queue(struct knowledge *k,
				     const struct packet_info *pi,
				     struct lids lids,
				     struct request_key request)
{
	const struct exchange *exchange =
		exchanges_find(&k->exchanges, pi->port, &protocol_nvme,
			       request.id, request.scope);
	struct channel *channel = channel_find(&k->storage.channels, pi->port,
					       lids,
					       request.id >> 16 & 0xffffff);

	if (!exchange || exchange->state == EXCHANGE_DONE || !channel ||
	    channel->back || channel->service != SERVICE_NVME)
		return NULL;
	return channel;
}

/* Where the capture has no acknowledgments, the id is all that pairs the QPs. */
static void mark_command(struct knowledge *k, struct packet_info *pi,
			 struct request_key key)
{
	struct transfer *mark =
		mark_get(k, pi, command_key(lids_back(pi->lids), key.id));

	/* Its length counts the queues that wait for this id. */
	if (mark->request.id == key.id ||
	    !waiting_queue(k, pi, pi->lids, mark->request))
		mark->len = 0;
	mark->request = key;
	mark->len++;
}

static struct channel *queue_by_id(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &k->storage.packet.header;
	const struct transfer *mark = mark_find(
		k, pi,
		command_key(pi->lids, header_value(h, NVME_RESPONSE_ID)));

	if (!mark)
		return NULL;
	if (mark->len == 1)
		return waiting_queue(k, pi, lids_back(pi->lids), mark->request);
	k->storage.last_ambiguous = pi->time;
	return NULL;
}

static bool recognise_response(struct knowledge *k, struct packet_info *pi)
{
	struct storage_packet *s = &k->storage.packet;
	struct channel *commands = s->channel ? s->channel->back : NULL;
	const struct exchange *exchange;
	struct request_key key;

	if (!commands) {
		commands = queue_by_id(k, pi);
		if (!commands)
			return s->channel && !s->channel->doubtful;
		s->channel = channel_answer(&k->storage.channels, pi, commands);
	}
	if (likely(!commands->doubtful) && !s->channel->takes_commands) {
		s->channel->doubtful = false;
		return true;
	}
	key = key_of(commands, lids_back(pi->lids),
		     header_value(&s->header, NVME_RESPONSE_ID));
	exchange = exchanges_find(&k->exchanges, pi->port, &protocol_nvme,
				  key.id, key.scope);
	if (!exchange || exchange->state == EXCHANGE_DONE)
		return false;
	commands->doubtful = false;
	s->channel->doubtful = false;
	return true;
}

bool nvme_recognise(struct knowledge *k, struct packet_info *pi)
{
	struct storage_packet *s = &k->storage.packet;
	bool expected = s->channel && !s->channel->doubtful;
	enum nvme_fit fit;

	if (s->header.len == NVME_RESPONSE_LEN)
		return (s->channel || k->storage.marks.count) &&
		       nvme_read_response(&s->header) &&
		       (recognise_response(k, pi) || header_reject(&s->header));
	fit = nvme_read_command(&s->header, expected);
	if (fit == NVME_UNLIKE)
		return false;
	if (!s->channel)
		s->channel =
			channel_open(&k->storage.channels, pi, SERVICE_NVME);
	s->channel->takes_commands = true;
	s->channel->doubtful = !expected && fit != NVME_CERTAIN;
	if (s->channel->back)
		s->channel->back->doubtful = s->channel->doubtful;
	return true;
}

static enum nvme_queue queue_of(const struct packet_info *pi,
				const struct channel *commands)
{
	return pi->connection && pi->connection->nvme_queue ?
		       pi->connection->nvme_queue :
		       commands->queue;
}

/* The two sets of opcodes overlap. Where the queue is not known, go by the rest. */
static u32 operation_of(const struct storage_header *h, enum nvme_queue queue)
{
	u32 opcode = header_value(h, NVME_OPCODE);
	u32 namespace = header_value(h, NVME_NAMESPACE);
	bool admin = queue == QUEUE_ADMIN;

	if (opcode == NVME_FABRICS)
		return OPERATION_FABRICS + header_value(h, NVME_FABRICS_TYPE);
	if (queue == QUEUE_UNKNOWN)
		admin = !namespace || namespace == UINT32_MAX;
	if (!name_of(admin ? &nvme_admin_names : &nvme_io_names, opcode) &&
	    name_of(admin ? &nvme_io_names : &nvme_admin_names, opcode))
		admin = !admin;
	return (admin ? OPERATION_ADMIN : OPERATION_IO) + opcode;
}

static void command(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	struct channel *channel = pi->storage->channel;
	struct request *request = &pi->message.request;
	struct request_key key =
		key_of(channel, pi->lids, header_value(h, NVME_COMMAND_ID));

	if (header_has(h, NVME_CONNECT_QUEUE))
		channel->queue = header_value(h, NVME_CONNECT_QUEUE) ?
					 QUEUE_IO :
					 QUEUE_ADMIN;
	request->operation = operation_of(h, queue_of(pi, channel));
	request->argument = h->size;
	pi->message.waits = channel->doubtful ||
			    request->operation ==
				    OPERATION_ADMIN + NVME_AWAIT_EVENT;
	if (!channel->back)
		mark_command(k, pi, key);
	storage_message(k, pi, MESSAGE_REQUEST, key);
}

/* A host finds out what a controller lacks by asking for it. */
static bool is_routine(u32 operation, u32 status)
{
	if (operation == OPERATION_ADMIN + NVME_AWAIT_EVENT ||
	    status == STATUS_COMPARE_FAILED)
		return true;
	return operation >> 8 == OPERATION_ADMIN >> 8 &&
	       (status == 0x001 || status == 0x002 || status == 0x00b ||
		status == 0x109 || status == 0x10d || status == 0x10e);
}

/* The response's queue number tells what its command was. */
static void learn_queue(struct packet_info *pi, struct exchange *exchange,
			struct channel *commands)
{
	u32 *operation = &exchange->request.operation;
	u8 opcode = *operation;

	if (queue_of(pi, commands) == QUEUE_UNKNOWN) {
		commands->queue =
			header_value(&pi->storage->header, NVME_QUEUE) ?
				QUEUE_IO :
				QUEUE_ADMIN;
		if (*operation < OPERATION_FABRICS &&
		    name_of(&nvme_io_names, opcode) &&
		    name_of(&nvme_admin_names, opcode))
			*operation = opcode + (commands->queue == QUEUE_IO ?
						       OPERATION_IO :
						       OPERATION_ADMIN);
	}
	exchange->waits = *operation == OPERATION_ADMIN + NVME_AWAIT_EVENT;
}

static void response(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_header *h = &pi->storage->header;
	struct channel *commands = pi->storage->channel->back;
	u32 status = header_value(h, NVME_STATUS) >> 1 & 0x7ff;
	struct exchange *exchange;
	struct request_key key;

	pi->storage->status = status;
	pi->message.id = header_value(h, NVME_RESPONSE_ID);
	if (!commands)
		return;
	key = key_of(commands, lids_back(pi->lids), pi->message.id);
	exchange = storage_find(k, pi, key);
	if (exchange)
		learn_queue(pi, exchange, commands);
	/* A lone response on the admin queue may end a wait for an event. */
	storage_status(pi, status,
		       exchange ?
			       is_routine(exchange->request.operation, status) :
			       !header_value(h, NVME_QUEUE));
	storage_message(k, pi, MESSAGE_REPLY, key);
	if (exchange && !status)
		exchange->io.bytes = exchange->request.argument;
}

static bool nvme_read(struct knowledge *k, struct packet_info *pi)
{
	const struct storage_packet *s = pi->storage;

	if (s->part != STORAGE_SEND)
		storage_relate(k, pi, storage_find(k, pi, s->request));
	else if (header_has(&s->header, NVME_OPCODE))
		command(k, pi);
	else
		response(k, pi);
	return true;
}

static void nvme_name(struct text *class, struct text *operation, u32 number)
{
	static const struct value_names *const sets[] = { &nvme_io_names,
							  &nvme_admin_names,
							  &nvme_fabrics_names };

	text_str(class, class == operation ? "NVMe " : "NVMe");
	if (number == OPERATION_UNKNOWN)
		text_str(operation, "command");
	else
		text_named(operation, sets[(number >> 8) - 1], (u8)number,
			   "opcode ");
}

static void nvme_describe(struct text *t, const struct request *request,
			  const struct names *names, u64 time)
{
	storage_describe(t, &protocol_nvme, request, names, time);
}

/* With the two numbers that the kernel's log has. */
static void put_status(struct text *t, u32 status)
{
	text_printf(t, "%s (sct 0x%x, sc 0x%x)",
		    name_of(&nvme_status_names, status) ?: "error", status >> 8,
		    status & 0xff);
}

static void nvme_explain(struct text *t, struct packet_info *pi)
{
	text_str(t, "failed with ");
	put_status(t, pi->message.status);
}

static void nvme_put_id(struct text *t, u64 id)
{
	clause_hex(t, "cid ", (u16)id);
}

static void nvme_summary(struct text *t, struct packet_info *pi)
{
	const struct exchange *exchange = pi->exchange;
	const struct storage_packet *s = pi->storage;
	const struct request *request = exchange ? &exchange->request :
						   &pi->message.request;

	if (!pi->service)
		return;
	if (request->operation)
		nvme_name(t, t, request->operation);
	else
		text_str(t, "NVMe");
	if (s->part != STORAGE_SEND) {
		text_str(t, s->part == STORAGE_OTHER ? "" : " data");
	} else if (header_has(&s->header, NVME_OPCODE)) {
		storage_put_size(t, request->argument);
		if (request->operation >> 8 == OPERATION_IO >> 8 &&
		    header_has(&s->header, NVME_BLOCK))
			clause_dec(t, " at block ",
				   header_value(&s->header, NVME_BLOCK));
	} else {
		text_str(t, s->status ? " reply " : " reply");
		if (s->status)
			put_status(t, s->status);
		storage_put_delay(t, pi);
	}
	if (!exchange && s->part != STORAGE_SEND)
		return;
	text_str(t, ", ");
	nvme_put_id(t, exchange ? exchange->entry.key.a : pi->message.id);
}

const struct protocol protocol_nvme = {
	.transports = BIT(TRANSPORT_RC),
	.storage = SERVICE_NVME,
	.patience = STORAGE_PATIENCE,
	.ids = IDS_RECUR,
	.read = nvme_read,
	.name = nvme_name,
	.describe = nvme_describe,
	.explain = nvme_explain,
	.summary = nvme_summary,
	.put_id = nvme_put_id,
};
