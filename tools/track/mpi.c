// SPDX-License-Identifier: GPL-2.0
#include "decode/proto/kdeth.h"
#include "decode/summary.h"
#include "track/knowledge.h"
#include "track/mpi.h"

#define MAX_DIALECTS BIT(18)

/* Open MPI's PSM2 tag is its own tag, the rank and the communicator. */
#define MAX_PSM2_COMM BIT(16)

/* libfabric's PSM2 provider has four flags above its own tag's 60 bits. */
#define OFI_FLAGS_SHIFT 28
#define OFI_TAGGED_WITH_DATA 1

/* Above its tag, Open MPI puts two flags and then the communicator. */
#define OFI_SYNC 1
#define OFI_SYNC_ACK 2
#define OFI_COMM_SHIFT 2

/* Every MPI keeps the lowest bits of libfabric's tag for its own tag. */
#define MAX_PLAIN_TAG BIT(19)

enum layout {
	LAYOUT_UNTOLD,
	LAYOUT_PLAIN, /* so far, every layout would have said the same */
	LAYOUT_FOREIGN,
	LAYOUT_OPEN_MPI,
};

/* What one context speaks, by its LID and QP, while the process @pid has it. */
struct dialect {
	struct table_entry entry;
	u32 pid;
	u8 libraries;
	u8 layout;
};

static const struct value_name collectives[] = {
	{ 10, "Allgather" },	  { 11, "Allgatherv" },
	{ 12, "Allreduce" },	  { 13, "Alltoall" },
	{ 14, "Alltoallv" },	  { 15, "Alltoallw" },
	{ 16, "Barrier" },	  { 17, "Bcast" },
	{ 18, "Exscan" },	  { 19, "Gather" },
	{ 20, "Gatherv" },	  { 21, "Reduce" },
	{ 22, "Reduce_scatter" }, { 23, "Reduce_scatter_block" },
	{ 24, "Scan" },		  { 25, "Scatter" },
	{ 26, "Scatterv" },
};

static const struct value_names collective_names = {
	.list = collectives,
	.count = ARRAY_SIZE(collectives),
};

const char *collective_name(s32 tag)
{
	if (tag > -MPI_ALLGATHER || tag < -MPI_SCATTERV)
		return NULL;
	return name_of(&collective_names, -tag);
}

void dialects_init(struct table *dialects)
{
	*dialects = (struct table){ sizeof(struct dialect), MAX_DIALECTS,
				    table_evict_any };
}

static struct dialect *dialect_of(struct knowledge *k, struct packet_info *pi)
{
	const struct owner *owner = pi->inbound ? pi->owner : pi->peer_owner;
	u8 libraries = packet_libraries(&pi->packet);
	struct dialect *d =
		table_get(&k->dialects, (struct table_key){ pi->lids.dest,
							    pi->user.context });

	/* The context has gone to another process. */
	if (!(d->libraries & libraries) || (owner && owner->pid != d->pid)) {
		d->pid = owner ? owner->pid : 0;
		d->libraries = libraries;
		d->layout = LAYOUT_UNTOLD;
	}
	d->libraries &= libraries;
	pi->packet.libraries = d->libraries;
	return d;
}

static void set_envelope(struct user_packet *u, struct dialect *d, u32 tag,
			 u32 rank, u32 comm)
{
	u->envelope = (struct envelope){ tag, rank, comm };
	u->has_envelope = true;
	if (!d->layout)
		d->layout = LAYOUT_PLAIN;
}

/* Each MPI divides libfabric's tag its own way. Collectives give Open MPI away. */
static void read_ofi_tag(struct user_packet *u, struct dialect *d, u32 low,
			 u32 high, u32 rank)
{
	if (rank >= MAX_RANKS || high & OFI_SYNC_ACK)
		return;
	if (collective_name(low))
		d->layout = LAYOUT_OPEN_MPI;
	if (d->layout != LAYOUT_OPEN_MPI &&
	    (high & ~OFI_SYNC || low >= MAX_PLAIN_TAG))
		d->layout = LAYOUT_FOREIGN;
	if (d->layout != LAYOUT_FOREIGN)
		set_envelope(u, d, low, rank, high >> OFI_COMM_SHIFT);
}

static void read_psm2_message(struct packet *p, struct user_packet *u,
			      struct dialect *d)
{
	u32 tag = kdeth_word(p, 16), second = kdeth_word(p, 20);
	u32 third = kdeth_word(p, 24);

