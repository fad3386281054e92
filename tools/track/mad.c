// SPDX-License-Identifier: GPL-2.0
#include "decode/query.h"
#include "track/knowledge.h"
#include "track/mad.h"

#define SA_INVALID_REQUEST 0x200

enum { JOIN_SEND_ONLY = 4, JOIN_SEND_ONLY_FULL = 8 };

bool mad_read_request(struct packet_info *pi)
{
	struct request *request = &pi->message.request;
	struct mad_detail *detail = (void *)request->detail;
	u8 version = packet_field(pi, FIELD_MAD_VERSION);
	u8 class = packet_field(pi, FIELD_MAD_CLASS);
	const u8 *hops;
	u32 nr_hops;

	request->operation = class << 16 | packet_field(pi, FIELD_MAD_ATTR);
	request->argument = packet_field(pi, FIELD_MAD_MODIFIER);
	detail->method = packet_field(pi, FIELD_MAD_METHOD);
	if (class != CLASS_SM_DIRECTED)
		request->lids = pi->lids;
	hops = packet_hops(pi, FIELD_DR_PATH, &nr_hops);
	if (hops) {
		detail->nr_hops = nr_hops;
		memcpy(detail->hops, hops,
		       min((size_t)nr_hops, sizeof(detail->hops)));
	}
	return version == BASE_IB || version == BASE_OPA;
}

/* On a directed route LIDs mean nothing, but its length is the same both ways. */
void mad_set_role(struct packet_info *pi, enum message_role role, u64 id,
		  bool from_asker)
{
	u8 class = mad_class(pi->message.request.operation);
	u64 asker = from_asker ? pi->lids.source : pi->lids.dest;

	if (class == CLASS_SM_DIRECTED)
		asker = packet_field(pi, FIELD_DR_HOP_COUNT);
	pi->message.role = role;
	pi->message.id = id;
	pi->message.scope = asker << 8 | class;
}

void mad_fail(struct packet_info *pi, enum message_failure failure,
	      enum field_id id)
{
	pi->message.failure = failure;
	pi->message.status = pair(id, packet_field(pi, id));
}

static bool wants_answer(struct packet_info *pi, u8 method)
{
	if (packet_is_multicast(pi))
		return false;
	if (method >= METHOD_GET_TABLE && method <= METHOD_DELETE)
		return packet_has(&pi->packet, PART_SA) ||
		       packet_has(&pi->packet, PART_PA);
	return method == METHOD_GET || method == METHOD_SET ||
	       method == METHOD_TRAP || method == METHOD_REPORT;
}

/* Without RMPP, a MAD is both the first and the last of its message. */
static void read_data(struct packet_info *pi, u8 method, bool first, bool last)
{
	u64 id = packet_field(pi, FIELD_MAD_TID);

	if (!(method & METHOD_RESPONSE) && method != METHOD_TRAP_REPRESS) {
		if (first && wants_answer(pi, method))
			mad_set_role(pi, MESSAGE_REQUEST, id, true);
		return;
	}
	if (first && packet_field(pi, FIELD_STATUS))
		mad_fail(pi, FAILURE_STATUS, FIELD_STATUS);
	mad_set_role(pi, last ? MESSAGE_REPLY : MESSAGE_PARTIAL, id, false);
}

/* Its ACKs have the response bit turned over, so they pass for other things. */
static void read_rmpp(struct packet_info *pi, u8 method)
{
	switch (packet_field(pi, FIELD_RMPP_TYPE)) {
	case RMPP_DATA:
		read_data(pi, method, packet_field(pi, FIELD_RMPP_FIRST),
			  packet_field(pi, FIELD_RMPP_LAST));
		break;
	case RMPP_STOP:
	case RMPP_ABORT:
		mad_fail(pi, FAILURE_STATUS, FIELD_RMPP_STATUS);
		mad_set_role(pi, MESSAGE_CANCEL,
			     packet_field(pi, FIELD_MAD_TID),
			     !(method & METHOD_RESPONSE));
		break;
	}
}

/* The groups of IPoIB that stand for 224.0.0.x, ff02::x and ff02::1:x. */
static bool group_is_link_local(const u8 *mgid)
{
	static const u8 zeros[9];

	if (mgid[0] != 0xff || mgid[3] != 0x1b)
		return false;
	return ((mgid[2] == 0x40 || mgid[2] == 0x60) &&
		!memcmp(mgid + 6, zeros, 9)) ||
	       (mgid[2] == 0x60 && !memcmp(mgid + 6, zeros, 5) &&
		(mgid[11] == 1 || (!mgid[11] && mgid[13] == 1)));
}

/*
 * Every node asks to send to the routers' and other such groups, and the manager
 * refuses when nobody listens there.
 */
