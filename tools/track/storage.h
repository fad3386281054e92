/* SPDX-License-Identifier: GPL-2.0 */
/* What Lustre, NFS and NVMe have in common. Each has a file of its own too. */
#ifndef TRACK_STORAGE_H
#define TRACK_STORAGE_H

#include "track/learnt_field.h"
#include "track/transfers.h"

#define STORAGE_PATIENCE (2 * ERF_SECOND)

extern const struct protocol protocol_lustre, protocol_nfs, protocol_nvme;
extern const struct learnt_field storage_fields[];

enum storage_part {
	STORAGE_OTHER, /* such as an acknowledgment */
	STORAGE_SEND, /* it begins a message */
	STORAGE_RDMA_MESSAGE, /* so does its RDMA, for one too long for a send */
	STORAGE_BULK, /* other RDMA, or the rest of a send */
};

/**
 * struct storage_packet - what is known of a packet of a storage connection
 * @channel: its channel; NULL for one of the handshake
 * @part: what it is
 * @request: the one that its RDMA is for
 * @status: a reply's, in its protocol's numbers; 0 for success
 * @early: it only asks the client to wait longer
 * @earlier: if it is a retry of an open request: how that had fared
 * @header: what was read of its payload
 */
struct storage_packet {
	struct channel *channel;
	enum storage_part part;
	struct request_key request;
	u32 status;
	bool early;
	struct io_progress earlier;
	struct storage_header header;
};

/**
 * struct io_detail - what lies in a storage request's detail
 * @job: names a Lustre job id, for storage_job(); or 0
 * @program: RPC's
 * @version: of that
 * @procedure: in that
 * @wrapping: an enum rpc_wrapping
 * @takes_early: Lustre may send an early reply
 *
 * The request's argument is its size.
 */
struct __attribute__((may_alias)) io_detail {
	u32 job;
	u32 program;
	u16 version;
	u16 procedure;
	u8 wrapping;
	bool takes_early;
};

/* Where it is all digits, it is a Slurm job too. */
struct job_id {
	struct table_entry entry;
	u32 number;
	char text[LUSTRE_JOB_LEN + 1];
};

/**
 * struct storage - a run's
 * @channels: the QPs that carry it
 * @marks: of struct mark
 * @jobs: of struct job_id
 * @last_cut: when a snap length last cut a message's headers short
 * @last_ambiguous: when an NVMe response last fitted several queues
 * @packet: the one that is passing
 */
struct storage {
	struct channels channels;
	struct table marks;
	struct table jobs;
	u64 last_cut;
	u64 last_ambiguous;
	struct storage_packet packet;
};

void storage_init(struct storage *all);
void storage_free(struct storage *all);

/* Ahead of the protocols: set pi->storage, if it is a packet of storage. */
void storage_recognise(struct knowledge *k, struct packet_info *pi);

/*
 * Before it is decoded: does --headers or --mask need it to be learnt from? Most
 * of a transfer's packets, and other programs', can pass without that.
 */
bool storage_wants(const struct storage *all, const struct record *rec);

/* A quick look: can it be the first message of a channel? */
bool storage_may_begin(const struct packet_info *pi);

/* After its message has been paired. */
void storage_follow(struct knowledge *k, struct packet_info *pi);

/* Read the private data of the REQ that asks for @c; with NULL, that of a REJ. */
void storage_handshake(struct knowledge *k, struct packet_info *pi,
		       struct connection *c);

/* What the packets to @qp between @lids carry, if that is storage. */
enum service storage_service(const struct storage *all, const struct port *port,
			     struct lids lids, u32 qp);

/* NULL if the request has none, or it has been forgotten. */
const struct job_id *storage_job(const struct storage *all,
				 const struct request *request);

/* The rest is for the three protocols. */

u32 storage_add_job(struct storage *all, const char *text);

struct exchange *storage_find(struct knowledge *k, const struct packet_info *pi,
			      struct request_key key);

/* Is it a reply that has no RPC of its own, to a call that is open? */
bool nfs_recognise_answer(struct knowledge *k, struct packet_info *pi);

/* Is it a command or a response? If so, open its channel. */
bool nvme_recognise(struct knowledge *k, struct packet_info *pi);

/*
 * The packet is a request or a reply, and pi->message.request is filled in. One
 * that the transport has only sent again is given no role.
 */
void storage_message(struct knowledge *k, struct packet_info *pi,
		     enum message_role role, struct request_key key);

/* The packet belongs to @exchange, which may be NULL. */
void storage_relate(struct knowledge *k, struct packet_info *pi,
		    struct exchange *exchange);

/* A reply has this @status, which is an error unless it is @routine. */
void storage_status(struct packet_info *pi, u32 status, bool routine);

void storage_describe(struct text *t, const struct protocol *protocol,
		      const struct request *request, const struct names *names,
		      u64 time);

/* These end a line: with how long a reply took, and with a size that is not 0. */
void storage_put_delay(struct text *t, const struct packet_info *pi);
void storage_put_size(struct text *t, u32 size);

/* Add a value's name, or else @label and the number. */
void text_named(struct text *t, const struct value_names *names, u32 value,
		const char *label);

static inline const struct io_detail *io_detail(const struct request *request)
{
	return (const void *)request->detail;
}

static inline struct request_key exchange_key(const struct exchange *exchange)
{
	return (struct request_key){ exchange->entry.key.a,
				     exchange->entry.key.b & SCOPE_MASK };
}

/* A LID as a scope, which is never 0. */
static inline u64 scope_of_lid(u32 lid)
{
	return BIT_ULL(32) | lid;
}

#endif /* TRACK_STORAGE_H */
