// SPDX-License-Identifier: GPL-2.0
/* Management datagrams, in words. */
#include "decode/query.h"
#include "decode/summary.h"

#define PATH_BY_DGID 0x04
#define PATH_BY_SGID 0x08
#define PATH_BY_DLID 0x10
#define PATH_BY_SLID 0x20

/* A number needs a @label to say what it is; a name does not. */
static void put_named(struct text *t, const char *label, struct packet *p,
		      enum field_id id)
{
	clause(t, field_value_name(p, id, field_value(p, id)) ? " " : label, p,
	       id);
}

static void put_route(struct text *t, struct packet *p)
{
	const u8 *path = field_bytes(p, FIELD_DR_PATH, NULL);
	u32 hops = min(field_value(p, FIELD_DR_HOP_COUNT), 63ULL);

	if (!path)
		return;
	text_str(t, ", path 0");
	for (u32 i = 1; i <= hops; i++)
		clause_dec(t, ",", path[i]);
}

static void put_port(struct text *t, struct packet *p)
{
	clause(t, ", lid ", p, FIELD_PORT_LID);
	clause_if_set(t, ", state ", p, FIELD_PORT_STATE);
	clause_if_set(t, ", physical state ", p, FIELD_PORT_PHYSICAL);
	clause_if_set(t, ", offline reason ", p, FIELD_PORT_OFFLINE_REASON);
	clause_if_set(t, ", down reason ", p, FIELD_PORT_DOWN_REASON);
	clause_if_set(t, ", neighbor's down reason ", p,
		      FIELD_PORT_NEIGHBOR_DOWN_REASON);
	if (field_value(p, FIELD_PORT_INIT_REASON) > 1)
		clause(t, ", held in Init: ", p, FIELD_PORT_INIT_REASON);
}

static void put_attribute(struct text *t, struct packet *p)
{
	put_port(t, p);
	clause(t, ", node ", p, FIELD_NODE_GUID);
	clause(t, ", ", p, FIELD_NODE_DESC);
	clause(t, ", state ", p, FIELD_SM_STATE);
	clause(t, ", trap ", p, FIELD_NOTICE_TRAP);
	clause(t, " from lid ", p, FIELD_NOTICE_LID);
}

static void put_aggregate(struct text *t, struct packet *p)
{
	const char *label = " of ";
	u64 last = UINT64_MAX;

	do {
		u64 attribute = field_value(p, FIELD_AGGREGATE_ATTR);
		bool failed = field_value(p, FIELD_AGGREGATE_ERROR);

		if (attribute != last || failed)
			clause(t, label, p, FIELD_AGGREGATE_ATTR);
		if (failed)
			text_str(t, " (failed)");
		put_attribute(t, p);
		label = " + ";
		last = attribute;
	} while (packet_next_record(p));
}

static void put_smp(struct text *t, struct packet *p)
{
	if (packet_has(p, PART_AGGREGATE)) {
		put_aggregate(t, p);
	} else {
		clause_if_set(t, ", modifier ", p, FIELD_MAD_MODIFIER);
		put_attribute(t, p);
	}
	put_route(t, p);
}

/* Only what the component mask names means anything in a request. */
static void put_path_query(struct text *t, struct packet *p)
{
	u64 mask = field_value(p, FIELD_SA_MASK);

	if (mask & PATH_BY_SGID && mask & PATH_BY_DGID)
		text_str(t, " by GidPair");
	if (mask & PATH_BY_SGID)
		clause(t, " from ", p, FIELD_PATH_SGID);
	if (mask & PATH_BY_SLID)
		clause(t, " from lid ", p, FIELD_PATH_SLID);
	if (mask & PATH_BY_DGID)
		clause(t, " to ", p, FIELD_PATH_DGID);
	if (mask & PATH_BY_DLID)
		clause(t, " to lid ", p, FIELD_PATH_DLID);
}

static void put_query(struct text *t, struct packet *p, const char *input)
{
	u64 mask = field_value(p, FIELD_SA_MASK);
	bool pair = packet_has(p, PART_PATH) && mask & PATH_BY_DGID;

	/* The library's names for "by nothing", and for "by something else" */
	if (input && !pair && strcmp(input, "NoInput") &&
	    !strstr(input, "Record")) {
		text_str(t, " by ");
		text_str(t, input);
	}
	if (packet_has(p, PART_PATH))
		put_path_query(t, p);
	else if (mask == 1 && !clause(t, " ", p, FIELD_SA_LID) &&
		 !clause(t, " ", p, FIELD_SA_PORT_LID) &&
		 !clause(t, " ", p, FIELD_MC_MGID))
		clause(t, " ", p, FIELD_SERVICE_ID);
	else if (mask != 1 && (!input || strstr(input, "Record")))
		clause_if_set(t, ", mask ", p, FIELD_SA_MASK);
}