static bool is_routine_join(const struct request *asked, u16 status)
{
	const struct mad_detail *detail = (const void *)asked->detail;

	return group_is_link_local(asked->subject) &&
	       (detail->join_state == JOIN_SEND_ONLY_FULL ||
		(detail->join_state == JOIN_SEND_ONLY &&
		 status == SA_INVALID_REQUEST));
}

static void read_subject(struct packet_info *pi)
{
	struct request *request = &pi->message.request;
	struct mad_detail *detail = (void *)request->detail;
	const u8 *gid = NULL;

	if (mad_attribute(request->operation) == SA_PATH) {
		gid = field_bytes(&pi->packet, FIELD_PATH_DGID, NULL);
	} else if (mad_attribute(request->operation) == SA_MCMEMBER) {
		gid = field_bytes(&pi->packet, FIELD_MC_MGID, NULL);
		detail->join_state = packet_field(pi, FIELD_MC_JOIN_STATE);
	}
	if (gid)
		memcpy(request->subject, gid, sizeof(request->subject));
}

/* A refusal need not repeat what was asked for. */
static void recall_subject(struct knowledge *k, struct packet_info *pi)
{
	struct message *message = &pi->message;
	const struct exchange *exchange =
		exchanges_find(&k->exchanges, pi->port, &protocol_mad,
			       message->id, message->scope);
	const struct request *asked = &message->request;

	if (exchange && exchange->protocol)
		asked = &exchange->request;
	else
		read_subject(pi);
	memmove(message->request.subject, asked->subject,
		sizeof(asked->subject));
	if (is_routine_join(asked, message->status))
		message->failure = FAILURE_NONE;
}

static bool mad_read(struct knowledge *k, struct packet_info *pi)
{
	const struct mad_detail *detail = (void *)pi->message.request.detail;

	if (!mad_read_request(pi))
		return false;
	if (packet_field(pi, FIELD_RMPP_ACTIVE))
		read_rmpp(pi, detail->method);
	else
		read_data(pi, detail->method, true, true);
	if (!packet_has(&pi->packet, PART_SA))
		return true;
	if (pi->message.role == MESSAGE_REQUEST)
		read_subject(pi);
	else if (pi->message.failure)
		recall_subject(k, pi);
	return true;
}

static void text_name(struct text *t, const char *name, u64 value)
{
	if (name)
		text_str(t, name);
	else
		text_hex(t, value);
}

void mad_name(struct text *class, struct text *operation, u32 number)
{
	text_name(class, name_of(&class_names, mad_class(number)),
		  mad_class(number));
	if (class == operation)
		text_char(class, ' ');
	text_name(operation,
		  mad_attribute_name(mad_class(number), mad_attribute(number)),
		  mad_attribute(number));
}

void mad_describe_method(struct text *t, u8 method, u32 operation)
{
	struct text attribute = {};

	mad_name(t, &attribute, operation);
	text_char(t, ' ');
	text_name(t, name_of(&method_names, method), method);
	text_printf(t, "(%s)", text_cstr(&attribute));
	text_free(&attribute);
}

void mad_describe(struct text *t, const struct request *request,
		  const struct names *names, u64 time)
{
	const struct mad_detail *detail = (const void *)request->detail;
	static const u8 none[sizeof(request->subject)];
	u8 class = mad_class(request->operation);

	if (class == CLASS_CM)
		mad_name(t, t, request->operation);
	else
		mad_describe_method(t, detail->method, request->operation);
	if (class == CLASS_SA && memcmp(request->subject, none, sizeof(none))) {
		text_str(t,
			 request->subject[0] == 0xff ? " for group " : " for ");
		text_gid(t, request->subject);
	}
	if (class != CLASS_SM_DIRECTED)
		text_printf(t, " from %s to %s",
			    host_label(names, request->lids.source, time).text,
			    host_label(names, request->lids.dest, time).text);
	for (u32 i = 0; i < detail->nr_hops && i < sizeof(detail->hops); i++)
		text_printf(t, "%s%u", i ? "," : " on route ", detail->hops[i]);
	if (detail->nr_hops > sizeof(detail->hops))
		text_str(t, ",...");
}

void mad_explain(struct text *t, struct packet_info *pi)
{
	enum field_id id = pi->message.status >> 32;
	u64 code;

	text_str(t, id == FIELD_STATUS ? "had an error status" :
		    id == FIELD_RMPP_STATUS ?
					 "broke off a multi-packet transfer" :
					 "refused a service");
	if (field_get(&pi->packet, id, &code))
		text_printf(t, ": %s (%#llx)",
			    field_value_name(&pi->packet, id, code) ?:
				    "unknown reason",
			    code);
}

const struct protocol protocol_mad = {
	.transports = BIT(TRANSPORT_MAD),
	.patience = MAD_PATIENCE,
	.read = mad_read,
	.name = mad_name,
	.describe = mad_describe,
	.explain = mad_explain,
};
