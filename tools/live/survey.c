// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "live/survey.h"
#include "stream/owner.h"

/* Listing rdma_cm's ids again takes at most this share of the time. */
#define RELIST_SHARE 20

static void close_list(struct survey *s)
{
	if (s->list)
		mnl_socket_close(s->list);
	s->list = NULL;
}

void survey_begin(struct survey *s, enum step first, enum step last)
{
	close_list(s);
	s->step = first;
	s->last_step = last;
	s->slot = 0;
	s->share = 0;
	s->began = clock_ns(CLOCK_MONOTONIC);
}

void survey_end(struct survey *s)
{
	close_list(s);
	s->step = STEP_DONE;
}

static bool ask_owner(const struct survey *s, struct opasnc_owner *owner)
{
	owner->adapter = s->capture->args.adapters[s->slot];
	if (ioctl(s->capture->fd, OPASNC_IOC_OWNER, owner))
		return false;
	s->got_owner(owner, s->data);
	return true;
}

static void got_qp(const struct rdma_resource *listed, void *data)
{
	struct opasnc_owner owner = { .number = listed->local.qp };
	struct survey *s = data;

	s->has_seen_qps = true;
	if (owner.number >= FIRST_OWNED_QP)
		ask_owner(s, &owner);
}

/* These two return false once the adapter has no more. */
static bool read_list(struct survey *s, enum rdma_nldev_command command,
		      rdma_resource_fn *fn, void *data)
{
	if (!s->list)
		s->list = rdma_ask(command, &s->capture->adapters[s->slot]);
	if (s->list && rdma_read_resources(s->list, fn, data) > 0)
		return true;
	close_list(s);
	return false;
}

static bool read_context(struct survey *s)
{
	struct opasnc_owner owner = {
		.flags = OPASNC_OWNER_CONTEXT,
		.number = s->share / SUBCONTEXTS,
		.subcontext = s->share % SUBCONTEXTS,
	};
	bool found = ask_owner(s, &owner);

	s->share = found ? owner.number * SUBCONTEXTS + owner.subcontext + 1 :
			   0;
	return found;
}

static void next_adapter(struct survey *s)
{
	s64 now = clock_ns(CLOCK_MONOTONIC);

	if (++s->slot < s->capture->args.nr_adapters)
		return;
	if (s->step == STEP_IDS)
		s->relist_at = now + RELIST_SHARE * (now - s->began);
	s->slot = 0;
	s->began = now;
	s->step = s->step == s->last_step ? STEP_DONE : s->step + 1;
}

void survey_step(struct survey *s)
{
	bool more;

	if (s->step == STEP_CONTEXTS)
		more = read_context(s);
	else if (s->step == STEP_IDS)
		more = read_list(s, RDMA_NLDEV_CMD_RES_CM_ID_GET, s->got_id,
				 s->data);
	else
		more = read_list(s, RDMA_NLDEV_CMD_RES_QP_GET, got_qp, s);
	if (!more)
		next_adapter(s);
}
