/* SPDX-License-Identifier: GPL-2.0 */
/* What a node says of one of its QPs or user contexts. */
#ifndef STREAM_OWNER_H
#define STREAM_OWNER_H

#include <netinet/in.h>

#include <opasnc/base.h>

/**
 * struct owner - a kernel module or a process; what is not known is empty or 0
 * @module: as in "ko2iblnd". No text here can be trusted: escape it to print it.
 * @command: the process's own name for itself
 * @user: its user's name, or else the uid in decimal
 * @pid: its process id
 * @uid: its user's id, if @has_uid
 * @job: its Slurm job
 * @rank: its rank in that job or in MPI_COMM_WORLD, if @has_rank
 * @has_uid: @uid is known
 * @has_rank: @rank is known
 */
struct owner {
	char module[24];
	char command[16];
	char user[36];
	u32 pid;
	u32 uid;
	u32 job;
	u32 rank;
	bool has_uid;
	bool has_rank;
};

/**
 * struct endpoint - one end of a connection; what is not known is 0
 * @lid: its port's
 * @qp: its queue pair
 * @address: its IP address; one of IPv4 is mapped into IPv6
 * @port: its IP port
 */
struct endpoint {
	u32 lid;
	u32 qp;
	struct in6_addr address;
	u16 port;
};

/**
 * struct ownership - it holds until another is told for the same QP
 * @local: the node's own end. A user context has the QP of context_qp().
 * @peer: the other end, if the QP is connected
 * @owner: who has it
 * @accepted: the peer asked for the connection
 * @ended: it has been given up; packets that still come were meant for @owner
 */
struct ownership {
	struct endpoint local;
	struct endpoint peer;
	struct owner owner;
	bool accepted;
	bool ended;
};

#define CONTEXT_QP_BASE 0x800000
#define SUBCONTEXTS 8

/* The QP that PSM2 and OPX send to, less the bits that vary by packet. */
static inline u32 context_qp(u32 context, u32 subcontext)
{
	return CONTEXT_QP_BASE | (subcontext % SUBCONTEXTS) << 8 | (u8)context;
}

static inline bool qp_is_context(u32 qp)
{
	return qp >> 16 == CONTEXT_QP_BASE >> 16;
}

static inline bool owner_is_known(const struct owner *owner)
{
	return *owner->module || owner->pid || owner->job || owner->has_uid;
}

#endif /* STREAM_OWNER_H */
