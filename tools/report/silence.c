// SPDX-License-Identifier: GPL-2.0
/*
 * Processes that do not answer. At a silent process's own node, the evidence is
 * its peers' probes and connect requests, which they repeat until they have an
 * answer. At a sender's node it is large data that draws no acknowledgment.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/job_faults.h"

#define MAX_PEERS BIT(16)
#define MAX_WAITS BIT(17)
#define PROBE_TIME ERF_SECOND /* PSM2's are at most 640 ms apart */
#define MANY_PROBES 4
#define QUEUE_FLOOD 1024 /* half of a header queue */

/**
 * struct peer - another node, as one port saw it
 * @entry: by port and LID
 * @lid: the port's own
 * @psm2: it speaks that
 * @parted: a disconnect has come since the latest data
 * @heard: its latest packet
 * @unsigned_time: the time of the latest whose sender is not known
 * @asked: the context that was last sent data
 */
struct peer {
	struct table_entry entry;
	u32 lid;
	bool psm2;
	bool parted;
	struct moment heard;
	u64 unsigned_time;
	u32 asked;
};

/* Data that wants an ACK, by port and receiver. */
struct ask {
	struct table_entry entry;
	struct process *to;
	u32 job;
	struct moment sent;
};

/* Connect requests, by receiver and the LID that they come from. */
struct call {
	struct table_entry entry;
	struct process *to;
	const struct process *from;
	struct moment first;
	u64 last;
	u32 count;
};

struct own_lid {
	u32 lid;
	bool several;
};

struct silence {
	struct jobs *jobs;
	struct table peers;
	struct table asks;
	struct table calls;
	struct per_port own_lids;
};

static struct coverage *coverage_at(const struct silence *s, u32 index)
{
	return s->jobs->findings->coverages->at[index];
}

/* Add what became of a silence that began at @from, if it ended at @back. */
static const char *ending(struct text *t, struct moment from,
			  struct moment back)
{
	if (back.time)
		text_printf(t, "; it came back %s", moment_name(back).text);
	if (back.time && !from.backlog)
		text_printf(t, ", after %.1f s",
			    time_seconds(time_before(back.time, from.time)));
	return text_cstr(t);
}

/* Why the ACK might have come, and not show as from this peer. */
static enum doubt ack_doubt(struct silence *s, const struct coverage *coverage,
			    const struct peer *peer)
{
	if (!coverage->port->user && !peer->heard.time)
		return DOUBT_UNSEEN;
	if (per_port(&s->own_lids, coverage->port, struct own_lid)->several)
		return DOUBT_AMBIGUOUS;
	return DOUBT_NONE;
}

static void note_ask(struct silence *s, const struct ask *ask,
		     const struct peer *peer, struct moment back)
{
	struct coverage *coverage = coverage_at(s, ask->entry.key.a);
	const struct party *who = &ask->to->is;
	struct party node = { who->job ?: ask->job, who->lid };
	struct text end = {};
	struct claim claim;

	if (!back.time && !who->has_rank && peer->heard.time <= ask->sent.time)
		who = &node;
	claim = party_claim(FINDING_SILENT_PEER, who, coverage, ask->sent);
	claim.what += !!back.time;
	claim.inbound = false;
	claim.lids = (struct lids){ peer->lid, who->lid };
	claim.witness = coverage;
	claim.watched =
		(struct period){ claim.time, back.time ?: coverage->last };
	claim.doubt =
		ack_doubt(s, coverage, peer) ?:
			coverage_answer(coverage, &claim.watched, SILENCE);
	ask->to->silent |= !back.time && !claim.doubt;
	jobs_note(
		s->jobs, &claim, "PSM2", NULL,
		"%s%s went silent %s, with PSM2 data from %s unacknowledged%s",
		job_prefix(node.job).text,
		party_name(s->jobs, who, claim.time).text,
		moment_name(ask->sent).text,
		host_of(s->jobs->findings, &claim, peer->lid),
		ending(&end, ask->sent, back));
	text_free(&end);
}

/* Where probes can be seen, they are the better evidence. */
static bool is_open(const struct ask *ask, const struct peer *peer)
{
	return ask->sent.time > peer->unsigned_time && !ask->to->probed;
}

static bool judge_ask(void *owner, void *entry)
{
	const struct ask *ask = entry;
	struct silence *s = owner;
	const struct peer *peer =
		table_find(&s->peers, (struct table_key){ ask->entry.key.a,
							  ask->to->is.lid });

	if (peer && is_open(ask, peer))
		note_ask(s, ask, peer, (struct moment){});
	return true;
}

