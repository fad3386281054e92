// SPDX-License-Identifier: GPL-2.0
/*
 * Who keeps the others waiting. In the collectives that no rank can leave before
 * all have entered, a node sends as many messages as it gets. While one stands
 * still, the node that the others wait for has got the most and sent the least.
 * After even computing, no node owes anything.
 *
 * The order of the messages that end a wait is no evidence. Each is stamped when
 * its receiver's queue is polled, by that node's clock, so an answer often seems to
 * come before its cause.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/job_faults.h"

#define MAX_MEETINGS BIT(12)
#define MAX_MEMBERS BIT(16)
#define MAX_TALLIES BIT(19)
#define QUIET (ERF_SECOND / 10)
#define LONG_WAIT (ERF_SECOND / 2)
#define OFTEN 3U
#define KEPT_FRAMES 16U

/**
 * struct meeting - one collective of one communicator
 * @entry: by job, communicator and tag
 * @envelope: the last two of those
 * @job: the first
 * @members: a list
 * @nr_members: its length
 * @news: how many messages have come since their debts were last compared
 * @uncaptured: how many members have not been seen to get anything
 * @last: the time of its latest message
 * @counted_from: the moment at which all debts were taken to be 0
 * @before: the time of its last message before that, or 0
 * @rests: how many quiets since then had no debts
 * @longest_rest: the longest of them
 * @awaited: who owed the most in the latest quiet, and has not sent since
 * @owed: how much
 * @wait: that quiet's length
 * @waited: for all its members together
 */
struct meeting {
	struct table_entry entry;
	struct envelope envelope;
	u32 job;
	struct member *members;
	u32 nr_members;
	u32 news;
	u32 uncaptured;
	u64 last;
	u64 counted_from;
	u64 before;
	u32 rests;
	u64 longest_rest;
	struct member *awaited;
	s64 owed;
	u64 wait;
	u64 waited;
};

/**
 * struct member - a node's part in a meeting
 * @entry: by meeting and LID
 * @next: in the meeting's list
 * @debt: messages got, less those sent
 * @sources: the most senders that one of its processes has
 * @calls: the most messages that one sender has sent to one of its processes
 * @forgiven: how many of those came before a running report last told of it
 * @unpaid: what it has yet to send, of what it owed when it was last late
 * @mirrored: its lateness could also be read as the others'
 * @late: how often it was late
 * @lateness: and by how much in all
 * @waiter: a process that it was late to send to
 * @frames: the first messages that it sent late
 * @waits: and by how many milliseconds
 */
struct member {
	struct table_entry entry;
	struct member *next;
	s64 debt;
	u32 sources;
	u32 calls;
	u32 forgiven;
	s64 unpaid;
	bool mirrored;
	u32 late;
	u64 lateness;
	const struct process *waiter;
	struct moment frames[KEPT_FRAMES];
	u32 waits[KEPT_FRAMES];
};

/* By member, and then by a channel for its messages or a process for its senders. */
struct member_tally {
	struct table_entry entry;
	u32 count;
};

struct stragglers {
	struct jobs *jobs;
	struct table meetings;
	struct table members;
	struct table tallies;
	u64 disturbed;
};

struct stragglers *stragglers_create(struct jobs *jobs)
{
	struct stragglers *s = xzalloc(sizeof(*s));

	*s = (struct stragglers){
		.jobs = jobs,
		.meetings = { sizeof(struct meeting), MAX_MEETINGS },
		.members = { sizeof(struct member), MAX_MEMBERS },
		.tallies = { sizeof(struct member_tally), MAX_TALLIES },
	};
	return s;
}

void stragglers_disturb(struct stragglers *s, u64 time)
{
	s->disturbed = max(s->disturbed, time);
}

static struct member *member_of(struct stragglers *s, struct meeting *meeting,
				u32 lid)
{
	u32 before = s->members.count;
	struct member *member = table_get(
		&s->members,
		(struct table_key){ table_index(&s->meetings, meeting), lid });

	if (s->members.count != before) {
		member->next = meeting->members;
		meeting->members = member;
		meeting->nr_members++;
		meeting->uncaptured++;
	}
	return member;
}

/* Returns the new count, or 0 if there is no room. */
static u32 tally(struct stragglers *s, const struct member *member,
		 const void *what)
{
	struct member_tally *tally =
		table_get(&s->tallies, (struct table_key){ (uintptr_t)member,
							   (uintptr_t)what });

	return tally ? ++tally->count : 0;
}

