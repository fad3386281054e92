// SPDX-License-Identifier: GPL-2.0
/*
 * A packet names only the QP that it goes to, so nothing says which requests an
 * acknowledgment is for. It is therefore credited to every connection between
 * its two LIDs that waits for its PSN, which can hide a stall but not make one.
 */
#include <stdlib.h>
#include <sys/queue.h>

#include "base/alloc.h"
#include "report/rc.h"
#include "report/sequence.h"

#define MAX_STREAMS BIT(19)
#define WAIT_BUCKETS BIT(17)
#define RECENT_ACKS BIT(12)
#define ACK_TIME ERF_SECOND
#define LONGEST_TIMEOUT (60 * ERF_SECOND)
#define MIN_MTU 256
#define MAX_MTU 10240

#define SYNDROME_KIND 0x60
#define SYNDROME_RNR 0x20
#define SYNDROME_NAK 0x60 /* also the one NAK after which the sender goes on */

/**
 * struct stream - the requests to one QP, as one port saw them
 * @entry: by port and direction, QP, and LIDs
 * @sequence: their PSNs
 * @waiting: among those that wait for the same PSN, if @state says so
 * @time: of the newest request
 * @place: its frame
 * @psn: its PSN
 * @read_len: its length, if it is a read
 * @state: what has become of it
 */
struct stream {
	struct table_entry entry;
	struct sequence sequence;
	u64 time;
	u64 place;
	u32 psn;
	u32 read_len;
	enum { SETTLED, UNASKED, WAITING } state;

	LIST_ENTRY(stream) waiting;
};

LIST_HEAD(stream_list, stream);

struct rc {
	struct findings *findings;
	const struct vantages *vantages;
	struct table streams;
	struct stream_list waiting[WAIT_BUCKETS];
	struct {
		u64 hash;
		u64 time;
	} acks[RECENT_ACKS];
};

static struct table_key key_of(const struct sighting *s, u32 qp)
{
	return (struct table_key){
		pair(s->vantage->port->index << 1 | s->inbound, qp),
		pair(s->lids.source, s->lids.dest),
	};
}

static u32 port_index(const struct stream *stream)
{
	return stream->entry.key.a >> 33;
}

/* What a request and its acknowledgment have in common. */
static u64 wait_hash(u32 port, u64 lids, u32 psn)
{
	return stir2(lids, pair(port, psn & PSN_MASK));
}

static u64 hash_of(const struct stream *stream)
{
	return wait_hash(port_index(stream), stream->entry.key.b, stream->psn);
}

static void set_state(struct rc *rc, struct stream *stream, int state)
{
	if (stream->state == WAITING)
		LIST_REMOVE(stream, waiting);
	stream->state = state;
	if (state == WAITING) {
		struct stream_list *list =
			&rc->waiting[hash_of(stream) % WAIT_BUCKETS];

		LIST_INSERT_HEAD(list, stream, waiting);
	}
}

static void judge(struct rc *rc, struct stream *stream)
{
	const struct table_key key = stream->entry.key;
	struct vantage *vantage = rc->vantages->at[port_index(stream)];
	struct claim claim = {
		.kind = FINDING_STALLED,
		.lids = { key.b >> 32, key.b },
		.qp = key.a,
		.port = vantage->port,
		.inbound = key.a >> 32 & 1,
		.place = stream->place,
		.time = stream->time,
		.witness = vantage,
		.watched = { stream->time, stream->sequence.last },
	};

	claim.doubt = vantage_answer(vantage, &claim.watched, ACK_TIME);
	findings_note(
		rc->findings, &claim,
		"RC from LID %u to LID %u QP %#x stopped with PSN %u unacknowledged",
		claim.lids.source, claim.lids.dest, claim.qp, stream->psn);
}

static bool forget(void *owner, void *entry)
{
	struct stream *stream = entry;

	if (stream->state == WAITING)
		judge(owner, stream);
	set_state(owner, stream, SETTLED);
	return true;
}

struct rc *rc_create(struct findings *findings, const struct vantages *vantages)
{
	struct rc *rc = xzalloc(sizeof(*rc));

	rc->findings = findings;
	rc->vantages = vantages;
	rc->streams = (struct table){ sizeof(struct stream), MAX_STREAMS,
				      forget, rc };
	return rc;
}

void rc_finish(struct rc *rc)
{
	for (u32 i = 0; i < rc->streams.count; i++)
		forget(rc, table_at(&rc->streams, i));
	table_free(&rc->streams);
	free(rc);
}

static u32 packets_for(u32 len, u32 mtu)
{
	return len ? (len - 1) / mtu + 1 : 1;
}

static void note_repeat(struct rc *rc, struct sighting *s)
{
	struct claim claim = sighting_claim(s, FINDING_RETRANSMISSION, 0);

	claim.qp = s->qp;
	findings_note(rc->findings, &claim,
		      "LID %u sent RC packets again to LID %u QP %#x",
		      s->lids.source, s->lids.dest, s->qp);
}