static struct table_key ask_key(const struct packet_info *pi, u32 lid,
				u32 context)
{
	return (struct table_key){ pi->port->index, pair(lid, context) };
}

static void take_answer(struct silence *s, struct packet_info *pi,
			struct peer *peer, const struct process *from)
{
	struct ask *ask = table_find(&s->asks, ask_key(pi, pi->lids.source,
						       from ? from->is.context :
							      peer->asked));

	if (!ask || !is_open(ask, peer))
		return;
	if (time_before(pi->time, ask->sent.time) >= SILENCE &&
	    !(ask->to->coverage && ask->to->probe_run))
		note_ask(s, ask, peer, moment_of(pi));
	ask->sent.time = 0;
}

static void take_ask(struct silence *s, struct packet_info *pi,
		     struct peer *peer, struct process *to)
{
	struct ask *ask =
		table_get(&s->asks, ask_key(pi, to->is.lid, to->is.context));

	peer->asked = to->is.context;
	if (ask->to == to && is_open(ask, peer))
		return;
	ask->to = to;
	ask->job = pi->job;
	ask->sent = moment_of(pi);
}

static bool has_asks(const struct silence *s, const struct peer *peer)
{
	const struct ask *ask =
		table_find(&s->asks, (struct table_key){ peer->entry.key.a,
							 pair(peer->entry.key.b,
							      peer->asked) });

	return ask && is_open(ask, peer);
}

/* A node that was itself captured has better evidence than its quiet. */
static bool judge_peer(void *owner, void *entry)
{
	const struct peer *peer = entry;
	struct silence *s = owner;
	const struct coverage *coverage = coverage_at(s, peer->entry.key.a);
	const struct party node = { .lid = peer->entry.key.b };
	struct claim claim =
		party_claim(FINDING_SILENT_PEER, &node, coverage, peer->heard);

	if (!peer->heard.time || !peer->psm2 || peer->parted ||
	    has_asks(s, peer) || node_coverage(s->jobs, node.lid) ||
	    (!peer->heard.backlog && coverage->last - claim.time < SILENCE))
		return true;
	claim.lids = (struct lids){ peer->lid, node.lid };
	claim.doubt = DOUBT_IDLE;
	findings_note(s->jobs->findings, &claim,
		      "why PSM2 packets from %s stopped coming to %s %s",
		      host_of(s->jobs->findings, &claim, node.lid),
		      host_of(s->jobs->findings, &claim, peer->lid),
		      moment_name(peer->heard).text);
	return true;
}

static void take_peer(struct silence *s, struct packet_info *pi,
		      struct process *to, const struct process *from)
{
	const struct table_key key = { pi->port->index,
				       pi->inbound ? pi->lids.source :
						     pi->lids.dest };
	struct own_lid *own = per_port(&s->own_lids, pi->port, struct own_lid);
	struct peer *peer = table_get(&s->peers, key);
	const struct user_packet *u = &pi->user;

	/* With an LMC, a peer answers from any of its LIDs. */
	peer->lid = pi->inbound ? pi->lids.dest : pi->lids.source;
	own->several |= own->lid && own->lid != peer->lid;
	own->lid = peer->lid;

	if (u->role != USER_CONNECT)
		peer->psm2 = u->certain && !u->opx;
	peer->parted = u->role == USER_DISCONNECT ||
		       (peer->parted && !user_is_sequenced(u));
	if (!pi->inbound) {
		if (peer->psm2 && packet_field(pi, FIELD_BTH_ACKREQ))
			take_ask(s, pi, peer, to);
		return;
	}
	if (peer->asked)
		take_answer(s, pi, peer, from);
	peer->heard = moment_of(pi);
	if (!from)
		peer->unsigned_time = pi->time;
}

/* OPX probes thousands of times a second, so only time or a flood counts. */
static bool is_long(const struct job_channel *channel, u64 now)
{
	const struct probes *probes = &channel->probes;
	u64 span = time_before(probes->last, probes->first.time);

	if (probes->count < MANY_PROBES)
		return false;
	if (!channel->to->opx)
		return span >= PROBE_TIME || probes->first.backlog;
	if (!probes->flooded)
		return span >= SILENCE;
	return probes->first.backlog ||
	       time_before(now, probes->first.time) >= SILENCE;
}

static void note_probes(struct silence *s, struct job_channel *channel,
			struct moment back)
{
	const struct probes *probes = &channel->probes;
	const struct party sender = channel_sender(channel);
	struct process *to = channel->to;
	struct claim claim = party_claim(FINDING_SILENT_PEER, &to->is,
					 to->coverage, probes->first);
	struct text end = {};

