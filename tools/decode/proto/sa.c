// SPDX-License-Identifier: GPL-2.0
/* The headers of subnet and performance administration, and what a query asks. */
#include "decode/proto/mad.h"
#include "decode/query.h"

#define PATH_BY_DGID 0x04
#define PATH_BY_SGID 0x08
#define PATH_BY_DLID 0x10
#define PATH_BY_SLID 0x20

void pa_keep(struct known_copy *k)
{
	keep_list(k, k->p->layers.payload,
		  BYTES({ 44, 46 }, { 48, SA_HEADERS_LEN }));
}

void sa_keep(struct known_copy *k)
{
	pa_keep(k); /* the two headers are alike */
	keep_sa_records(k);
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

void sa_summary(struct text *t, struct packet *p)
{
	u64 method = field_value(p, FIELD_MAD_METHOD);

	if (query_is_asked(p)) {
		p->lax = true; /* for the LID that is asked about */
		put_query(t, p, query_input(p));
	} else if (packet_has(p, PART_SA_RECORD)) {
		summary_sa_record(t, p, method);
	}
}
