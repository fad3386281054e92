// SPDX-License-Identifier: GPL-2.0
/* Seeing QPs and user contexts change hands, and finding who has a context. */
#include <linux/fdtable.h>
#include <linux/sched/signal.h>
#include <linux/srcu.h>
#include <rdma/ib_verbs.h>

#include "context.h"
#include "layout.h"

#define SUBCONTEXTS 8

/* The start of the driver's hfi1_filedata. Its first two pointers prove it. */
struct file_data {
	const void *dd;
	const void *rcd;
	const void *completions;
	spinlock_t lock; /* the driver's; we never take it */
	const void *requests;
	u16 subcontext;
};

/*
 * Which share of which context is an open file's? Returns its adapter, or NULL.
 * @rcd is the context if the file may not point to it yet.
 */
static const struct opasnc_adapter *file_context(const void *private,
						 const void *rcd,
						 struct opasnc_holding *holding)
{
	const struct opasnc_adapter *adapter;
	struct file_data data;
	const void *dd;
	int number;

	if (!hfi1_read(&data, private + sizeof(struct srcu_struct),
		       sizeof(data)))
		return NULL;
	rcd = rcd ?: data.rcd;
	if (!hfi1_peek(&dd, rcd, RCD_DD) || dd != data.dd)
		return NULL;
	adapter = opasnc_adapter_find(dd);
	number = adapter ? hfi1_context_number(rcd) : -ENODEV;
	if (number < 0 || data.subcontext >= SUBCONTEXTS)
		return NULL;
	*holding = (struct opasnc_holding){ OPASNC_OWNER_CONTEXT, number,
					    data.subcontext };
	return adapter;
}

static void context_changed(const void *private, const void *rcd, bool opens)
{
	struct opasnc_holding holding;
	const struct opasnc_adapter *adapter =
		hfi1_layout.contexts_proved ?
			file_context(private, rcd, &holding) :
			NULL;

	if (!adapter)
		return;
	if (opens)
		holding.task = current;
	else
		holding.flags |= OPASNC_OWNER_ENDED;
	opasnc_owner_changed(adapter, &holding);
}

static void qp_changed(struct ib_qp *qp, const struct ib_qp_attr *attr)
{
	const struct opasnc_adapter *adapter;
	struct opasnc_holding holding;

	rcu_read_lock();
	adapter = opasnc_adapter_find(qp->device);
	if (adapter) {
		opasnc_holding_of_qp(&holding, qp, attr);
		opasnc_owner_changed(adapter, &holding);
	}
	rcu_read_unlock();
}

void hfi1_on_share(const void *private, const void *rcd, bool opens)
{
	rcu_read_lock();
	context_changed(private, rcd, opens);
	rcu_read_unlock();
}

/* A QP can carry nothing before it is ready to receive. It begins with an ib_qp. */
void hfi1_on_modify_qp(struct ib_qp *qp, const struct ib_qp_attr *attr,
		       int mask)
{
	if (mask & IB_QP_STATE && attr->qp_state == IB_QPS_RTR)
		qp_changed(qp, attr);
}

void hfi1_on_reset_qp(struct ib_qp *qp)
{
	qp_changed(qp, NULL);
}

/* For the lowest share of a context that is not below @from. */
struct search {
	const struct opasnc_adapter *adapter;
	u64 from;
	struct task_struct *task;
	struct opasnc_holding found;
};

static u64 share_of(u32 context, u32 subcontext)
{
	return (u64)context << 32 | subcontext;
}

/* A child that has inherited the file comes later in the list, and loses. */
static int search_file(const void *data, struct file *file, unsigned int fd)
{
	const struct module *driver = file->f_op->owner;
	struct search *search = (struct search *)data;
	struct opasnc_holding *found = &search->found;
	struct opasnc_holding holding;
	u64 share;

	if (!driver || strcmp(driver->name, "hfi1") ||
	    file_context(file->private_data, NULL, &holding) != search->adapter)
		return 0;
	share = share_of(holding.number, holding.subcontext);
	if (share >= search->from &&
	    (!found->task ||
	     share < share_of(found->number, found->subcontext))) {
		*found = holding;
		found->task = search->task;
	}
	return 0;
}

/* The driver keeps no pid, so look for the process that has the file open. */
int opasnc_driver_context_owner(const struct opasnc_adapter *adapter,
				struct opasnc_owner *owner)
{
	struct search search = { adapter,
				 share_of(owner->number, owner->subcontext) };

	if (!hfi1_layout.contexts_proved ||
	    opasnc_driver_next_context(adapter, owner->number) < 0)
		return -ENOENT;
	rcu_read_lock();
	for_each_process(search.task) {
		task_lock(search.task);
		iterate_fd(search.task->files, 0, search_file, &search);
		task_unlock(search.task);
	}
	if (search.found.task)
		opasnc_owner_fill(owner, adapter, &search.found,
				  task_active_pid_ns(current));
	rcu_read_unlock();
	return search.found.task ? 0 : -ENOENT;
}

int opasnc_driver_next_context(const struct opasnc_adapter *adapter, u32 from)
{
	for (; adapter->chip && from < CHIP_CONTEXTS; from++)
		if (hfi1_chip_has_job(adapter->chip, from))
			return from;
	return -ENOENT;
}
