/* SPDX-License-Identifier: GPL-2.0 */
/* Going through the adapters' user contexts, rdma_cm ids and QPs, in short steps. */
#ifndef LIVE_SURVEY_H
#define LIVE_SURVEY_H

#include "live/capture.h"
#include "live/rdma.h"

#define FIRST_OWNED_QP 2 /* those below carry everyone's management packets */

/* Each is taken for every adapter. Ids lend QPs their addresses. */
enum step { STEP_CONTEXTS, STEP_IDS, STEP_QPS, STEP_DONE };

/**
 * struct survey - the caller sets the first four, and zeroes the rest
 * @capture: its device and adapters
 * @got_owner: is given each context's and each QP's
 * @got_id: is given each id
 * @data: for those two
 * @step: what it is doing
 * @last_step: and where it stops
 * @slot: at which adapter
 * @list: the answer that is being read, or NULL
 * @share: the next share of a context to ask about
 * @has_seen_qps: it has come to the first of them
 * @began: when the step did, in nanoseconds
 * @relist_at: when the ids may be listed again
 */
struct survey {
	const struct capture *capture;
	void (*got_owner)(const struct opasnc_owner *owner, void *data);
	rdma_resource_fn *got_id;
	void *data;

	enum step step;
	enum step last_step;
	u32 slot;
	struct mnl_socket *list;
	u32 share;
	bool has_seen_qps;
	s64 began;
	s64 relist_at;
};

/* One that is under way is dropped. */
void survey_begin(struct survey *s, enum step first, enum step last);
void survey_step(struct survey *s);
void survey_end(struct survey *s);

#endif /* LIVE_SURVEY_H */
