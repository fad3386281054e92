// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "report/mad.h"
#include "report/subject.h"

#define MAX_REQUESTS BIT(17)
#define ANSWER_TIME (2 * ERF_SECOND)
#define RETRY_TIME (30 * ERF_SECOND) /* after this, an id may be in new use */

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

/**
 * struct request - one transaction, as one port saw it
 * @entry: by its id, then the port, the class and who asked
 * @subject: what was asked
 * @vantage: where
 * @asked: from the first try to the latest packet of either side
 * @stray: when an answer came that no open request was waiting for
 * @place: the first try
 * @modifier: its attribute modifier
 * @epoch: the vantage's, at the latest try
 * @state: how far it has got. ANSWERED may yet get a second answer.
 * @inbound: it arrived here
 */
struct request {
	struct table_entry entry;
	struct subject subject;
	struct vantage *vantage;
	struct period asked;
	u64 stray;
	u64 place;
	u32 modifier;
	u32 epoch;
	enum { DONE, OPEN, ANSWERED, ANSWERING } state;
	bool inbound;
};

struct mads {
	struct findings *findings;
	struct latencies *latencies;
	struct table requests;
};

static bool judge(void *owner, void *entry)
{
	struct request *request = entry;
	struct mads *mads = owner;
	struct claim claim = {
		.kind = FINDING_UNANSWERED,
		.what = request->state,
		.inbound = request->inbound,
		.place = request->place,
		.time = request->asked.from,
		.witness = request->vantage,
		.watched = request->asked,
	};

	if (request->state != OPEN && request->state != ANSWERING)
		return true;
	if (request->state == ANSWERING)
		claim.watched.from = claim.watched.to;
	claim.port = request->vantage->port;
	claim.doubt =
		vantage_answer(request->vantage, &claim.watched, ANSWER_TIME);
	if (!claim.doubt && request->state == ANSWERING)
		claim.doubt = vantage_doubt(request->vantage, request->asked);
	subject_note(mads->findings, &request->subject, &claim, "got %s",
		     request->state == OPEN ? "no answer" :
					      "only part of its answer");
	return true;
}

struct mads *mads_create(struct findings *findings, struct latencies *latencies)
{
	struct mads *mads = xzalloc(sizeof(*mads));

	*mads = (struct mads){
		findings,
		latencies,
		{ sizeof(struct request), MAX_REQUESTS, judge, mads },
	};
	return mads;
}

void mads_finish(struct mads *mads)
{
	for (u32 i = 0; i < mads->requests.count; i++)
		judge(mads, table_at(&mads->requests, i));
	table_free(&mads->requests);
	free(mads);
}

/* On a directed route LIDs mean nothing, but the direction tells who asked. */
static struct table_key key_of(const struct sighting *s, u8 class, u64 id,
			       bool answer)
{
	u32 asker = answer ? s->lids.dest : s->lids.source;

	if (class == CLASS_SM_DIRECTED)
		asker = s->packet.view.direction <= SNC_INBOUND &&
			s->inbound != answer;
	return (struct table_key){ id, pair(s->vantage->port->index,
					    asker << 8 | class) };
}

static void ask(struct mads *mads, struct sighting *s,
		const struct subject *subject, u64 id)
{
	struct request *request = table_get(
		&mads->requests, key_of(s, subject->class, id, false));
	u32 modifier = sighting_field(s, FIELD_MAD_MODIFIER);
	u64 quiet = s->time - request->asked.to;
	bool same = request->asked.to && quiet < RETRY_TIME &&
		    modifier == request->modifier &&
		    !memcmp(subject, &request->subject, sizeof(*subject));
	bool open = request->state == OPEN || request->state == ANSWERING;
	struct claim claim = sighting_claim(s, FINDING_RETRIED, 0);

	/* The same packet: come back in, or from two captures at once. */
	if (same &&
	    (s->inbound != request->inbound ||
	     (request->epoch != s->vantage->epoch && quiet < ERF_MILLISECOND)))
		return;
	request->epoch = s->vantage->epoch;
	/* An answer that left here may not have arrived. */
	if (same && (open || s->inbound))
		subject_note(mads->findings, subject, &claim, "was sent again");
	if (same && open) {
		request->asked.to = s->time;
		return;
	}
	judge(mads, request);
	request->subject = *subject;
	request->vantage = s->vantage;
	request->asked = (struct period){ s->time, s->time };
	request->place = s->place;
	request->modifier = modifier;
	request->inbound = s->inbound;
	request->state = OPEN;
	if ((same && quiet < ANSWER_TIME) ||
	    (!s->inbound && s->time - request->stray < STAMP_LAG))
		request->state = ANSWERED;
}

static struct request *heard_of(struct mads *mads, struct sighting *s, u8 class,
				u64 id, bool answer)
{
	struct request *request =
		table_get(&mads->requests, key_of(s, class, id, answer));

	if (request->state == DONE) {
		request->stray = s->time;
		return NULL;
	}
	request->asked.to = max(request->asked.to, s->time);
	return request;
}

/* The transaction ends without an answer, but not for want of one. */
static void drop(struct request *request)
{
	if (request)
		request->state = DONE;
}

