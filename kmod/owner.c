// SPDX-License-Identifier: GPL-2.0
/*
 * A process may be gone before the reader can look in /proc, so what cannot be
 * forged is noted here, at the moment when it takes a QP or a context.
 */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

#include "owner.h"

#define QUEUE_LEN 2048

/**
 * struct opasnc_owner_queue - changes that one capture's reader has yet to take
 * @lock: guards the rest
 * @ns: whose processes the reader may see
 * @head: how many have been put
 * @tail: how many have been taken
 * @overflowed: one did not fit. No more are put until the reader has been told.
 * @owners: the changes
 */
struct opasnc_owner_queue {
	spinlock_t lock; /* taken inside a QP's locks */
	struct pid_namespace *ns;
	u32 head;
	u32 tail;
	bool overflowed;
	struct opasnc_owner owners[QUEUE_LEN];
};

#ifdef CONFIG_CGROUPS
/* A path that was cut short could name another group, so it is left out. */
static void add_cgroup(struct opasnc_owner *owner, struct cgroup *cgroup)
{
	int used = strlen(owner->cgroups);
	int room = sizeof(owner->cgroups) - used;
	char *path = owner->cgroups + used;
	int len;

	if (!cgroup->level)
		return;
	len = cgroup_path(cgroup, path, room);
	if (len > 0 && len < room - 1)
		path[len] = '\n';
	else
		memset(path, 0, room);
}

static void fill_cgroups(struct opasnc_owner *owner, struct task_struct *task)
{
	const struct css_set *set = rcu_dereference(task->cgroups);
	struct cgroup *last = NULL;
	int i;

	add_cgroup(owner, set->dfl_cgrp);
	for (i = 0; i < CGROUP_SUBSYS_COUNT; i++) {
		struct cgroup *cgroup = set->subsys[i]->cgroup;

		if (cgroup->root != set->dfl_cgrp->root && cgroup != last)
			add_cgroup(owner, cgroup);
		last = cgroup;
	}
	if (pid_alive(task) &&
	    rcu_access_pointer(rcu_dereference(task->real_parent)->cgroups) !=
		    set)
		owner->flags |= OPASNC_OWNER_PLACED;
}
#else
static void fill_cgroups(struct opasnc_owner *owner, struct task_struct *task)
{
}
#endif

/* Not get_task_comm(): its lock must not be taken inside a QP's. */
static void fill_process(struct opasnc_owner *owner, struct task_struct *task,
			 struct pid_namespace *ns)
{
	owner->pid = task_tgid_nr_ns(task, ns);
	if (!owner->pid)
		return;
	rcu_read_lock();
	if (pid_alive(task))
		task = task->group_leader;
	owner->started = task->start_time;
	owner->uid = from_kuid_munged(&init_user_ns, task_uid(task));
	strscpy(owner->name, task->comm, TASK_COMM_LEN);
	fill_cgroups(owner, task);
	rcu_read_unlock();
}

void opasnc_owner_fill(struct opasnc_owner *owner,
		       const struct opasnc_adapter *adapter,
		       const struct opasnc_holding *holding,
		       struct pid_namespace *ns)
{
	memset(owner, 0, sizeof(*owner));
	owner->adapter = adapter->id;
	owner->flags = holding->flags;
	owner->number = holding->number;
	owner->subcontext = holding->subcontext;
	owner->peer_lid = holding->peer_lid;
	owner->peer_qp = holding->peer_qp;
	if (holding->task)
		fill_process(owner, holding->task, ns);
	else if (holding->module)
		strscpy(owner->name, holding->module, sizeof(owner->name));
}