	u->number = kdeth_word(p, 0);
	u->length = field_value(p, FIELD_PSM_MSGLEN);
	/* --mask leaves nothing of a header that it is not sure of. */
	u->has_length = kdeth_word(p, 8) || tag || second || u->length;
	if (!u->has_length)
		return;
	if (second >> OFI_FLAGS_SHIFT == OFI_TAGGED_WITH_DATA)
		read_ofi_tag(u, d, tag, second % BIT(OFI_FLAGS_SHIFT), third);
	else if (second < MAX_RANKS && third < MAX_PSM2_COMM)
		set_envelope(u, d, tag, second, third);
}

static void read_psm2(struct packet_info *pi, struct dialect *d)
{
	static const u8 roles[256] = {
		[OP_PSM_TINY... OP_PSM_EAGER] = USER_MESSAGE,
		[OP_PSM_LONG_RTS] = USER_OFFER,
		[OP_PSM_LONG_CTS] = USER_GRANT,
		[OP_PSM_LONG_DATA... OP_PSM_EXPTID] = USER_BULK,
		[OP_PSM_EXPTID_COMPLETION] = USER_MORE,
		[OP_PSM_ACK] = USER_ACK,
		[OP_PSM_NAK] = USER_NAK,
		[OP_PSM_ERR_CHK... OP_PSM_ERR_CHK_GEN] = USER_PROBE,
		[OP_PSM_CONNECT_REQUEST] = USER_CONNECT,
		[OP_PSM_CONNECT_REPLY] = USER_CONNECTED,
		[OP_PSM_DISCONNECT_REQUEST... OP_PSM_DISCONNECT_REPLY] =
			USER_DISCONNECT,
		[OP_PSM_AM_REQUEST_NOREPLY... OP_PSM_AM_REPLY] = USER_MORE,
	};
	struct user_packet *u = &pi->user;
	struct packet *p = &pi->packet;

	u->role = roles[pi->opcode];
	u->sender = kdeth_word(p, 8) >> 6;
	u->has_sender = u->role != USER_CONNECT;
	u->token = kdeth_word(p, 32);
	if (u->role == USER_MESSAGE || u->role == USER_OFFER)
		read_psm2_message(p, u, d);
	if (pi->opcode == OP_PSM_EAGER && kdeth_word(p, 32))
		u->role = USER_MORE;
}

/* Up to 2.1, these name both ends of the flow that they are about. */
static void read_opx_reliability(struct packet *p, struct user_packet *u)
{
	u->has_sender = false;
	if (p->libraries & ~(BY_OPX_1_17 | BY_OPX_2_0))
		return;
	if (u->role == USER_PROBE) {
		u->sender = kdeth_word(p, 28) >> 24;
		u->has_sender = true;
		u->source = context_qp(kdeth_word(p, 0), 0);
	} else if (u->role) {
		u->source = context_qp(kdeth_word(p, 32) >> 24, 0);
	}
}

static void read_opx(struct packet_info *pi, struct dialect *d)
{
	static const u8 roles[] = {
		[OPX_CTS] = USER_GRANT,
		[OPX_DATA] = USER_BULK,
		[OPX_RMA... OPX_ATOMIC] = USER_MORE,
		[OPX_PING] = USER_PROBE,
		[OPX_ACK] = USER_ACK,
		[OPX_NAK] = USER_NAK,
		[OPX_NTH] = USER_MORE,
		[OPX_INJECT... OPX_FIRST] = USER_MESSAGE,
		[OPX_RTS] = USER_OFFER,
	};
	struct user_packet *u = &pi->user;
	struct packet *p = &pi->packet;
	struct opx_meaning m = opx_meaning(p);

	u->role = roles[m.kind];
	if (pi->opcode == OP_OPX_RELIABILITY) {
		read_opx_reliability(p, u);
		return;
	}
	if (!m.kind)
		u->role = m.tagged ? USER_MESSAGE : USER_MORE;
	u->sender = m.kind == OPX_DATA ? (u8)(kdeth_word(p, 12) >> 8) :
					 kdeth_word(p, -4) >> 24;
	u->has_sender = true;
	u->number = pi->psn;
	u->length = m.length;
	u->has_length = m.has_length;
	if (m.tagged && m.has_data)
		read_ofi_tag(u, d, kdeth_word(p, 28), kdeth_word(p, 32),
			     kdeth_word(p, 8));
}

