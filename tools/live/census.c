// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "base/log.h"
#include "live/census.h"
#include "live/processes.h"
#include "live/survey.h"

#define MAX_QPS BIT(18)
#define CHANGES_A_STEP 4096
#define NSEC_PER_MS 1000000LL
#define PATIENCE_NS (1000 * NSEC_PER_MS)

/* What the module said of a QP or a context; see struct opasnc_owner. */
struct holding {
	u64 time;
	u32 slot;
	struct ownership is;
	struct table_key process;
	struct job_cgroup cgroup;
};

struct holdings {
	struct holding *at;
	u32 count;
	u32 next;
	u32 room;
};

/**
 * struct qp - a QP's number, or a context's
 * @entry: by the slot and that number
 * @told: what was last told of it, if @is_told
 * @id: the id of rdma_cm that its latest holder has
 * @taken: when that holder took it; 0 if before the capture
 * @changed: the last survey during or after which it changed
 * @is_told: it has been told of, and not as ended
 */
struct qp {
	struct table_entry entry;
	struct holding told;
	struct rdma_resource id;
	u64 taken;
	u32 changed;
	bool is_told;
};

/**
 * struct census - one capture's
 * @capture: its device and adapters
 * @qps: of struct qp
 * @processes: what /proc says of their holders
 * @found: by the latest step of a survey
 * @initial: to be told at once
 * @changes: to be told at their times
 * @lids: by slot
 * @listening: by port: rdma_cm has listened on it
 * @survey: of the QPs and contexts that were there already
 * @surveys: counts those of everything
 * @new_ids: there may be some
 * @following: the module tells of changes
 * @last_change: the time of the latest
 */
struct census {
	const struct capture *capture;
	struct table qps;
	struct processes processes;
	struct holdings found;
	struct holdings initial;
	struct holdings changes;
	u32 lids[OPASNC_MAX_ADAPTERS];
	bool listening[BIT(16)];

	struct survey survey;
	u32 surveys;
	bool new_ids;
	bool following;
	u64 last_change;
};

static void add(struct holdings *all, const struct holding *holding)
{
	if (all->count == all->room && all->next > all->count / 2) {
		all->count -= all->next;
		memmove(all->at, all->at + all->next,
			all->count * sizeof(*all->at));
		all->next = 0;
	} else if (all->count == all->room) {
		all->room = 2 * all->room + 64;
		all->at = xreallocarray(all->at, all->room, sizeof(*all->at));
	}
	all->at[all->count++] = *holding;
}

static struct qp *qp_of(struct census *c, u32 slot, u32 number)
{
	return table_get(&c->qps, (struct table_key){ slot, number });
}

static void tell_again(struct census *c, const struct qp *qp)
{
	if (qp->is_told)
		add(&c->initial, &qp->told);
}

static struct holding holding_of(struct census *c,
				 const struct opasnc_owner *from)
{
	struct holding s = {
		.time = from->time,
		.is.local.qp =
			from->flags & OPASNC_OWNER_CONTEXT ?
				context_qp(from->number, from->subcontext) :
				from->number,
		.is.peer = { from->peer_lid, from->peer_qp },
		.is.ended = from->flags & OPASNC_OWNER_ENDED,
	};
	struct owner *owner = &s.is.owner;

	while (c->capture->args.adapters[s.slot] != from->adapter)
		s.slot++;
	if (!from->pid) {
		snprintf(owner->module, sizeof(owner->module), "%.23s",
			 from->name);
		return s;
	}
	snprintf(owner->command, sizeof(owner->command), "%.15s", from->name);
	owner->pid = from->pid;
	owner->uid = from->uid;
	owner->has_uid = true;
	s.cgroup = job_cgroup_parse(from->cgroups,
				    from->flags & OPASNC_OWNER_PLACED);
	s.process = processes_ask(&c->processes, from);
	return s;
}

static void survey_everything(struct census *c)
{
	c->surveys++;
	c->new_ids = false;
	survey_begin(&c->survey, STEP_CONTEXTS, STEP_QPS);
}

static void take_change(struct census *c, const struct opasnc_owner *change)
{
	struct holding s = holding_of(c, change);
	struct qp *qp = qp_of(c, s.slot, s.is.local.qp);

	c->last_change = s.time;
	if (s.is.local.qp < FIRST_OWNED_QP)
		return;
	qp->changed = c->surveys;
	if (!s.is.ended) {
		qp->taken = s.time;
		qp->id = (struct rdma_resource){};
		c->new_ids |= s.is.peer.qp != 0;
	}
	add(&c->changes, &s);
}

