// SPDX-License-Identifier: GPL-2.0
/* A capture's life: built, joined to its adapters, ended, and freed. */
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "capture.h"
#include "driver.h"
#include "filter.h"
#include "reason.h"

#define USER_FLAGS (OPASNC_F_USER | OPASNC_F_BACKLOG | OPASNC_F_POLL_CPU)

LIST_HEAD(opasnc_captures);

/* Captures that hold a ring, ended or not. */
static atomic_t nr_captures;

/*
 * Removing an ftrace hook waits for every exiting task, on some kernels even for
 * a container's init, which in turn waits for its tasks to die. So those must
 * never be stuck behind that, nor behind opasnc_lock: a worker does it for them.
 */
static struct workqueue_struct *teardown;

static int check_args(const struct opasnc_start *args,
		      struct opasnc_reason *why)
{
	if (args->reserved || args->host_id >> 48 ||
	    args->flags &
		    ~(OPASNC_F_HEADERS | OPASNC_F_MESSAGE_START | USER_FLAGS) ||
	    (args->flags & USER_FLAGS && !(args->flags & OPASNC_F_USER)))
		return opasnc_refuse(why, -EINVAL,
				     "unknown flags or reserved bits are set");
	if (!args->nr_adapters || args->nr_adapters > OPASNC_MAX_ADAPTERS)
		return opasnc_refuse(why, -EINVAL,
				     "a capture takes 1 to %d adapters",
				     OPASNC_MAX_ADAPTERS);
	if (args->ring_bytes < OPASNC_MIN_RING ||
	    args->ring_bytes > OPASNC_MAX_RING)
		return opasnc_refuse(why, -EINVAL,
				     "the buffer must be %llu to %llu KiB",
				     OPASNC_MIN_RING >> 10,
				     OPASNC_MAX_RING >> 10);
	/* The ring cannot be reclaimed, so it must not squeeze out a job. */
	if (args->ring_bytes / PAGE_SIZE > si_mem_available() / 2)
		return opasnc_refuse(
			why, -ENOMEM,
			"the buffer would take over half of the available memory (%ld KiB)",
			si_mem_available() * (long)(PAGE_SIZE >> 10));
	return 0;
}

static int capture_build(struct opasnc_capture *capture,
			 const struct opasnc_start *args,
			 struct opasnc_reason *why)
{
	struct opasnc_filter *filter = NULL;
	int err;

	err = opasnc_ring_init(&capture->ring, args->ring_bytes);
	if (err)
		return opasnc_refuse(why, err,
				     "no memory for a %llu KiB buffer",
				     args->ring_bytes >> 10);

	if (args->filter_len)
		filter = opasnc_filter_create(u64_to_user_ptr(args->filter),
					      args->filter_len);
	if (IS_ERR(filter))
		return opasnc_refuse(why, PTR_ERR(filter),
				     "the filter was refused");
	capture->filter = filter;

	while (!err && capture->nr_taps < args->nr_adapters) {
		u32 slot = capture->nr_taps++;

		err = opasnc_tap_init(&capture->taps[slot], &capture->ring,
				      filter, args, slot);
		capture->taps[slot].sees_pids = task_active_pid_ns(current) ==
						&init_pid_ns;
	}
	capture->pid = get_pid(task_tgid(current));
	get_task_comm(capture->comm, current);
	return err;
}

static bool capture_has(const struct opasnc_capture *capture,
			const struct opasnc_adapter *adapter)
{
	u32 i;

	for (i = 0; i < capture->nr_taps; i++)
		if (capture->taps[i].adapter == adapter)
			return true;
	return false;
}

static int capture_find_adapters(struct opasnc_capture *capture, const u32 *ids,
				 struct opasnc_reason *why)
{
	u32 i;

	for (i = 0; i < capture->nr_taps; i++) {
		struct opasnc_adapter *adapter = opasnc_adapter_by_id(ids[i]);

		if (!adapter)
			return opasnc_refuse(why, -ENODEV,
					     "no adapter has id %u", ids[i]);
		if (*adapter->problem.text)
			return opasnc_refuse(why, -EOPNOTSUPP, "%s: %.180s",
					     opasnc_adapter_name(adapter),
					     adapter->problem.text);
		if (capture_has(capture, adapter))
			return opasnc_refuse(why, -EINVAL, "%s is named twice",
					     opasnc_adapter_name(adapter));
		capture->taps[i].adapter = adapter;
	}
	return 0;
}

/* Once it has an id it is live, even if this fails. */
static int capture_go_live(struct opasnc_capture *capture,
			   const struct opasnc_start *args,
			   struct opasnc_reason *why)
{
	struct opasnc_poller *poller;
	static u32 last_id;
	int err;
	u32 i;

	err = capture_find_adapters(capture, args->adapters, why) ?:
		      opasnc_driver_attach(why);
	if (err)
		return err;

	for (i = 0; i < capture->nr_taps; i++)
		opasnc_tap_join(&capture->taps[i]);
	capture->id = ++last_id;
	list_add_tail(&capture->node, &opasnc_captures);
	if (!(args->flags & OPASNC_F_USER))
		return 0;

