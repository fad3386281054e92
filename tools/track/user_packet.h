/* SPDX-License-Identifier: GPL-2.0 */
/* What a job's packet means, in the same terms for PSM2 and OPX. */
#ifndef TRACK_USER_PACKET_H
#define TRACK_USER_PACKET_H

#include <opasnc/base.h>

enum user_role {
	USER_OTHER,
	/* These take their turn in a sequence of PSNs. */
	USER_MESSAGE, /* a message, or its first packet */
	USER_OFFER, /* a large one is ready, and waits for its receive */
	USER_MORE, /* the rest of a message, or anything else in the sequence */
	USER_GRANT, /* the receive has been posted */
	USER_BULK, /* the data that a grant asked for */
	/* These do not. */
	USER_ACK,
	USER_NAK,
	USER_PROBE, /* the sender lacks an acknowledgment */
	USER_CONNECT,
	USER_CONNECTED,
	USER_DISCONNECT,
};

/**
 * struct envelope - what MPI matches a message by
 * @tag: negative in a collective
 * @rank: the sender's, in the communicator
 * @comm: the communicator's id; 0 is MPI_COMM_WORLD
 */
struct envelope {
	s32 tag;
	u32 rank;
	u32 comm;
};

/**
 * struct user_packet - one
 * @role: what it is for
 * @context: its destination, as context_qp() gives it
 * @sender: tells its sender from others on that node, if @has_sender
 * @source: the sender's context in the same form, or 0 if it does not say
 * @number: which message it is of those from its sender, modulo 2^16
 * @token: what an offer and its grants have in common
 * @length: the message's, if @has_length
 * @envelope: the message's, if @has_envelope
 * @opx: it is OPX's
 * @certain: and whether it is, is known
 * @mpi: it belongs to an MPI job
 * @has_sender: see @sender
 * @has_length: see @length
 * @has_envelope: see @envelope
 */
struct user_packet {
	enum user_role role;
	u32 context;
	u32 sender;
	u32 source;
	u16 number;
	u32 token;
	u64 length;
	struct envelope envelope;
	bool opx;
	bool certain;
	bool mpi;
	bool has_sender;
	bool has_length;
	bool has_envelope;
};

static inline bool user_is_sequenced(const struct user_packet *u)
{
	return u->role >= USER_MESSAGE && u->role <= USER_BULK;
}

#endif /* TRACK_USER_PACKET_H */