static void put_record(struct text *t, struct packet *p, u64 method)
{
	const char *label = ", group ";

	if (clause(t, " from ", p, FIELD_PATH_SGID)) {
		clause(t, " to ", p, FIELD_PATH_DGID);
		clause(t, ", dlid ", p, FIELD_PATH_DLID);
		clause(t, ", sl ", p, FIELD_PATH_SL);
		clause(t, ", mtu ", p, FIELD_PATH_MTU);
	}
	if (method == METHOD_SET || method == METHOD_DELETE)
		label = method == METHOD_SET ? ", multicast join " :
					       ", multicast leave ";
	if (clause(t, label, p, FIELD_MC_MGID)) {
		clause_if_set(t, " as ", p, FIELD_MC_JOIN_STATE);
		clause_if_set(t, ", mlid ", p, FIELD_MC_MLID);
	}
	clause(t, ", service ", p, FIELD_SERVICE_NAME);
	if (field_row(p, FIELD_INFORM_SUBSCRIBE) && method == METHOD_SET)
		text_str(t, field_value(p, FIELD_INFORM_SUBSCRIBE) ?
				    ", subscribe" :
				    ", unsubscribe");
	clause(t, ", lid ", p, FIELD_SA_LID);
	put_attribute(t, p);
}

static void put_sa(struct text *t, struct packet *p)
{
	u64 method = field_value(p, FIELD_MAD_METHOD);

	if (query_is_asked(p)) {
		p->lax = true; /* for the LID that is asked about */
		put_query(t, p, query_input(p));
	} else if (packet_has(p, PART_SA_RECORD)) {
		put_record(t, p, method);
	}
}

/* The first segment has the length of all, which counts each one's SA header. */
static void put_segment(struct text *t, struct packet *p)
{
	u64 size = 8 * field_value(p, FIELD_SA_RECORD_SIZE);
	u64 len = field_value(p, FIELD_RMPP_LENGTH);
	bool last = field_value(p, FIELD_RMPP_LAST);
	u64 records;

	if (!field_value(p, FIELD_RMPP_FIRST) || !last) {
		clause(t, ", segment ", p, FIELD_RMPP_SEGMENT);
		text_str(t, last ? " (last)" : "");
	} else if (packet_has(p, PART_SA) && len >= 20 && (size || len == 20)) {
		records = (len - 20) / (size ?: 1);
		clause_dec(t, ", ", records);
		text_str(t, records == 1 ? " record" : " records");
	}
}

static void put_cm(struct text *t, struct packet *p)
{
	clause(t, ", service ", p, FIELD_CM_REQ_SERVICE);
	if (clause(t, ", ", p, FIELD_CM_IP_SRC4) ||
	    clause(t, ", ", p, FIELD_CM_IP_SRC6)) {
		clause(t, " port ", p, FIELD_CM_IP_SPORT);
		clause(t, " > ", p, FIELD_CM_IP_DST4);
		clause(t, " > ", p, FIELD_CM_IP_DST6);
		clause(t, " port ", p, FIELD_CM_IP_DPORT);
	}
	clause(t, ", from qp ", p, FIELD_CM_REQ_QP);
	clause(t, ", from qp ", p, FIELD_CM_REP_QP);
	clause(t, " of ", p, FIELD_CM_REJ_MESSAGE);
	clause(t, ", reason ", p, FIELD_CM_REJ_REASON);
	clause_if_set(t, ", reason ", p, FIELD_CM_SIDR_STATUS);
	clause(t, ", id ", p, FIELD_CM_LOCAL_ID);
	clause(t, " > ", p, FIELD_CM_REMOTE_ID);
}

static void put_heading(struct text *t, struct packet *p, u64 rmpp)
{
	if (packet_has(p, PART_SMP))
		text_str(t, " SM");
	else
		put_named(t, " MAD class ", p, FIELD_MAD_CLASS);
	/* These carry the other side's method, which would mislead. */
	if (rmpp > RMPP_DATA)
		clause(t, " RMPP ", p, FIELD_RMPP_TYPE);
	else if (!field_row(p, FIELD_CM_LOCAL_ID))
		put_named(t, " method ", p, FIELD_MAD_METHOD);
	put_named(t, " attribute ", p, FIELD_MAD_ATTR);
	clause_if_set(t, ", status ", p, FIELD_STATUS);
}

void summary_mad(struct text *t, struct packet *p)
{
	u64 rmpp = field_value(p, FIELD_RMPP_ACTIVE) ?
			   field_value(p, FIELD_RMPP_TYPE) :
			   0;
	u64 class;

	if (!field_get(p, FIELD_MAD_CLASS, &class)) {
		text_str(t, " MAD");
		return;
	}
	put_heading(t, p, rmpp);
	if (rmpp > RMPP_DATA) {
		clause(t, ", segment ", p, FIELD_RMPP_SEGMENT);
		clause(t, ", window ", p, FIELD_RMPP_WINDOW);
		clause_if_set(t, ", reason ", p, FIELD_RMPP_STATUS);
	} else if (packet_has(p, PART_SMP)) {
		put_smp(t, p);
	} else if (class == CLASS_SA) {
		put_sa(t, p);
	} else if (class == CLASS_CM) {
		put_cm(t, p);
	}
	if (rmpp == RMPP_DATA)
		put_segment(t, p);
	clause(t, ", tid ", p, FIELD_MAD_TID);
}
