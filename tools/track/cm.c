// SPDX-License-Identifier: GPL-2.0
/* The connection manager. Its messages are Sends, which name each other by id. */
#include "decode/proto/cm.h"
#include "track/knowledge.h"
#include "track/mad.h"

enum {
	CM_REQ = 0x10,
	CM_MRA,
	CM_REJ,
	CM_REP,
	CM_DREQ = 0x15,
	CM_DREP,
	CM_SIDR_REQ,
	CM_SIDR_REP,
};

#define REJECT_NO_LISTENER 8
#define REJECT_BY_CONSUMER 28

/* So that each service of each address has findings of its own. */
static void read_service(struct packet_info *pi)
{
	const struct connection *c = pi->connection;
	struct request *request = &pi->message.request;
	struct mad_detail *detail = (void *)request->detail;

	if (!c)
		return;
	memcpy(detail->service, &c->service, sizeof(detail->service));
	memcpy(request->subject, &c->ends[SERVER].address,
	       sizeof(request->subject));
}

static enum service service_refused(const struct packet_info *pi)
{
	return pi->connection ? pi->connection->kind : SERVICE_UNKNOWN;
}

/* The reason of the program that refused, which is in the REJ's private data. */
static struct own_reason own_reason(struct packet_info *pi)
{
	const u8 *data = field_bytes(&pi->packet, FIELD_CM_PRIVATE, NULL);

	if (!data ||
	    packet_field(pi, FIELD_CM_REJ_REASON) != REJECT_BY_CONSUMER)
		return (struct own_reason){};
	return cm_own_reason(data, service_refused(pi) == SERVICE_NVME);
}

static void read_refusal(struct packet_info *pi)
{
	const struct own_reason own = own_reason(pi);

	if (own.routine)
		return;
	mad_fail(pi, FAILURE_REFUSED, FIELD_CM_REJ_REASON);
	pi->message.status = stir(pi->message.status, own.code);
	read_service(pi);
}

static void answer(struct packet_info *pi, enum message_role role, u16 asked,
		   enum field_id id)
{
	mad_set_role(pi, role, pair(asked, packet_field(pi, id)), false);
}

static void read_message(struct knowledge *k, struct packet_info *pi,
			 u16 attribute)
{
	switch (attribute) {
	case CM_REQ:
		storage_handshake(k, pi,
				  connections_request(&k->connections, pi));
		read_service(pi);
		fallthrough;
	case CM_DREQ:
	case CM_SIDR_REQ:
		mad_set_role(pi, MESSAGE_REQUEST,
			     pair(attribute,
				  packet_field(pi, FIELD_CM_LOCAL_ID)),
			     true);
		break;
	case CM_MRA: /* "Wait": and the wait may outlast the capture. */
		answer(pi, MESSAGE_CANCEL, CM_REQ, FIELD_CM_REMOTE_ID);
		break;
	case CM_REJ:
		connections_reply(&k->connections, pi);
		storage_handshake(k, pi, NULL);
		read_refusal(pi);
		answer(pi, MESSAGE_REPLY, CM_REQ, FIELD_CM_REMOTE_ID);
		break;
	case CM_REP:
		connections_reply(&k->connections, pi);
		answer(pi, MESSAGE_REPLY, CM_REQ, FIELD_CM_REMOTE_ID);
		break;
	case CM_DREP:
		answer(pi, MESSAGE_REPLY, CM_DREQ, FIELD_CM_REMOTE_ID);
		break;
	case CM_SIDR_REP:
		if (packet_field(pi, FIELD_CM_SIDR_STATUS))
			mad_fail(pi, FAILURE_REFUSED, FIELD_CM_SIDR_STATUS);
		answer(pi, MESSAGE_REPLY, CM_SIDR_REQ, FIELD_CM_LOCAL_ID);
		break;
	}
}

static bool cm_read(struct knowledge *k, struct packet_info *pi)
{
	if (!packet_has(&pi->packet, PART_CM) ||
	    packet_field(pi, FIELD_MAD_METHOD) != METHOD_SEND ||
	    !mad_read_request(pi))
		return false;
	read_message(k, pi, mad_attribute(pi->message.request.operation));
	return true;
}

static void text_service(struct text *t, const struct request *request)
{
	const struct mad_detail *detail = (const void *)request->detail;
	const char *name;
	u64 id;

	memcpy(&id, detail->service, sizeof(id));
	name = service_name(service_of_id(id));
	if (id >> 24 == 1) {
		text_str(t, " on ");
		text_ip_port(t, id);
	} else if (name) {
		text_printf(t, " for %s", name);
	} else if (id) {
		text_printf(t, " for service %#llx", id);
	}
}

static void cm_describe(struct text *t, const struct request *request,
			const struct names *names, u64 time)
{
	struct in6_addr address;

	if (mad_attribute(request->operation) == CM_REJ) {
		memcpy(&address, request->subject, sizeof(address));
		text_printf(t, "%s refused a connection with %s",
			    host_label_with(names, request->lids.source, time,
					    &address)
				    .text,
			    host_label(names, request->lids.dest, time).text);
	} else {
		mad_describe(t, request, names, time);
	}
	text_service(t, request);
}

static void cm_explain(struct text *t, struct packet_info *pi)
{
	const struct own_reason own = own_reason(pi);
	u64 reason;

	if (mad_attribute(pi->message.request.operation) != CM_REJ) {
		mad_explain(t, pi);
		return;
	}
	if (!field_get(&pi->packet, FIELD_CM_REJ_REASON, &reason)) {
		text_str(t, "for a reason that was not captured");
		return;
	}
	text_printf(t, "for reason %llu, %s", reason,
		    name_of(&cm_reject_names, reason) ?: "which is unknown");
	if (reason == REJECT_NO_LISTENER)
		text_str(t, ": nothing listens there");
	else if (own.name)
		text_printf(t, ": %s (its own code %u)", own.name, own.code);
	else if (own.code)
		text_printf(t, ": its own code is %#x", own.code);
}

const struct protocol protocol_cm = {
	.transports = BIT(TRANSPORT_MAD),
	.patience = MAD_PATIENCE,
	.read = cm_read,
	.name = mad_name,
	.describe = cm_describe,
	.explain = cm_explain,
};