	to->probed = true;
	to->silent |= !back.time;
	to->prober = to->prober ?: channel->lid;
	claim.lids = (struct lids){ to->prober, to->is.lid };
	claim.what += !!back.time;
	ending(&end, probes->first, back);
	if (to->opx)
		text_str(
			&end,
			". OPX answers only inside MPI calls, so it was stopped or computing");
	jobs_note(
		s->jobs, &claim, library_name(to->opx), NULL,
		"%s%s stopped acknowledging %s data %s, though %s asked %u times%s",
		job_prefix(to->is.job).text,
		party_name(s->jobs, &to->is, claim.time).text,
		library_name(to->opx), moment_name(probes->first).text,
		party_name(s->jobs, &sender, claim.time).text, probes->count,
		text_cstr(&end));
	text_free(&end);
}

static void end_probes(struct silence *s, struct job_channel *channel,
		       struct moment back)
{
	if (is_long(channel, back.time ?: channel->to->coverage->last))
		note_probes(s, channel, back);
	channel->probes = (struct probes){};
}

/*
 * More data may follow a probe though nothing has been acknowledged. OPX probes
 * only inside MPI calls, so during a gap the sender was not waiting either.
 */
static void take_probe(struct silence *s, struct packet_info *pi,
		       struct job_channel *channel)
{
	struct probes *probes = &channel->probes;
	bool gap = time_before(pi->time, probes->last) > PROBE_TIME;
	bool brief = !is_long(channel, probes->last);

	if (probes->after.time && (pi->backlog || brief || gap))
		end_probes(s, channel, probes->after);
	else if (channel->to->opx && gap && brief && !probes->flooded)
		*probes = (struct probes){};
	if (!probes->count++)
		probes->first = moment_of(pi);
	probes->last = pi->time;
	probes->after.time = 0;
	probes->flooded |= channel->to->probe_run >= QUEUE_FLOOD;
}

static void take_inbound(struct silence *s, struct packet_info *pi,
			 struct job_channel *channel)
{
	enum user_role role = pi->user.role;
	struct probes *probes = &channel->probes;

	if (role == USER_PROBE)
		take_probe(s, pi, channel);
	else if (probes->count && !probes->after.time)
		probes->after = moment_of(pi);
	/* These answer something that the receiver has sent. */
	if (probes->count &&
	    (role == USER_ACK || role == USER_NAK || role == USER_GRANT))
		end_probes(s, channel, probes->after);
}

static struct table_key call_key(const struct silence *s,
				 const struct process *to, u32 lid)
{
	return (struct table_key){ table_index(&s->jobs->processes, to), lid };
}

static void end_call(struct silence *s, const struct process *to, u32 lid)
{
	struct call *call =
		to->open_calls ? table_find(&s->calls, call_key(s, to, lid)) :
				 NULL;

	if (call && call->count) {
		call->count = 0;
		call->to->open_calls--;
	}
}

static void take_call(struct silence *s, struct packet_info *pi,
		      struct process *to, const struct process *from)
{
	struct call *call =
		table_get(&s->calls, call_key(s, to, pi->lids.source));

	if (!call->count++) {
		to->open_calls++;
		call->to = to;
		call->from = from;
		call->first = moment_of(pi);
	}
	call->last = pi->time;
}

static bool judge_call(void *owner, void *entry)
{
	const struct call *call = entry;
	struct party caller = { .lid = call->entry.key.b };
	struct silence *s = owner;
	struct claim claim;

	if (call->count < MANY_PROBES ||
	    (call->last - call->first.time < SILENCE && !call->first.backlog))
		return true;
	claim = party_claim(FINDING_UNANSWERED, &call->to->is,
			    call->to->coverage, call->first);
	claim.lids = (struct lids){ caller.lid, call->to->is.lid };
	claim.witness = call->to->coverage;
	claim.watched = (struct period){ claim.time, call->last };
	/* The repeats prove the wait, but a filter may have hidden its end. */
	if (coverage_is_filtered(call->to->coverage))
		claim.doubt = DOUBT_FILTER;
	jobs_note(
		s->jobs, &claim, "PSM2", "connect",
		"%s%s has not answered a PSM2 connect from %s, which asked %u times in %.1f s",
		job_prefix(call->to->is.job).text,
		party_name(s->jobs, &call->to->is, claim.time).text,
		party_name(s->jobs, call->from ? &call->from->is : &caller,
			   claim.time)
			.text,
		call->count, time_seconds(call->last - claim.time));
	return true;
}

