// SPDX-License-Identifier: GPL-2.0
/*
 * Who keeps the others waiting. In the collectives that no rank can leave before
 * all have entered, a node sends as many messages as it gets. When one falls quiet
 * and the node that breaks the quiet has got more than it has sent, the others had
 * begun and were waiting for it. After even computing, no node owes anything.
 *
 * A node that is sent messages and sends to one that was not captured seems to owe
 * for ever, so lateness counts only once the debt has been paid.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/job_faults.h"

#define MAX_MEETINGS BIT(12)
#define MAX_MEMBERS BIT(16)
#define QUIET (ERF_SECOND / 10)
#define LONG_WAIT (ERF_SECOND / 2)
#define OFTEN 3U
#define KEPT_FRAMES 16U

/**
 * struct meeting - one collective of one communicator
 * @entry: by job, communicator and tag
 * @envelope: the last two of those
 * @job: the first
 * @last: the time of its latest message
 * @counted_from: the quiet moment at which all debts were taken to be 0
 * @waited: for all its members together
 */
struct meeting {
	struct table_entry entry;
	struct envelope envelope;
	u32 job;
	u64 last;
	u64 counted_from;
	u64 waited;
};

struct lateness {
	u32 count;
	u64 time;
};

/**
 * struct member - a node's part in a meeting
 * @entry: by meeting and LID
 * @counted_from: the meeting's, when @debt was last right
 * @debt: messages got, less those sent
 * @called: it has got one since it was last late
 * @rounds: how often it has paid its debt
 * @unpaid: its lateness since then
 * @late: and before
 * @waiter: a process that it was late to send to
 * @frames: the first messages that it sent late
 * @waits: and by how many milliseconds
 */
struct member {
	struct table_entry entry;
	u64 counted_from;
	s64 debt;
	bool called;
	u32 rounds;
	struct lateness unpaid;
	struct lateness late;
	const struct process *waiter;
	struct moment frames[KEPT_FRAMES];
	u32 waits[KEPT_FRAMES];
};

struct stragglers {
	struct jobs *jobs;
	struct table meetings;
	struct table members;
	u64 disturbed;
};

struct stragglers *stragglers_create(struct jobs *jobs)
{
	struct stragglers *s = xzalloc(sizeof(*s));

	*s = (struct stragglers){
		.jobs = jobs,
		.meetings = { sizeof(struct meeting), MAX_MEETINGS },
		.members = { sizeof(struct member), MAX_MEMBERS },
	};
	return s;
}

void stragglers_disturb(struct stragglers *s, u64 time)
{
	s->disturbed = max(s->disturbed, time);
}

static struct member *member_of(struct stragglers *s,
				const struct meeting *meeting, u32 lid)
{
	struct member *member = table_get(
		&s->members,
		(struct table_key){ table_index(&s->meetings, meeting), lid });

	if (member && member->counted_from != meeting->counted_from) {
		member->counted_from = meeting->counted_from;
		member->debt = 0;
		member->unpaid = (struct lateness){};
	}
	return member;
}

/* The ranks of a late node may come one by one; that is still one collective. */
static void came_late(struct member *member, const struct packet_info *pi,
		      const struct process *waiter, u64 wait)
{
	u32 nth = member->late.count + member->unpaid.count;

	member->unpaid.time += wait;
	if (!member->called)
		return;
	member->called = false;
	member->unpaid.count++;
	member->waiter = waiter;
	if (nth >= KEPT_FRAMES)
		return;
	member->frames[nth] = moment_of(pi);
	member->waits[nth] = erf_time_to_ns(wait) / 1000000;
}

static void settle(struct meeting *meeting, struct member *member)
{
	member->rounds++;
	member->late.count += member->unpaid.count;
	member->late.time += member->unpaid.time;
	meeting->waited += member->unpaid.time;
	member->unpaid = (struct lateness){};
}

void stragglers_message(struct stragglers *s, struct packet_info *pi,
			const struct job_channel *channel)
{
	const struct envelope *envelope = &pi->user.envelope;
	const struct table_key key = { channel->to->is.job,
				       pair(envelope->comm, envelope->tag) };
	struct meeting *meeting = table_get(&s->meetings, key);
	struct member *sender, *receiver;
	u64 quiet;

	if (!meeting)
		return;
	quiet = time_before(pi->time, max(meeting->last, s->disturbed));
	meeting->envelope = *envelope;
	meeting->job = key.a;
	meeting->last = max(meeting->last, pi->time);
	if (meeting->counted_from <= s->disturbed) {
		if (quiet < QUIET)
			return;
		meeting->counted_from = pi->time;
	}
	sender = member_of(s, meeting, channel->lid);
	receiver = member_of(s, meeting, pi->lids.dest);
	if (!sender || !receiver)
		return;
	if (quiet >= QUIET && sender->debt > 0)
		came_late(sender, pi, channel->to, quiet);
	if (!--sender->debt)
		settle(meeting, sender);
	receiver->debt++;
	receiver->called = true;
}

/* The median, since one long stop should not speak for all. */
static u64 usual_wait(const struct member *member)
{
	u32 count = min(member->late.count, KEPT_FRAMES), waits[KEPT_FRAMES];

	memcpy(waits, member->waits, sizeof(waits));
	qsort(waits, count, sizeof(*waits), rising);
	return waits[count / 2] * (ERF_SECOND / 1000);
}

