/* SPDX-License-Identifier: GPL-2.0 */
/* Which module or process has each QP and user context. */
#ifndef TRACK_OWNERS_H
#define TRACK_OWNERS_H

#include "base/table.h"
#include "stream/owner.h"
#include "track/learnt_field.h"

/**
 * struct owners - as of now. What they return is good until the next item.
 * @by_qp: each ownership, by its port and QP
 * @by_peer: leads to them from the port, and the peer's LID and QP
 * @by_lid: leads to them from their own LID and QP, whichever port told of them
 * @by_pid: leads to those of contexts from the port and the process
 * @first_port: the index, plus one, of the first port that told of any
 * @several_ports: another has too
 * @names_users: one has had its user's name
 */
struct owners {
	struct table by_qp;
	struct table by_peer;
	struct table by_lid;
	struct table by_pid;
	u32 first_port;
	bool several_ports;
	bool names_users;
};

/* job, pid, user and rank */
extern const struct learnt_field owner_fields[];

void owners_init(struct owners *all);
void owners_free(struct owners *all);
void owners_prefetch(const struct owners *all, const struct glimpse *g,
		     u32 step);
void owners_learn(struct owners *all, const struct port *port,
		  const struct ownership *ownership, u64 time);

/* Set pi->owner, pi->peer_owner and pi->job. Returns that of an RC or UC QP. */
const struct ownership *owners_take(struct owners *all, struct packet_info *pi);

/* Who has that user context at @lid, by any port's word; or NULL. */
const struct owner *context_owner(const struct owners *all, u32 lid,
				  u32 context, u32 subcontext);

/*
 * When the process @pid closed @context, which is as context_qp() gives it. That
 * is 0 if it has not, and UINT64_MAX if the time is no longer known.
 */
u64 context_closed(const struct owners *all, u32 lid, u32 context, u32 pid);

#endif /* TRACK_OWNERS_H */
