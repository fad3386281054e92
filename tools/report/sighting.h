/* SPDX-License-Identifier: GPL-2.0 */
/* One packet as one port saw it, with the fields that every analysis wants. */
#ifndef REPORT_SIGHTING_H
#define REPORT_SIGHTING_H

#include "decode/field.h"
#include "report/findings.h"

/*
 * A send is stamped once the driver has copied all of it. An interrupt can come
 * first, and with it the answer, which is then up to this much the older.
 */
#define STAMP_LAG (ERF_SECOND / 4)

enum protocol {
	PROTOCOL_RC,
	PROTOCOL_UC,
	PROTOCOL_UD,
	PROTOCOL_IPOIB,
	PROTOCOL_MAD,
	PROTOCOL_USER, /* PSM2 and OPX, which share some opcodes */
	PROTOCOL_TID_RDMA,
	PROTOCOL_CNP,
	PROTOCOL_OTHER,
	NR_PROTOCOLS
};

/**
 * struct sighting - do not copy it
 * @packet: for further fields
 * @vantage: where it was seen
 * @time: when; if it was polled, it came earlier
 * @place: its frame
 * @lids: from and to
 * @qp: its destination
 * @psn: its sequence number
 * @opcode: its opcode; like the three above, 0 if it has none
 * @protocol: its protocol
 * @inbound: it arrived
 * @backlog: at some time before the capture began
 * @damaged: with an error, so that the driver dropped it
 * @cut: the record lacks some of its headers
 */
struct sighting {
	struct packet packet;
	struct vantage *vantage;
	u64 time;
	u64 place;
	struct lids lids;
	u32 qp;
	u32 psn;
	u8 opcode;
	enum protocol protocol;
	bool inbound;
	bool backlog;
	bool damaged;
	bool cut;
};

/**
 * struct identity - what a packet is known by at the other end
 * @id: of what switches leave alone. The upper half is its flow's.
 * @route: where it is going, if its LIDs do not say
 * @ordered: packets of its flow arrive in the order in which they were seen
 * @doubt: why its arrival might not show
 */
struct identity {
	u64 id;
	u32 route;
	bool ordered;
	enum doubt doubt;
};

void sighting_init(struct sighting *s, const struct record *rec,
		   struct vantage *vantage, u64 place);

/* False unless it goes to one port, and can be told from other packets. */
bool sighting_identify(struct sighting *s, struct identity *identity);

/* The ports in one of a directed route's two paths, or NULL. */
const u8 *sighting_hops(struct sighting *s, enum field_id path, u32 *count);

bool sighting_is_multicast(struct sighting *s);
const char *protocol_name(enum protocol protocol);

static inline u64 sighting_field(struct sighting *s, enum field_id id)
{
	return field_value(&s->packet, id);
}

/* A claim that this very packet proves. */
static inline struct claim sighting_claim(const struct sighting *s,
					  enum finding_kind kind, u64 what)
{
	return (struct claim){
		.kind = kind,
		.lids = s->lids,
		.what = what,
		.port = s->vantage->port,
		.inbound = s->inbound,
		.place = s->place,
		.time = s->time,
	};
}

static inline bool opcode_is_rc_response(u8 opcode)
{
	return opcode >= OP_READ_FIRST && opcode <= OP_ATOMIC_ACK;
}

#endif /* REPORT_SIGHTING_H */