static void answer(struct mads *mads, struct sighting *s, u8 class, u64 id)
{
	struct request *request = heard_of(mads, s, class, id, true);
	struct latency *latency;

	if (!request)
		return;
	request->state = DONE;
	latency = latency_of(mads->latencies, class, request->subject.attribute,
			     request->inbound);
	if (latency)
		latency_add(
			latency,
			erf_time_to_ns(request->asked.to - request->asked.from),
			request->place);
}

static void note_code(struct mads *mads, struct sighting *s,
		      const struct subject *subject, enum finding_kind kind,
		      enum field_id id, const char *verb)
{
	struct claim claim;
	const char *name;
	u64 code = 0;
	bool known = field_get(&s->packet, id, &code);

	name = field_value_name(&s->packet, id, code);
	claim = sighting_claim(s, kind, pair(id, code));
	if (known)
		subject_note(mads->findings, subject, &claim, "%s: %s (%#llx)",
			     verb, name ?: "unknown reason", code);
	else
		subject_note(mads->findings, subject, &claim, "%s", verb);
}

/* All its messages are Sends, which name each other by communication id. */
static void cm_message(struct mads *mads, struct sighting *s,
		       const struct subject *subject)
{
	u32 local = sighting_field(s, FIELD_CM_LOCAL_ID);
	u32 remote = sighting_field(s, FIELD_CM_REMOTE_ID);

	switch (subject->attribute) {
	case CM_REQ:
	case CM_DREQ:
	case CM_SIDR_REQ:
		ask(mads, s, subject, pair(subject->attribute, local));
		break;
	case CM_MRA: /* "Wait": and the wait may outlast the capture. */
		drop(heard_of(mads, s, CLASS_CM, pair(CM_REQ, remote), true));
		break;
	case CM_REJ:
		note_code(mads, s, subject, FINDING_REFUSED,
			  FIELD_CM_REJ_REASON, "refused a connection");
		fallthrough;
	case CM_REP:
		answer(mads, s, CLASS_CM, pair(CM_REQ, remote));
		break;
	case CM_DREP:
		answer(mads, s, CLASS_CM, pair(CM_DREQ, remote));
		break;
	case CM_SIDR_REP:
		if (sighting_field(s, FIELD_CM_SIDR_STATUS))
			note_code(mads, s, subject, FINDING_REFUSED,
				  FIELD_CM_SIDR_STATUS, "refused a service");
		answer(mads, s, CLASS_CM, pair(CM_SIDR_REQ, local));
		break;
	}
}

static bool wants_answer(struct sighting *s, u8 method)
{
	if (sighting_is_multicast(s))
		return false;
	if (method >= METHOD_GET_TABLE && method <= METHOD_DELETE)
		return packet_has(&s->packet, PART_SA) ||
		       packet_has(&s->packet, PART_PA);
	return method == METHOD_GET || method == METHOD_SET ||
	       method == METHOD_TRAP || method == METHOD_REPORT;
}

/* Without RMPP, a MAD is both the first and the last of its message. */
static void message(struct mads *mads, struct sighting *s,
		    const struct subject *subject, bool first, bool last)
{
	u64 id = sighting_field(s, FIELD_MAD_TID);
	struct request *request;

	if (!(subject->method & METHOD_RESPONSE) &&
	    subject->method != METHOD_TRAP_REPRESS) {
		if (first && wants_answer(s, subject->method))
			ask(mads, s, subject, id);
		return;
	}
	if (first && sighting_field(s, FIELD_STATUS))
		note_code(mads, s, subject, FINDING_MAD_STATUS, FIELD_STATUS,
			  "had an error status");
	if (last) {
		answer(mads, s, subject->class, id);
		return;
	}
	request = heard_of(mads, s, subject->class, id, true);
	if (request && request->state == OPEN)
		request->state = ANSWERING;
}

/* Its ACKs have the response bit turned over, so they pass for other things. */
static void rmpp(struct mads *mads, struct sighting *s,
		 const struct subject *subject)
{
	u64 id = sighting_field(s, FIELD_MAD_TID);

	switch (sighting_field(s, FIELD_RMPP_TYPE)) {
	case RMPP_DATA:
		message(mads, s, subject, sighting_field(s, FIELD_RMPP_FIRST),
			sighting_field(s, FIELD_RMPP_LAST));
		break;
	case RMPP_STOP:
	case RMPP_ABORT:
		note_code(mads, s, subject, FINDING_MAD_STATUS,
			  FIELD_RMPP_STATUS,
			  "broke off a multi-packet transfer");
		drop(heard_of(mads, s, subject->class, id,
			      subject->method & METHOD_RESPONSE));
		break;
	}
}

void mads_packet(struct mads *mads, struct sighting *s)
{
	u8 version = sighting_field(s, FIELD_MAD_VERSION);
	struct subject subject;

	if (version != BASE_IB && version != BASE_OPA)
		return;
	subject_init(&subject, s);
	if (subject.class == CLASS_CM && subject.method == METHOD_SEND)
		cm_message(mads, s, &subject);
	else if (sighting_field(s, FIELD_RMPP_ACTIVE))
		rmpp(mads, s, &subject);
	else
		message(mads, s, &subject, true, true);
}