static void forget_lateness(struct meeting *meeting, struct member *member)
{
	meeting->waited -= member->lateness;
	member->late = 0;
	member->lateness = 0;
	member->mirrored = false;
}

static void take_arrival(struct stragglers *s, struct meeting *meeting,
			 struct member *member,
			 const struct job_channel *channel)
{
	u32 nth = tally(s, member, channel), sources;

	member->debt++;
	member->calls = max(member->calls, nth);
	if (nth > 1)
		return;
	sources = tally(s, member, channel->to);
	sources = nth && sources ? sources : UINT32_MAX;
	if (sources <= member->sources)
		return;
	meeting->uncaptured -= !member->sources;
	member->sources = sources;
	/* It may have been waiting for this sender, when it seemed late. */
	forget_lateness(meeting, member);
}

/**
 * struct debts - a meeting's, in a quiet
 * @top: the member that owes the most
 * @most: how much
 * @second: what the next one owes
 * @least: what the last one does
 */
struct debts {
	struct member *top;
	s64 most;
	s64 second;
	s64 least;
};

/* With a @sign of -1, as if each member had sent what it got. */
static struct debts debts_of(const struct meeting *meeting, int sign)
{
	struct debts debts = { .most = INT64_MIN, .second = INT64_MIN };

	for (struct member *m = meeting->members; m; m = m->next) {
		s64 debt = sign * m->debt;

		debts.least = min(debts.least, debt);
		debts.second = max(debts.second, min(debt, debts.most));
		if (debt > debts.most) {
			debts.most = debt;
			debts.top = m;
		}
	}
	return debts;
}

/*
 * A node that is itself waiting, as the root of a tree may be, lacks a message from
 * one of its senders. The partner of an early node owes just what that one is owed.
 */
static bool top_is_awaited(const struct meeting *meeting,
			   const struct debts *debts)
{
	return debts->most > max(debts->second, 0) &&
	       debts->most >= debts->top->sources &&
	       (meeting->nr_members == 2 || debts->most > -debts->least);
}

static void begin_count(struct meeting *meeting, u64 now)
{
	meeting->counted_from = now;
	meeting->before = meeting->last;
	meeting->rests = 0;
	meeting->longest_rest = 0;
	meeting->awaited = NULL;
	for (struct member *m = meeting->members; m; m = m->next)
		m->debt = 0;
}

/*
 * If the count began in a wait, the waits show no debts, and the computing between
 * them shows their mirror image. That is told from a true wait by its shape, unless
 * all the other nodes are alike.
 */
static void take_quiet(const struct stragglers *s, struct meeting *meeting,
		       u64 now, u64 quiet)
{
	struct debts debts, mirror;

	meeting->wait = quiet;
	/* A few messages among many nodes are part of the same wait. */
	if (meeting->news < meeting->nr_members / 64)
		return;
	debts = debts_of(meeting, 1);
	mirror = debts_of(meeting, -1);
	meeting->news = 0;
	meeting->awaited = NULL;
	if (top_is_awaited(meeting, &debts)) {
		meeting->awaited = debts.top;
		meeting->owed = debts.most;
		debts.top->mirrored |= debts.second < 0;
	} else if (!debts.least) {
		meeting->rests++;
		meeting->longest_rest = max(meeting->longest_rest, quiet);
	} else if (s->disturbed && top_is_awaited(meeting, &mirror) &&
		   mirror.second >= 0) {
		begin_count(meeting, now);
	}
}

/* The ranks of a late node may come one by one; that is still one collective. */
static void came_late(struct meeting *meeting, const struct packet_info *pi,
		      const struct process *waiter)
{
	struct member *member = meeting->awaited;
	u32 nth = member->late;

	meeting->awaited = NULL;
	meeting->waited += meeting->wait;
	member->lateness += meeting->wait;
	if (member->unpaid > 0)
		return;
	member->unpaid = meeting->owed;
	member->late++;
	member->waiter = waiter;
	if (nth >= KEPT_FRAMES)
		return;
	member->frames[nth] = moment_of(pi);
	member->waits[nth] = erf_time_to_ns(meeting->wait) / 1000000;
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
	if (quiet >= QUIET && meeting->counted_from <= s->disturbed)
		begin_count(meeting, pi->time);
	else if (quiet >= QUIET)
		take_quiet(s, meeting, pi->time, quiet);
	meeting->last = max(meeting->last, pi->time);
	if (meeting->counted_from <= s->disturbed)
		return;
	sender = member_of(s, meeting, channel->lid);
	receiver = member_of(s, meeting, pi->lids.dest);
	if (!sender || !receiver) {
		meeting->uncaptured = MAX_MEMBERS + 1;
		return;
	}
	if (sender == meeting->awaited)
		came_late(meeting, pi, channel->to);
	meeting->news++;
	sender->debt--;
	sender->unpaid--;
	take_arrival(s, meeting, receiver, channel);
}