void silence_packet(struct silence *s, struct packet_info *pi,
		    struct process *to, struct job_channel *channel,
		    const struct process *from)
{
	enum user_role role = pi->user.role;

	take_peer(s, pi, to, from);
	if (!pi->inbound)
		return;
	to->probe_run = role == USER_PROBE ? to->probe_run + 1 : 0;
	if (channel)
		take_inbound(s, pi, channel);
	if (role == USER_CONNECT)
		take_call(s, pi, to, from);
	else
		end_call(s, to, pi->lids.source);
	if (role == USER_CONNECTED && from)
		end_call(s, from, pi->lids.dest);
}

struct silence *silence_create(struct jobs *jobs)
{
	struct silence *s = xzalloc(sizeof(*s));

	*s = (struct silence){
		.jobs = jobs,
		.peers = { sizeof(struct peer), MAX_PEERS, judge_peer, s },
		.asks = { sizeof(struct ask), MAX_WAITS, judge_ask, s },
		.calls = { sizeof(struct call), MAX_WAITS, judge_call, s },
	};
	return s;
}

/* The receiver may have sent since its last probe, or be known to have parted. */
static struct moment came_back(const struct job_channel *channel)
{
	const struct probes *probes = &channel->probes;
	const struct process *to = channel->to;

	if (probes->after.time)
		return probes->after;
	/* Probes cease only once they are answered, or cannot get in. */
	if (to->spoke.time > probes->last && !to->spoke.backlog &&
	    !probes->flooded)
		return (struct moment){ min(to->spoke.time,
					    probes->last + PROBE_TIME) };
	return (struct moment){};
}

static u64 closed_at(const struct jobs *jobs, const struct process *process)
{
	const struct party *is = &process->is;

	if (!process->owned || process->parted)
		return UINT64_MAX;
	return context_closed(&jobs->findings->knowledge->owners, is->lid,
			      is->context, is->pid);
}

/*
 * Packets to a closed context are dropped unseen, but its node says that it closed.
 * A job's ranks close theirs together, even those that then run on.
 */
static void judge_ended(struct silence *s, const struct job_channel *channel)
{
	struct process *gone = channel->from;
	const struct process *to = channel->to;
	struct moment end = {};
	struct claim claim;

	if (!gone || gone->gone || !to->coverage || !channel->messages)
		return;
	end.time = closed_at(s->jobs, gone);
	if (!end.time || closed_at(s->jobs, to) ||
	    coverage_doubt(to->coverage,
			   (struct period){ end.time,
					    time_after(end.time, SILENCE) }))
		return;
	gone->gone = true;
	end.frame_ref = channel->heard.frame_ref;
	claim = party_claim(FINDING_SILENT_PEER, &gone->is, to->coverage, end);
	claim.lids = (struct lids){ to->is.lid, gone->is.lid };
	jobs_note(s->jobs, &claim, library_name(to->opx), NULL,
		  "%s%s had ended %s, while %s still runs",
		  job_prefix(gone->is.job).text,
		  party_name(s->jobs, &gone->is, claim.time).text,
		  moment_name(end).text,
		  party_name(s->jobs, &to->is, claim.time).text);
}

static void judge_all(struct table *table)
{
	for (u32 i = 0; i < table->count; i++)
		table->evict(table->owner, table_at(table, i));
}

/* Probes that still go on are told of, and kept. */
static void look_at_probes(struct silence *s, struct job_channel *channel)
{
	if (!came_back(channel).time &&
	    is_long(channel, channel->to->coverage->last))
		note_probes(s, channel, (struct moment){});
}

/* While a job runs, a rank that has ended may only be the first to do so. */
void silence_judge(struct silence *s)
{
	const struct table *channels = &s->jobs->channels;
	bool early = s->jobs->findings->early;

	for (u32 i = 0; i < channels->count; i++) {
		struct job_channel *channel = table_at(channels, i);

		if (channel->probes.count && early)
			look_at_probes(s, channel);
		else if (channel->probes.count)
			end_probes(s, channel, came_back(channel));
		if (!early)
			judge_ended(s, channel);
	}
	judge_all(&s->asks);
	judge_all(&s->calls);
	judge_all(&s->peers);
}

void silence_free(struct silence *s)
{
	table_free(&s->peers);
	table_free(&s->asks);
	table_free(&s->calls);
	free(s->own_lids.slots);
	free(s);
}
