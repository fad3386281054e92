/* SPDX-License-Identifier: GPL-2.0 */
/* Who has a QP or a user context, and each capture's queue of changes to that. */
#ifndef OPASNC_OWNER_H
#define OPASNC_OWNER_H

#include <linux/sched.h>

#include "tap.h"

struct ib_qp;
struct ib_qp_attr;
struct pid_namespace;

/**
 * struct opasnc_holding - a QP or a user context, and who has it
 * @flags: OPASNC_OWNER_*
 * @number: the QP's or the context's
 * @subcontext: which share of a context
 * @peer_lid: of a connected QP
 * @peer_qp: likewise
 * @task: a thread of the process that has it, or NULL
 * @module: else the module that has it, or NULL
 */
struct opasnc_holding {
	u32 flags;
	u32 number;
	u32 subcontext;
	u32 peer_lid;
	u32 peer_qp;
	struct task_struct *task;
	const char *module;
};

/* With no @attr it has been given up. */
void opasnc_holding_of_qp(struct opasnc_holding *holding, struct ib_qp *qp,
			  const struct ib_qp_attr *attr);

/* As the user API has it, for someone who sees the processes of @ns. */
void opasnc_owner_fill(struct opasnc_owner *owner,
		       const struct opasnc_adapter *adapter,
		       const struct opasnc_holding *holding,
		       struct pid_namespace *ns);

/* While the adapter cannot go: who has the QP @owner->number now? */
int opasnc_owner_of_qp(const struct opasnc_adapter *adapter,
		       struct opasnc_owner *owner);

/* From a hook, under RCU: tell the adapter's captures of a change. */
void opasnc_owner_changed(const struct opasnc_adapter *adapter,
			  const struct opasnc_holding *holding);

/* @ns must outlive the queue, which is freed with kvfree(). */
struct opasnc_owner_queue *opasnc_owner_queue_create(struct pid_namespace *ns);
bool opasnc_owner_queue_ready(struct opasnc_owner_queue *queue);
int opasnc_owner_queue_take(struct opasnc_owner_queue *queue,
			    struct opasnc_owner *owner);

#endif /* OPASNC_OWNER_H */