/* The median, since one long stop should not speak for all. */
static u64 usual_wait(const struct member *member)
{
	u32 count = min(member->late, KEPT_FRAMES), waits[KEPT_FRAMES];

	memcpy(waits, member->waits, sizeof(waits));
	qsort(waits, count, sizeof(*waits), rising);
	return waits[count / 2] * (ERF_SECOND / 1000);
}

/* What is sent to a node that was not captured is unseen, and so seems owed. */
static bool is_straggler(const struct meeting *meeting,
			 const struct member *member)
{
	return !meeting->uncaptured && member->late >= OFTEN &&
	       member->lateness > meeting->waited / 3 * 2 &&
	       (usual_wait(member) >= LONG_WAIT ||
		member->late >= (member->calls - member->forgiven) / 2);
}

/* The rests could be the true waits, and the count have begun in one of them. */
static bool rests_may_be_waits(const struct stragglers *s,
			       const struct meeting *meeting, u32 count)
{
	u64 lead_in = time_before(meeting->counted_from,
				  max(meeting->before, s->disturbed));

	return meeting->rests >= count &&
	       lead_in <= meeting->longest_rest / 2 * 3;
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

	text_culprit(&who, jobs, &party, member->frames->time);
	text_envelope(&what, &meeting->envelope);
	for (u32 i = 0; i < member->late; i++) {
		struct moment moment = member->frames[min(i, KEPT_FRAMES - 1)];

		moment.frame_ref = i < KEPT_FRAMES ? moment.frame_ref : 0;
		claim = party_claim(FINDING_STRAGGLER, &party,
				    member->waiter->coverage, moment);
		claim.what = table_index(&jobs->stragglers->meetings, meeting);
		claim.lids = (struct lids){ party.lid, member->waiter->is.lid };
		if (clocks_explain(jobs, member, wait))
			claim.doubt = DOUBT_SKEW;
		else if (member->mirrored &&
			 rests_may_be_waits(jobs->stragglers, meeting,
					    member->late / 2))
			claim.doubt = DOUBT_MIDWAY;
		jobs_note(jobs, &claim, "MPI", name,
			  "%s%s came last to %s %u times, typically by %.1f s",
			  job_prefix(party.job).text, text_cstr(&who),
			  text_cstr(&what), member->late, time_seconds(wait));
	}
	text_free(&who);
	text_free(&what);
}

/* A running report begins the count again, once it has told of a meeting. */
static void forgive(struct meeting *meeting)
{
	meeting->rests = 0;
	for (struct member *m = meeting->members; m; m = m->next) {
		m->forgiven = m->calls;
		forget_lateness(meeting, m);
	}
}

/* A node that is always late, while the others never pause, leaves only rests. */
static void note_hidden(struct stragglers *s, const struct meeting *meeting)
{
	struct claim claim = { .kind = FINDING_STRAGGLER,
			       .doubt = DOUBT_MIDWAY,
			       .time = meeting->counted_from };

	if (meeting->longest_rest >= LONG_WAIT && !meeting->waited &&
	    rests_may_be_waits(s, meeting, OFTEN))
		findings_add(s->jobs->findings, &claim);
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
			forgive(meeting);
		room--;
	}
	for (u32 i = 0; i < s->meetings.count; i++)
		note_hidden(s, table_at(&s->meetings, i));
}

bool stragglers_are_crowded(const struct stragglers *s)
{
	return s->meetings.count == MAX_MEETINGS ||
	       s->members.count >= MAX_MEMBERS / 8 ||
	       s->tallies.count >= MAX_TALLIES / 8;
}

void stragglers_free(struct stragglers *s)
{
	table_free(&s->meetings);
	table_free(&s->members);
	table_free(&s->tallies);
	free(s);
}
