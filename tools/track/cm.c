// SPDX-License-Identifier: GPL-2.0
/* The connection manager. Its messages are Sends, which name each other by id. */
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
		connections_request(&k->connections, pi);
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
		mad_fail(pi, FAILURE_REFUSED, FIELD_CM_REJ_REASON);
		connections_reply(&k->connections, pi);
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

const struct protocol protocol_cm = {
	.transports = BIT(TRANSPORT_MAD),
	.patience = MAD_PATIENCE,
	.read = cm_read,
	.name = mad_name,
	.describe = mad_describe,
	.explain = mad_explain,
};