/* Most modules have rdma_cm make their QPs, but each makes its own PD. */
void opasnc_holding_of_qp(struct opasnc_holding *holding, struct ib_qp *qp,
			  const struct ib_qp_attr *attr)
{
	*holding = (struct opasnc_holding){ .number = qp->qp_num };
	if (!attr) {
		holding->flags = OPASNC_OWNER_ENDED;
		return;
	}
	if (qp->qp_type == IB_QPT_RC || qp->qp_type == IB_QPT_UC) {
		holding->peer_lid = rdma_ah_get_dlid(&attr->ah_attr);
		holding->peer_qp = attr->dest_qp_num;
	}
	if (!rdma_is_kernel_res(&qp->res))
		holding->task = qp->res.task;
	else if (qp->pd)
		holding->module = qp->pd->res.kern_name;
}

int opasnc_owner_of_qp(const struct opasnc_adapter *adapter,
		       struct opasnc_owner *owner)
{
	struct ib_qp_init_attr unused = {};
	struct rdma_restrack_entry *res;
	struct opasnc_holding holding;
	struct ib_qp_attr attr = {};
	struct ib_qp *qp;
	int err;

	res = rdma_restrack_get_byid(adapter->ibdev, RDMA_RESTRACK_QP,
				     owner->number);
	if (IS_ERR(res))
		return PTR_ERR(res);
	qp = container_of(res, struct ib_qp, res);
	err = ib_query_qp(qp, &attr, IB_QP_STATE | IB_QP_AV | IB_QP_DEST_QPN,
			  &unused);
	if (!err && attr.qp_state < IB_QPS_RTR)
		err = -ENOENT;
	if (!err) {
		opasnc_holding_of_qp(&holding, qp, &attr);
		opasnc_owner_fill(owner, adapter, &holding,
				  task_active_pid_ns(current));
	}
	rdma_restrack_put(res);
	return err;
}

/* It is stamped under the lock, so a reader that has a later fence finds it. */
static void queue_put(struct opasnc_owner_queue *queue,
		      const struct opasnc_tap *tap,
		      const struct opasnc_holding *holding)
{
	unsigned long flags;

	spin_lock_irqsave(&queue->lock, flags);
	queue->overflowed |= queue->head - queue->tail == QUEUE_LEN;
	if (!queue->overflowed) {
		struct opasnc_owner *owner =
			&queue->owners[queue->head++ % QUEUE_LEN];

		opasnc_owner_fill(owner, tap->adapter, holding, queue->ns);
		owner->time = opasnc_ring_now(tap->ring);
	}
	spin_unlock_irqrestore(&queue->lock, flags);
	wake_up_interruptible(&tap->ring->wait);
}

void opasnc_owner_changed(const struct opasnc_adapter *adapter,
			  const struct opasnc_holding *holding)
{
	struct opasnc_owner_queue *queue;
	struct opasnc_tap *tap;

	hlist_for_each_entry_rcu(tap, &adapter->taps, node) {
		/* Pairs with the release in opasnc_capture_next_owner(). */
		queue = smp_load_acquire(&tap->owners);
		if (queue)
			queue_put(queue, tap, holding);
	}
}

struct opasnc_owner_queue *opasnc_owner_queue_create(struct pid_namespace *ns)
{
	struct opasnc_owner_queue *queue =
		kvzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);

	if (queue) {
		spin_lock_init(&queue->lock);
		queue->ns = ns;
	}
	return queue;
}

bool opasnc_owner_queue_ready(struct opasnc_owner_queue *queue)
{
	bool ready;

	spin_lock_irq(&queue->lock);
	ready = queue->head != queue->tail || queue->overflowed;
	spin_unlock_irq(&queue->lock);
	return ready;
}

int opasnc_owner_queue_take(struct opasnc_owner_queue *queue,
			    struct opasnc_owner *owner)
{
	int err = 0;

	spin_lock_irq(&queue->lock);
	if (queue->head != queue->tail) {
		*owner = queue->owners[queue->tail++ % QUEUE_LEN];
	} else {
		err = queue->overflowed ? -EOVERFLOW : -EAGAIN;
		queue->overflowed = false;
	}
	spin_unlock_irq(&queue->lock);
	return err;
}