static bool mpi_read(struct knowledge *k, struct packet_info *pi)
{
	struct user_packet *u = &pi->user;
	struct packet *p = &pi->packet;
	struct dialect *d;

	*u = (struct user_packet){ .context = context_qp(pi->qp, pi->qp >> 8) };
	d = dialect_of(k, pi);
	u->opx = !(d->libraries & BY_PSM2);
	u->certain = u->opx || d->libraries == BY_PSM2;
	if (u->opx) {
		packet_take_for_opx(p);
		read_opx(pi, d);
	} else if (u->certain) {
		read_psm2(pi, d);
	}
	u->mpi = d->layout == LAYOUT_PLAIN || d->layout == LAYOUT_OPEN_MPI;
	if (u->role == USER_DISCONNECT)
		d->layout = LAYOUT_UNTOLD;
	p->explained = u->has_envelope;
	return true;
}

bool psm2_caller(struct packet_info *pi, struct psm2_caller *caller)
{
	const struct packet *p = &pi->packet;
	s32 at = p->layers.payload - p->at[PART_KDETH];
	u32 address = kdeth_word(p, at + 8);

	*caller = (struct psm2_caller){
		.context = context_qp(address >> 8, address >> 5),
		.index = kdeth_word(p, at + 4) % BIT(26),
		.pid = kdeth_word(p, at + 24),
	};
	return address;
}

void text_envelope(struct text *t, const struct envelope *envelope)
{
	const char *name = collective_name(envelope->tag);

	if (name)
		text_str(t, name);
	else if (envelope->tag < 0)
		clause_dec(t, "internal tag -", -(s64)envelope->tag);
	else
		clause_dec(t, "tag ", envelope->tag);
	if (envelope->comm)
		clause_dec(t, " in comm ", envelope->comm);
}

static void mpi_summary(struct text *t, struct packet_info *pi)
{
	const struct user_packet *u = &pi->user;

	if (!u->has_envelope)
		return;
	text_str(t, "MPI ");
	text_envelope(t, &u->envelope);
	clause_dec(t, " from rank ", u->envelope.rank);
	if (!u->has_length)
		return;
	clause_dec(t, ", ", u->length);
	text_str(t, u->length == 1 ? " byte" : " bytes");
}

const struct protocol protocol_mpi = {
	.transports = BIT(TRANSPORT_USER),
	.read = mpi_read,
	.summary = mpi_summary,
};

static const struct envelope *envelope_of(const struct packet_info *pi)
{
	return pi->protocol == &protocol_mpi && pi->user.has_envelope ?
		       &pi->user.envelope :
		       NULL;
}

static bool get_mpi(struct packet_info *pi, struct learnt_value *value)
{
	value->number = 1;
	return pi->protocol == &protocol_mpi && pi->user.mpi;
}

static bool get_rank(struct packet_info *pi, struct learnt_value *value)
{
	const struct envelope *envelope = envelope_of(pi);

	value->number = envelope ? envelope->rank : 0;
	return envelope;
}

static bool get_comm(struct packet_info *pi, struct learnt_value *value)
{
	const struct envelope *envelope = envelope_of(pi);

	value->number = envelope ? envelope->comm : 0;
	return envelope;
}

static bool get_tag(struct packet_info *pi, struct learnt_value *value)
{
	const struct envelope *envelope = envelope_of(pi);

	value->number = envelope ? envelope->tag : 0;
	return envelope && envelope->tag >= 0;
}

static bool get_collective(struct packet_info *pi, struct learnt_value *value)
{
	const struct envelope *envelope = envelope_of(pi);

	value->number = envelope ? -(s64)envelope->tag : 0;
	return envelope && collective_name(envelope->tag);
}

#define OF_JOBS .only_in = "psm or opx", .taught_by = "psm or opx"

const struct learnt_field mpi_fields[] = {
	{ LEARNT("mpi", DEC, 1), OF_JOBS, .get = get_mpi, .unprinted = true },
	{ LEARNT("mpi.rank", DEC, 32), OF_JOBS, .get = get_rank },
	{ LEARNT("mpi.tag", DEC, 31), OF_JOBS, .get = get_tag },
	{ LEARNT("mpi.comm", DEC, 32), OF_JOBS, .get = get_comm },
	{ LEARNT("mpi.collective", DEC, 8, .names = &collective_names), OF_JOBS,
	  .get = get_collective },
	{}
};
