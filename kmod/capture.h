/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_CAPTURE_H
#define OPASNC_CAPTURE_H

#include <linux/completion.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "tap.h"

/**
 * struct opasnc_capture - a capture that has started
 * @ring: its records
 * @node: in opasnc_captures until it ends
 * @filter: its filter, or NULL
 * @poller: its reader of user queues, or NULL
 * @ended: no producer is left, so the ring and the counts are final
 * @reason: why it ended, unless by request; fixed once @ended is set
 * @stop_work: ends it
 * @stopped: @stop_work has run
 * @release_work: ends it and frees it
 * @id: its number in the user API
 * @pid: who started it
 * @comm: that process's name
 * @nr_taps: how many adapters it has
 * @taps: one for each
 */
struct opasnc_capture {
	struct opasnc_ring ring;
	struct list_head node;
	struct opasnc_filter *filter;
	struct opasnc_poller *poller;
	bool ended;
	struct opasnc_reason reason;
	struct work_struct stop_work;
	struct completion stopped;
	struct work_struct release_work;
	u32 id;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	u32 nr_taps;
	struct opasnc_tap taps[OPASNC_MAX_ADAPTERS];
};

extern struct list_head opasnc_captures;

int opasnc_captures_init(void);
void opasnc_captures_exit(void);

struct opasnc_capture *opasnc_capture_start(const struct opasnc_start *args,
					    struct opasnc_reason *why);
/* It ends even if a fatal signal cuts the wait short. */
int opasnc_capture_stop(struct opasnc_capture *capture);
void opasnc_capture_release(struct opasnc_capture *capture);

/* The first call begins the queue of changes. One call at a time. */
int opasnc_capture_next_owner(struct opasnc_capture *capture,
			      struct opasnc_owner *owner);
bool opasnc_capture_has_owner(const struct opasnc_capture *capture);

/* Under opasnc_lock: end the captures on @adapter, or all if that is NULL. */
void opasnc_captures_end(const struct opasnc_adapter *adapter, const char *why);

static inline bool opasnc_capture_ended(const struct opasnc_capture *capture)
{
	/* Pairs with the release in capture_end(). */
	return smp_load_acquire(&capture->ended);
}

#endif /* OPASNC_CAPTURE_H */