/* Any QP may have changed hands unseen, so disown them all and begin again. */
static void changes_were_lost(struct census *c)
{
	for (u32 i = 0; i < c->qps.count; i++) {
		struct qp *qp = table_at(&c->qps, i);
		const struct holding nobody = { c->last_change, qp->entry.key.a,
						.is.local.qp =
							qp->entry.key.b };

		qp->id = (struct rdma_resource){};
		add(&c->changes, &nobody);
	}
	survey_everything(c);
}

static void take_changes(struct census *c)
{
	struct opasnc_owner change;

	for (int i = 0; c->following && i < CHANGES_A_STEP; i++) {
		if (!ioctl(c->capture->fd, OPASNC_IOC_NEXT_OWNER, &change))
			take_change(c, &change);
		else if (errno == EOVERFLOW)
			changes_were_lost(c);
		else
			break;
	}
}

/* What has not changed since the capture began has been so all along. */
static void got_owner(const struct opasnc_owner *owner, void *data)
{
	struct census *c = data;
	struct holding s = holding_of(c, owner);

	if (c->surveys > 1)
		s.time = capture_time(c->capture);
	add(&c->found, &s);
}

/* One that has changed meanwhile may show its next holder; the change tells. */
static void accept_found(struct census *c)
{
	u32 survey = c->surveys;

	take_changes(c);
	for (u32 i = 0; survey == c->surveys && i < c->found.count; i++) {
		const struct holding *s = &c->found.at[i];
		struct qp *qp = qp_of(c, s->slot, s->is.local.qp);

		if (qp->changed == survey)
			continue;
		qp->taken = s->time;
		add(s->time ? &c->changes : &c->initial, s);
	}
	c->found.count = 0;
}

static void got_id(const struct rdma_resource *id, void *data)
{
	struct census *c = data;
	struct qp *qp;

	if (id->state == RDMA_ID_LISTENING)
		c->listening[id->local.port] = true;
	if (id->state != RDMA_ID_CONNECTED || !id->local.qp)
		return;
	qp = qp_of(c, c->survey.slot, id->local.qp);
	if (qp->id.state)
		return;
	qp->id = *id;
	if (qp->told.time == qp->taken)
		tell_again(c, qp);
}

static void take_answers(struct census *c)
{
	const struct local_process *process;

	while ((process = processes_next_answer(&c->processes))) {
		for (u32 i = 0; process->missed && i < c->qps.count; i++) {
			const struct qp *qp = table_at(&c->qps, i);

			if (qp->told.is.owner.pid == process->entry.key.a)
				tell_again(c, qp);
		}
	}
}

enum work_result { WORK_DONE, WORK_INTERRUPTED, WORK_GIVE_WAY };

/* Do a little, or wait up to @ms for something to do. */
static enum work_result work(struct census *c, s64 ms)
{
	struct pollfd fds[] = {
		{ c->following ? c->capture->fd : -1, POLLIN | POLLPRI },
		{ c->processes.waiting ? c->processes.answers : -1, POLLIN },
	};
	bool surveying = c->survey.step != STEP_DONE;

	if (poll(fds, ARRAY_SIZE(fds), surveying ? 0 : (int)ms) < 0)
		return errno == EINTR ? WORK_INTERRUPTED : WORK_GIVE_WAY;
	if (fds[0].revents)
		take_changes(c);
	take_answers(c);
	if (surveying) {
		survey_step(&c->survey);
		accept_found(c);
	}
	c->following &= !(fds[0].revents & POLLHUP);
	return fds[0].revents & (POLLIN | POLLHUP) ? WORK_GIVE_WAY : WORK_DONE;
}

static s64 ms_until(s64 time)
{
	return (time - clock_ns(CLOCK_MONOTONIC) + NSEC_PER_MS - 1) /
	       NSEC_PER_MS;
}

void census_wait(struct census *c, int ms)
{
	s64 end = clock_ns(CLOCK_MONOTONIC) + ms * NSEC_PER_MS, left = ms;

	while (left > 0 && c->following && work(c, left) == WORK_DONE)
		left = ms_until(end);
}

bool census_is_idle(const struct census *c)
{
	return c->survey.step == STEP_DONE && !c->new_ids &&
	       !c->processes.waiting && census_next_time(c) == UINT64_MAX;
}

/* How much longer it is worth waiting for the thread. */
static s64 patience(const struct census *c, s64 began)
{
	return c->processes.waiting ?
		       ms_until(min(c->processes.asked, began) + PATIENCE_NS) :
		       0;
}

