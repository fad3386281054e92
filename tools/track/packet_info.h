/* SPDX-License-Identifier: GPL-2.0 */
/* One packet as one port saw it, with all that is known of it. */
#ifndef TRACK_PACKET_INFO_H
#define TRACK_PACKET_INFO_H

#include "decode/field.h"
#include "track/message.h"
#include "track/services.h"
#include "track/user_packet.h"

/*
 * A send is stamped once the driver has copied all of it. An interrupt can come
 * first, and with it the answer, which is then up to this much the older.
 */
#define STAMP_LAG (ERF_SECOND / 4)

#define SYNDROME_KIND 0x60
#define SYNDROME_RNR 0x20
#define SYNDROME_NAK 0x60 /* also the one NAK after which the sender goes on */

struct registry;

enum transport {
	TRANSPORT_RC,
	TRANSPORT_UC,
	TRANSPORT_UD,
	TRANSPORT_IPOIB,
	TRANSPORT_MAD,
	TRANSPORT_USER, /* PSM2 and OPX, which share some opcodes */
	TRANSPORT_TID_RDMA,
	TRANSPORT_CNP,
	TRANSPORT_OTHER,
	NR_TRANSPORTS
};

/**
 * struct packet_info - it points into itself: do not copy it
 * @packet: for further fields
 * @bth: its BTH, if it is a 9B packet that has all of one; else NULL
 * @port: where it was seen
 * @time: when; if it was polled, it came earlier
 * @frame: Wireshark's number for it in the file being read; live, its count
 * @frame_ref: left for the report, which numbers frames over all its files
 * @lids: from and to
 * @qp: its destination
 * @psn: its sequence number
 * @epoch: rises where the port's packets go on in another file
 * @opcode: its opcode; like @qp and @psn, 0 if it has none
 * @transport: what carries it
 * @inbound: it arrived
 * @backlog: at some time before the capture began
 * @damaged: with an error, so that the driver dropped it
 * @overflowed: without its payload, because a job's eager buffers were full
 * @cut: the record lacks some of its headers
 * @knowledge: what was known once it had passed. From here on, members are
 *	set by knowledge_learn(), and are 0 or NULL where they do not apply.
 * @flow: the RC packets that it is one of, if it is a request
 * @connection: that of its QP
 * @owner: who sent or got it on @port's node
 * @peer_owner: who did at the other end, if that node's capture says
 * @job: the Slurm job that it serves: its owner's, unless its protocol knows
 * @connects: it is the CM's reply that has made @connection
 * @answered: the RC requests that it acknowledges or refuses, if that is known
 * @waited: if it begins a round of resends: how long its flow had been silent
 * @answers_again: it is a second answer, and so shows that a resend was needless
 * @resent: its PSN has been seen before
 * @leads: it is now the newest request of its @flow
 * @forgotten: a flow that was still waiting, and had to make room
 * @storage: what was read of it, if it is Lustre's, NFS's or NVMe's, or may be
 * @service: which of the three, if that is certain and it is not of a handshake
 * @protocol: the protocol whose message it carries
 * @exchange: the exchange that @message began, repeated or answered
 * @begins: it began that exchange
 * @retried: it asked again what had been asked before
 * @answers: it completed the answer
 * @abandoned: an exchange that was still open, and had to make room
 * @message: what it says, if it has a @protocol
 * @user: the same, if that is PSM2's or OPX's
 */
struct packet_info {
	struct packet packet;
	const u8 *bth;
	const struct port *port;
	u64 time;
	u64 frame;
	u64 frame_ref;
	struct lids lids;
	u32 qp;
	u32 psn;
	u32 epoch;
	u8 opcode;
	enum transport transport;
	bool inbound;
	bool backlog;
	bool damaged;
	bool overflowed;
	bool cut;

	const struct knowledge *knowledge;
	struct flow *flow;
	const struct connection *connection;
	const struct owner *owner;
	const struct owner *peer_owner;
	const struct flow *answered;
	u64 waited;
	u32 job;
	bool connects;
	bool answers_again;
	bool resent;
	bool leads;
	const struct flow *forgotten;
	struct storage_packet *storage;
	enum service service;
	const struct protocol *protocol;
	struct exchange *exchange;
	bool begins;
	bool retried;
	bool answers;
	const struct exchange *abandoned;
	struct message message;
	struct user_packet user;
};

/* Enough of an RC packet that is still to come, to load what it will need. */
struct glimpse {
	const struct port *port;
	struct lids lids;
	u32 qp;
	u32 psn;
	u8 opcode;
	bool inbound;
};

/* False unless it is a plain 9B packet of RC. */
bool packet_glimpse(struct glimpse *g, const struct record *rec,
		    struct registry *registry);

/* Read what the packet says by itself. */
void packet_info_init(struct packet_info *pi, const struct record *rec,
		      const struct port *port);

/* Make @to tell of @rec, which is @from's record cut or masked. */
void packet_info_edited(struct packet_info *to, const struct packet_info *from,
			const struct record *rec);

bool packet_is_multicast(struct packet_info *pi);
const char *transport_name(enum transport transport);

/* The ports in one of a directed route's two paths, or NULL. */
const u8 *packet_hops(struct packet_info *pi, enum field_id path, u32 *count);

/* A few fields are wanted of every packet, and the tables are too slow for that. */
static __always_inline u64 packet_field(struct packet_info *pi,
					enum field_id id)
{
	const struct opasnc_packet *view = &pi->packet.view;
	const u32 present = pi->packet.layers.present;
	const u8 *bth = pi->bth;

	if (!__builtin_constant_p(id) || unlikely(!bth))
		return field_value(&pi->packet, id);
	if (id == FIELD_SC && view->direction <= SNC_INBOUND)
		return pi->packet.span.data[0] >> 4 |
		       (view->word >> (pi->inbound ? 27 : 30) & 1) << 4;
	if (id == FIELD_PKEY)
		return bth[2] << 8 | bth[3];
	if (id == FIELD_FECN || id == FIELD_BECN)
		return bth[4] >> (id == FIELD_FECN ? 7 : 6) & 1;
	if (id == FIELD_BTH_ACKREQ)
		return bth[8] >> 7;
	if (id == FIELD_AETH_SYNDROME && !pi->cut &&
	    (present & (LAYER(AETH) | LAYER(KDETH))) == LAYER(AETH))
		return bth[OPA_BTH_LEN];
	return field_value(&pi->packet, id);
}

static inline bool opcode_is_rc_response(u8 opcode)
{
	return opcode >= OP_READ_FIRST && opcode <= OP_ATOMIC_ACK;
}

#endif /* TRACK_PACKET_INFO_H */