static bool is_straggler(const struct meeting *meeting,
			 const struct member *member)
{
	const struct lateness *late = &member->late;

	return late->count >= OFTEN && late->time > meeting->waited / 3 * 2 &&
	       (usual_wait(member) >= LONG_WAIT ||
		late->count >= member->rounds / 2);
}

/* The ranks of @job that are known to be at @lid, or with 0 anywhere. */
static u32 *ranks_at(const struct jobs *jobs, u32 job, u32 lid, u32 *count)
{
	u32 *ranks = xreallocarray(NULL, 2 * jobs->channels.count, sizeof(u32));

	*count = 0;
	for (u32 i = 0; i < jobs->channels.count; i++) {
		const struct job_channel *channel =
			table_at(&jobs->channels, i);
		const struct party ends[] = { channel_sender(channel),
					      channel->to->is };

		for (size_t end = 0; end < ARRAY_SIZE(ends); end++)
			if (ends[end].has_rank && ends[end].job == job &&
			    (!lid || ends[end].lid == lid))
				ranks[(*count)++] = ends[end].rank;
	}
	*count = ranks_sort(ranks, *count);
	return ranks;
}

/* Any other rank on the node could have held this one up, unseen. */
static bool is_alone(const struct jobs *jobs, struct party *party)
{
	u32 count, contexts = 0, *ranks = ranks_at(jobs, party->job, 0, &count);
	bool none_missing = ranks[count - 1] == count - 1;

	free(ranks);
	for (u32 i = 0; i < SUBCONTEXTS << 8; i++) {
		const struct process *process =
			process_at(jobs, party->lid, context_qp(i, i >> 8));
		const struct owner *owner =
			context_owner(&jobs->findings->knowledge->owners,
				      party->lid, i, i >> 8);

		if (process && process->is.job == party->job)
			party->pid = process->is.pid;
		else if (!owner || owner->job != party->job)
			continue;
		contexts++;
	}
	return none_missing && contexts == 1;
}

/* Add the node and its ranks, or the one rank; and say which in @party. */
static void name_culprit(struct text *t, const struct jobs *jobs,
			 struct party *party, u64 time)
{
	u32 count, *ranks = ranks_at(jobs, party->job, party->lid, &count);

	party->has_rank = count == 1 && is_alone(jobs, party);
	party->rank = party->has_rank ? ranks[0] : 0;
	party->pid = party->has_rank ? party->pid : 0;
	text_str(t, party_name(jobs, party, time).text);
	if (count && !party->has_rank) {
		text_str(t, ", with ");
		text_ranks(t, ranks, count);
		text_char(t, ',');
	}
	free(ranks);
}

/* What a node sends is timed by the clock of the node that gets it. */
static bool clocks_explain(const struct jobs *jobs, const struct member *member,
			   u64 wait)
{
	const struct coverage *own = node_coverage(jobs, member->entry.key.b);
	s64 lead;

	return own &&
	       jobs_clock_lead(jobs, member->waiter->coverage, own, &lead) &&
	       lead > (s64)(wait / 2);
}

static void note(struct jobs *jobs, const struct meeting *meeting,
		 const struct member *member)
{
	struct party party = { meeting->job, member->entry.key.b };
	const char *name = collective_name(meeting->envelope.tag);
	u64 wait = usual_wait(member);
	struct text who = {}, what = {};
	struct claim claim;

	name_culprit(&who, jobs, &party, member->frames->time);
	text_envelope(&what, &meeting->envelope);
	for (u32 i = 0; i < member->late.count; i++) {
		struct moment moment = member->frames[min(i, KEPT_FRAMES - 1)];

		moment.frame_ref = i < KEPT_FRAMES ? moment.frame_ref : 0;
		claim = party_claim(FINDING_STRAGGLER, &party,
				    member->waiter->coverage, moment);
		claim.what = table_index(&jobs->stragglers->meetings, meeting);
		claim.lids = (struct lids){ party.lid, member->waiter->is.lid };
		if (clocks_explain(jobs, member, wait))
			claim.doubt = DOUBT_SKEW;
		jobs_note(jobs, &claim, "MPI", name,
			  "%s%s came last to %s %u times, typically by %.1f s",
			  job_prefix(party.job).text, text_cstr(&who),
			  text_cstr(&what), member->late.count,
			  time_seconds(wait));
	}
	text_free(&who);
	text_free(&what);
}

/* A running report begins the count again, once it has told of a meeting. */
static void forgive(struct stragglers *s, struct meeting *meeting)
{
	meeting->waited = 0;
	for (u32 i = 0; i < s->members.count; i++) {
		struct member *member = table_at(&s->members, i);

		if (member->entry.key.a != table_index(&s->meetings, meeting))
			continue;
		member->rounds = 0;
		member->late = (struct lateness){};
		member->unpaid = (struct lateness){};
	}
}

void stragglers_judge(struct stragglers *s)
{
	/* Each takes a walk through every channel. */
	u32 room = 64;

	for (u32 i = 0; i < s->members.count && room; i++) {
		const struct member *member = table_at(&s->members, i);
		struct meeting *meeting =
			table_at(&s->meetings, member->entry.key.a);

		if (!is_straggler(meeting, member))
			continue;
		note(s->jobs, meeting, member);
		if (s->jobs->findings->running)
			forgive(s, meeting);
		room--;
	}
}

bool stragglers_are_crowded(const struct stragglers *s)
{
	return s->meetings.count == MAX_MEETINGS ||
	       s->members.count >= MAX_MEMBERS / 8;
}

void stragglers_free(struct stragglers *s)
{
	table_free(&s->meetings);
	table_free(&s->members);
	free(s);
}