/*
 * The packets in hand need their owners, whatever signal comes. A capture that has
 * ended has no need to give way.
 */
static bool work_on(struct census *c, s64 ms)
{
	return work(c, max(ms, 0LL)) != WORK_GIVE_WAY || !c->following;
}

void census_catch_up(struct census *c, enum census_effort effort)
{
	s64 began;

	take_changes(c);
	if (c->new_ids && c->survey.step == STEP_DONE &&
	    ms_until(c->survey.relist_at) <= 0) {
		c->new_ids = false;
		survey_begin(&c->survey, STEP_IDS, STEP_IDS);
	}
	if (effort == CENSUS_HASTY) {
		work(c, 0);
		return;
	}
	while (c->survey.step != STEP_DONE && effort != CENSUS_PROCESSES &&
	       !(effort == CENSUS_FIRST && c->survey.has_seen_qps))
		if (!work_on(c, 0))
			return;
	began = clock_ns(CLOCK_MONOTONIC);
	while (patience(c, began) > 0 && work_on(c, patience(c, began)))
		;
}

void census_set_lid(struct census *c, u32 slot, u32 lid)
{
	if (c->lids[slot] == lid)
		return;
	c->lids[slot] = lid;
	for (u32 i = 0; i < c->qps.count; i++) {
		const struct qp *qp = table_at(&c->qps, i);

		if (qp->told.slot == slot)
			tell_again(c, qp);
	}
}

u64 census_next_time(const struct census *c)
{
	if (c->initial.next < c->initial.count)
		return 0;
	if (c->changes.next < c->changes.count)
		return c->changes.at[c->changes.next].time;
	return UINT64_MAX;
}

static void add_process(struct census *c, const struct holding *s,
			struct owner *owner)
{
	struct local_process *process =
		table_find(&c->processes.table, s->process);

	job_choose(owner, &s->cgroup,
		   process ? &process->hints : &NO_JOB_HINTS);
	if (process && *process->user)
		memcpy(owner->user, process->user, sizeof(owner->user));
	else
		snprintf(owner->user, sizeof(owner->user), "%u", owner->uid);
	if (process)
		process->missed |= !process->answered;
}

static void add_addresses(const struct census *c,
			  const struct rdma_resource *id, struct ownership *is)
{
	is->local.address = id->local.address;
	is->local.port = id->local.port;
	is->peer.address = id->peer.address;
	is->peer.port = id->peer.port;
	is->accepted = c->listening[id->local.port];
}

bool census_next(struct census *c, u32 *slot, struct ownership *is)
{
	struct holdings *from = census_next_time(c) ? &c->changes : &c->initial;
	const struct holding *s = &from->at[from->next++];
	struct qp *qp = qp_of(c, s->slot, s->is.local.qp);
	bool was_told = qp->is_told;

	qp->is_told = !s->is.ended &&
		      (owner_is_known(&s->is.owner) || s->is.peer.qp ||
		       qp_is_context(s->is.local.qp));
	if (!s->is.ended)
		qp->told = *s;
	s = &qp->told;
	if (s->time == qp->taken && qp->is_told && qp->id.state &&
	    qp->id.pid == s->is.owner.pid)
		add_addresses(c, &qp->id, &qp->told.is);
	*slot = s->slot;
	*is = s->is;
	is->local.lid = c->lids[s->slot];
	is->ended = !qp->is_told;
	if (is->owner.pid)
		add_process(c, s, &is->owner);
	return qp->is_told || was_told;
}

struct census *census_open(const struct capture *capture)
{
	struct census *c = xzalloc(sizeof(*c));
	struct opasnc_owner none;

	c->capture = capture;
	c->qps = (struct table){ sizeof(struct qp), MAX_QPS, table_evict_any };
	c->survey = (struct survey){ capture, got_owner, got_id, c };
	processes_init(&c->processes);
	survey_everything(c);
	c->following = capture->ring;
	if (!c->following ||
	    !ioctl(capture->fd, OPASNC_IOC_NEXT_OWNER, &none) ||
	    errno == EAGAIN)
		return c;
	if (errno == ENOTTY)
		log_msg("the module that is loaded is older than this program; load it again");
	else
		log_errno("cannot follow the owners of QPs");
	census_close(c);
	return NULL;
}

void census_close(struct census *c)
{
	survey_end(&c->survey);
	processes_free(&c->processes);
	table_free(&c->qps);
	free(c->found.at);
	free(c->initial.at);
	free(c->changes.at);
	free(c);
}