	poller = opasnc_poller_start(capture->taps, args, why);
	if (IS_ERR(poller))
		return PTR_ERR(poller);
	capture->poller = poller;
	return 0;
}

/* It has ended, or never went live. */
static void capture_destroy(struct opasnc_capture *capture)
{
	kvfree(capture->taps->owners);
	while (capture->nr_taps--)
		opasnc_tap_destroy(&capture->taps[capture->nr_taps]);
	put_pid(capture->pid);
	opasnc_filter_destroy(capture->filter);
	opasnc_ring_destroy(&capture->ring);
	kfree(capture);
	atomic_dec(&nr_captures);
}

static void capture_end(struct opasnc_capture *capture)
{
	u32 i;

	lockdep_assert_held(&opasnc_lock);
	list_del(&capture->node);
	for (i = 0; i < capture->nr_taps; i++)
		opasnc_tap_leave(&capture->taps[i]);
	if (capture->poller)
		opasnc_poller_stop(capture->poller);
	opasnc_synchronize();

	/* Pairs with the acquire in opasnc_capture_ended(). */
	smp_store_release(&capture->ended, true);
	wake_up_interruptible(&capture->ring.wait);
	opasnc_driver_detach();
}

static void capture_stop_work(struct work_struct *work)
{
	struct opasnc_capture *capture =
		container_of(work, struct opasnc_capture, stop_work);

	mutex_lock(&opasnc_lock);
	if (!capture->ended)
		capture_end(capture);
	mutex_unlock(&opasnc_lock);
	complete_all(&capture->stopped);
}

int opasnc_capture_stop(struct opasnc_capture *capture)
{
	queue_work(teardown, &capture->stop_work);
	return wait_for_completion_killable(&capture->stopped);
}

static void capture_release_work(struct work_struct *work)
{
	struct opasnc_capture *capture =
		container_of(work, struct opasnc_capture, release_work);

	cancel_work_sync(&capture->stop_work);
	capture_stop_work(&capture->stop_work);
	capture_destroy(capture);
}

void opasnc_capture_release(struct opasnc_capture *capture)
{
	if (task_active_pid_ns(current) == &init_pid_ns)
		capture_release_work(&capture->release_work);
	else
		queue_work(teardown, &capture->release_work);
}

struct opasnc_capture *opasnc_capture_start(const struct opasnc_start *args,
					    struct opasnc_reason *why)
{
	struct opasnc_capture *capture;
	int err;

	err = check_args(args, why);
	if (err)
		return ERR_PTR(err);
	if (!atomic_add_unless(&nr_captures, 1, OPASNC_MAX_CAPTURES))
		return ERR_PTR(opasnc_refuse(why, -EUSERS,
					     "%d captures are open already",
					     OPASNC_MAX_CAPTURES));
	capture = kzalloc(sizeof(*capture), GFP_KERNEL_ACCOUNT);
	if (!capture) {
		atomic_dec(&nr_captures);
		return ERR_PTR(-ENOMEM);
	}

	INIT_WORK(&capture->stop_work, capture_stop_work);
	INIT_WORK(&capture->release_work, capture_release_work);
	init_completion(&capture->stopped);

	err = capture_build(capture, args, why) ?:
		      mutex_lock_killable(&opasnc_lock);
	if (!err) {
		err = capture_go_live(capture, args, why);
		mutex_unlock(&opasnc_lock);
	}
	if (!err)
		return capture;
	if (capture->id)
		opasnc_capture_release(capture);
	else
		capture_destroy(capture);
	return ERR_PTR(err);
}

int opasnc_capture_next_owner(struct opasnc_capture *capture,
			      struct opasnc_owner *owner)
{
	struct opasnc_owner_queue *queue = capture->taps->owners;
	u32 i;

	if (queue)
		return opasnc_owner_queue_take(queue, owner);
	queue = opasnc_owner_queue_create(ns_of_pid(capture->pid));
	if (!queue)
		return -ENOMEM;
	for (i = 0; i < capture->nr_taps; i++) {
		/* Pairs with the acquires in hooks and in poll. */
		smp_store_release(&capture->taps[i].owners, queue);
	}
	return -EAGAIN;
}

bool opasnc_capture_has_owner(const struct opasnc_capture *capture)
{
	struct opasnc_owner_queue *queue;

	/* Pairs with the release in opasnc_capture_next_owner(). */
	queue = smp_load_acquire(&capture->taps->owners);
	return queue && opasnc_owner_queue_ready(queue);
}

void opasnc_captures_end(const struct opasnc_adapter *adapter, const char *why)
{
	struct opasnc_capture *capture, *next;

	list_for_each_entry_safe(capture, next, &opasnc_captures, node) {
		char *text = capture->reason.text;

		if (!adapter)
			strscpy(text, why, sizeof(capture->reason));
		else if (capture_has(capture, adapter))
			snprintf(text, sizeof(capture->reason),
				 "%s went away: %s",
				 opasnc_adapter_name(adapter), why);
		else
			continue;
		capture_end(capture);
	}
}

int opasnc_captures_init(void)
{
	teardown = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return teardown ? 0 : -ENOMEM;
}

void opasnc_captures_exit(void)
{
	destroy_workqueue(teardown);
}