static bool ack_came_first(const struct rc *rc, const struct stream *stream)
{
	u64 hash = hash_of(stream);

	return rc->acks[hash % RECENT_ACKS].hash == hash &&
	       stream->time - rc->acks[hash % RECENT_ACKS].time < STAMP_LAG;
}

static void request(struct rc *rc, struct sighting *s)
{
	struct stream *stream = table_get(&rc->streams, key_of(s, s->qp));
	bool read = s->opcode == OP_READ_REQUEST;
	u32 len = read ? sighting_field(s, FIELD_RETH_DMALEN) : 0;
	bool asks = read || packet_has(&s->packet, PART_ATOMIC) ||
		    sighting_field(s, FIELD_BTH_ACKREQ);
	enum step step = sequence_step(
		&stream->sequence, s, packets_for(len, MAX_MTU),
		packets_for(len, MIN_MTU),
		stream->state == SETTLED ? ACK_TIME : LONGEST_TIMEOUT);
	/* A read that broke off is asked for again, from where it did. */
	bool resumes = read && step == STEP_AGAIN &&
		       ((s->psn - stream->psn) & PSN_MASK) <= PSN_MASK / 2 &&
		       (s->psn != stream->psn || stream->state == SETTLED);

	if (step == STEP_AGAIN)
		note_repeat(rc, s);
	if (step == STEP_NEW || resumes) {
		stream->time = s->time;
		stream->place = s->place;
		stream->psn = s->psn;
		stream->read_len = len;
		if (!resumes && !s->inbound && ack_came_first(rc, stream))
			set_state(rc, stream, SETTLED);
		else
			set_state(rc, stream, asks ? WAITING : UNASKED);
	} else if (asks && stream->state == UNASKED) {
		set_state(rc, stream, WAITING);
	}
}

/* The first of a read's responses shows how many PSNs the read has used. */
static void learn_mtu(struct stream *stream, struct sighting *s)
{
	u32 mtu = packet_payload_len(&s->packet);

	if (mtu >= MIN_MTU && !(mtu & (mtu - 1)))
		sequence_extend(&stream->sequence,
				s->psn + packets_for(stream->read_len, mtu));
}

static void settle(struct rc *rc, struct sighting *s)
{
	u64 hash = wait_hash(s->vantage->port->index,
			     pair(s->lids.dest, s->lids.source), s->psn);
	struct stream *next = LIST_FIRST(&rc->waiting[hash % WAIT_BUCKETS]);
	struct stream *settled = NULL;
	u32 count = 0;

	rc->acks[hash % RECENT_ACKS].hash = hash;
	rc->acks[hash % RECENT_ACKS].time = s->time;

	for (struct stream *stream = next; stream; stream = next) {
		next = LIST_NEXT(stream, waiting);
		if (hash_of(stream) != hash)
			continue;
		set_state(rc, stream, SETTLED);
		settled = stream;
		count++;
	}
	if (count == 1 && s->opcode == OP_READ_FIRST)
		learn_mtu(settled, s);
}

/* Returns false if the sender has to try again. */
static bool check_syndrome(struct rc *rc, struct sighting *s, u32 qp)
{
	u8 syndrome = sighting_field(s, FIELD_AETH_SYNDROME);
	struct claim claim;

	if (likely(!(syndrome & SYNDROME_RNR)))
		return true;
	claim = sighting_claim(s, FINDING_NAK, syndrome);
	claim.qp = qp;
	if ((syndrome & SYNDROME_KIND) == SYNDROME_RNR) {
		claim.kind = FINDING_RNR;
		findings_note(
			rc->findings, &claim,
			"LID %u had no receive buffer, and told LID %u QP %#x to wait %g ms",
			s->lids.source, s->lids.dest, qp,
			rnr_timer_us(syndrome) / 1e3);
		return false;
	}
	findings_note(rc->findings, &claim,
		      "LID %u sent NAKs to LID %u QP %#x: %s", s->lids.source,
		      s->lids.dest, qp,
		      name_of(&syndrome_names, syndrome) ?: "unknown reason");
	return syndrome != SYNDROME_NAK;
}

/* TID RDMA acknowledges in its own way, and with it all that went before. */
static void tid_rdma(struct rc *rc, struct sighting *s)
{
	u32 qp = sighting_field(s, FIELD_TID_VERBS_QP);
	struct stream *stream;

	check_syndrome(rc, s, qp);
	if (!packet_has(&s->packet, PART_RETH))
		return;
	stream = table_find(&rc->streams, key_of(s, qp));
	if (stream)
		set_state(rc, stream, SETTLED);
}

void rc_packet(struct rc *rc, struct sighting *s)
{
	if (s->protocol == PROTOCOL_TID_RDMA)
		tid_rdma(rc, s);
	else if (!opcode_is_rc_response(s->opcode))
		request(rc, s);
	else if (check_syndrome(rc, s, s->qp))
		settle(rc, s);
}
