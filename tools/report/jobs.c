// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/job_faults.h"

#define MAX_PROCESSES BIT(17)
#define MAX_CHANNELS BIT(18)
#define MAX_NODES BIT(16)
#define SMALL_SHIFT 3 /* from those limits to a running report's */
#define RESTART_TIME (60 * ERF_SECOND)

/* Counters are read once a second. */
#define COUNTER_LAG (2 * ERF_SECOND)

struct rank_link {
	struct table_entry entry;
	struct process *process;
};

struct captured_lid {
	struct table_entry entry;
	struct coverage *coverage;
};

int meeting_number(s32 tag)
{
	static const s32 tags[NR_MEETINGS] = { MPI_ALLREDUCE, MPI_BARRIER,
					       MPI_ALLGATHER, MPI_ALLTOALL };

	for (int i = 0; i < NR_MEETINGS; i++)
		if (tag == -tags[i])
			return i;
	return -1;
}

void jobs_init(struct jobs *jobs, struct findings *findings)
{
	*jobs = (struct jobs){
		.findings = findings,
		.processes = { sizeof(struct process), MAX_PROCESSES },
		.channels = { sizeof(struct job_channel), MAX_CHANNELS },
		.ranks = { sizeof(struct rank_link), MAX_PROCESSES },
		.nodes = { sizeof(struct captured_lid), MAX_NODES },
	};
	jobs->silence = silence_create(jobs);
	jobs->offers = offers_create(jobs);
	jobs->stragglers = stragglers_create(jobs);
}

void jobs_free(struct jobs *jobs)
{
	table_free(&jobs->processes);
	table_free(&jobs->channels);
	table_free(&jobs->ranks);
	table_free(&jobs->nodes);
	silence_free(jobs->silence);
	offers_free(jobs->offers);
	stragglers_free(jobs->stragglers);
}

void jobs_keep_small(struct jobs *jobs)
{
	jobs->processes.limit >>= SMALL_SHIFT;
	jobs->channels.limit >>= SMALL_SHIFT;
	jobs->ranks.limit >>= SMALL_SHIFT;
}

/* The entries point to each other, so they can only all go at once. */
void jobs_forget(struct jobs *jobs, u64 now)
{
	if (now < time_after(jobs->began, RESTART_TIME) ||
	    (jobs->processes.count < jobs->processes.limit &&
	     jobs->channels.count < jobs->channels.limit &&
	     !stragglers_are_crowded(jobs->stragglers)))
		return;
	jobs_free(jobs);
	jobs_init(jobs, jobs->findings);
	jobs_keep_small(jobs);
	jobs->began = now;
	stragglers_disturb(jobs->stragglers, now);
}

struct process *process_at(const struct jobs *jobs, u32 lid, u32 context)
{
	const struct process *first = table_find(
		&jobs->processes, (struct table_key){ pair(lid, context) });

	return first ? first->latest : NULL;
}

struct coverage *node_coverage(const struct jobs *jobs, u32 lid)
{
	const struct captured_lid *node =
		table_find(&jobs->nodes, (struct table_key){ lid });

	return node ? node->coverage : NULL;
}

bool jobs_clock_lead(const struct jobs *jobs, const struct coverage *a,
		     const struct coverage *b, s64 *lead)
{
	const struct clock *x, *y;

	*lead = 0;
	if (!jobs->clocks)
		return port_node(a->port) == port_node(b->port);
	x = &jobs->clocks[a->port->index];
	y = &jobs->clocks[b->port->index];
	*lead = (s64)((u64)x->offset - (u64)y->offset);
	return x->reference == y->reference;
}

struct party channel_sender(const struct job_channel *channel)
{
	struct party party = { channel->to->is.job, channel->lid };

	if (channel->from)
		party = channel->from->is;
	party.job = party.job ?: channel->to->is.job;
	if (channel->has_rank) {
		party.rank = channel->rank;
		party.has_rank = true;
	}
	return party;
}

static struct table_key rank_key(u32 job, u32 lid, u32 rank)
{
	return (struct table_key){ job, pair(lid, rank) };
}

static void set_rank(struct jobs *jobs, struct process *process, u32 rank)
{
	struct party *is = &process->is;
	struct rank_link *link =
		table_get(&jobs->ranks, rank_key(is->job, is->lid, rank));

	is->rank = rank;
	is->has_rank = true;
	if (link)
		link->process = process;
}

/* The holder of a context, or with @anew its successor; NULL if there is no room. */
static struct process *process_get(struct jobs *jobs, u32 lid, u32 context,
				   bool anew)
{
	struct table_key key = { pair(lid, context) };
	struct process *first = table_get(&jobs->processes, key);
	struct process *process = first;

	if (!first || (first->latest && !anew))
		return first ? first->latest : NULL;
	key.b = jobs->processes.count;
	if (first->latest)
		process = table_get(&jobs->processes, key);
	if (!process)
		return NULL;
	process->is = (struct party){ .lid = lid, .context = context };
	first->latest = process;
	return process;
}

static bool has_changed_hands(const struct process *process,
			      const struct owner *owner,
			      const struct user_packet *u)
{
	if (owner && process->owned)
		return owner->pid != process->is.pid;
	return process->parted &&
	       (u->opx || u->role == USER_CONNECT || u->role == USER_CONNECTED);
}

static struct process *receiver_of(struct jobs *jobs, struct packet_info *pi)
{
	const struct owner *owner = pi->inbound ? pi->owner : pi->peer_owner;
	const struct user_packet *u = &pi->user;
	struct process *to =
		process_get(jobs, pi->lids.dest, u->context, false);

	if (to && has_changed_hands(to, owner, u))
		to = process_get(jobs, pi->lids.dest, u->context, true);
	if (!to)
		return NULL;
	to->opx = u->opx;
	to->is.job = to->is.job ?: pi->job;
	if (owner && !to->owned) {
		to->owned = true;
		to->is.pid = owner->pid;
		if (owner->has_rank)
			set_rank(jobs, to, owner->rank);
	}
	return to;
}

static struct job_channel *channel_get(struct jobs *jobs, struct process *to,
				       u32 lid, u32 sender)
{
	const struct table_key key = { table_index(&jobs->processes, to),
				       pair(lid, sender) };
	struct job_channel *channel = table_get(&jobs->channels, key);

	if (channel) {
		channel->to = to;
		channel->lid = lid;
	}
	return channel;
}

/* A channel may learn its sender's rank from a tag, or its process from a connect. */
static void join_rank(struct jobs *jobs, struct job_channel *channel)
{
	const struct rank_link *link;

	if (!channel->has_rank)
		return;
	if (channel->from) {
		if (!channel->from->is.has_rank)
			set_rank(jobs, channel->from, channel->rank);
		return;
	}
	link = table_find(&jobs->ranks, rank_key(channel->to->is.job,
						 channel->lid, channel->rank));
	channel->from = link ? link->process : NULL;
}

/* Each of the two processes learns what the other will call it. */
static struct process *take_connect(struct jobs *jobs, struct packet_info *pi,
				    struct process *to)
{
	bool request = pi->user.role == USER_CONNECT;
	struct job_channel *back = NULL;
	struct psm2_caller caller;
	struct process *from;

	if (!psm2_caller(pi, &caller))
		return NULL;
	from = process_at(jobs, pi->lids.source, caller.context);
	from = process_get(jobs, pi->lids.source, caller.context,
			   from && from->parted);
	if (!from)
		return NULL;
	if (!(request ? from : to)->owned)
		(request ? from : to)->is.pid = caller.pid;
	/* Most connections are never used, so leave room for those that are. */
	if (jobs->channels.count < jobs->channels.limit / 4)
		back = channel_get(jobs, from, pi->lids.dest, caller.index);
	if (back)
		back->from = to;
	return from;
}

static void take_message(struct jobs *jobs, struct packet_info *pi,
			 struct job_channel *channel)
{
	const struct user_packet *u = &pi->user;
	int meeting = meeting_number(u->envelope.tag);

	if (!channel->messages++) {
		channel->first_number = u->number;
		channel->from_start = !u->number;
		if (!channel->from_start)
			stragglers_disturb(
				jobs->stragglers,
				coverage_start(channel->to->coverage));
	}
	channel->envelope = u->envelope;
	channel->heard = moment_of(pi);
	if (!u->envelope.comm) {
		channel->rank = u->envelope.rank;
		channel->has_rank = true;
		join_rank(jobs, channel);
	}
	if (meeting < 0)
		return;
	channel->meetings[meeting] += !u->envelope.comm;
	if (pi->backlog)
		stragglers_disturb(jobs->stragglers, pi->time);
	else
		stragglers_message(jobs->stragglers, pi, channel);
}

static void note_packet(struct jobs *jobs, struct packet_info *pi,
			const struct process *to, enum finding_kind kind,
			const char *what)
{
	struct claim claim = packet_claim(pi, kind, pair(1, to->is.context));
	const char *library = library_name(pi->user.opx);

	claim.whose = (struct whose){ to->is.job };
	jobs_note(jobs, &claim, library, NULL, "%s%s sent %s %s to %s",
		  job_prefix(to->is.job).text,
		  host_of(jobs->findings, &claim, pi->lids.source), library,
		  what, party_name(jobs, &to->is, pi->time).text);
}

/* Expected data counts in flows that the receiver hands out anew. */
static bool is_repeat(struct packet_info *pi, struct job_channel *channel)
{
	u32 flow = pi->user.opx ? 0 : (pi->qp >> 11 & 0x1f) % 3;

	if (pi->user.role == USER_BULK && packet_field(pi, FIELD_KDETH_TIDCTRL))
		return false;
	return sequence_place(&channel->sequences[pi->inbound][flow], pi, 1, 1,
			      SILENCE) == PSN_AGAIN;
}

static void take_sequenced(struct jobs *jobs, struct packet_info *pi,
			   struct job_channel *channel)
{
	const struct user_packet *u = &pi->user;

	channel->to->parted = false;
	if (is_repeat(pi, channel)) {
		note_packet(jobs, pi, channel->to, FINDING_RETRANSMISSION,
			    "packets again");
		return;
	}
	if (!pi->inbound)
		return;
	channel->to->latest_message = pi->backlog ? 0 : pi->time;
	channel->bulk += u->role == USER_BULK;
	if (u->has_envelope && u->role != USER_MORE)
		take_message(jobs, pi, channel);
	if (u->role == USER_OFFER || u->role == USER_GRANT)
		offers_packet(jobs->offers, pi, channel);
}

static void note_overflow(struct jobs *jobs, struct claim *claim,
			  const struct party *party, const char *what)
{
	claim->lids = (struct lids){ 0, party->lid };
	claim->what = stir(claim->what, *what);
	findings_note(jobs->findings, claim,
		      "%s%s was too slow to take its packets: its %s",
		      job_prefix(party->job).text,
		      party_name(jobs, party, claim->time).text, what);
}

static void take_node(struct jobs *jobs, struct coverage *coverage, u32 lid)
{
	struct captured_lid *node =
		table_get(&jobs->nodes, (struct table_key){ lid });

	if (node)
		node->coverage = coverage;
}

static void note_full(struct jobs *jobs, const struct packet_info *pi)
{
	struct claim claim = packet_claim(pi, FINDING_SILENT_PEER, 0);

	claim.doubt = DOUBT_LIMIT;
	findings_add(jobs->findings, &claim);
}

static struct process *named_sender(struct jobs *jobs, struct packet_info *pi,
				    struct process *to)
{
	const struct user_packet *u = &pi->user;

	if (u->role == USER_CONNECT || u->role == USER_CONNECTED)
		return take_connect(jobs, pi, to);
	return u->source ?
		       process_get(jobs, pi->lids.source, u->source, false) :
		       NULL;
}

static void take_channel(struct jobs *jobs, struct packet_info *pi,
			 struct job_channel *channel, struct process *from)
{
	struct volume *volume =
		&channel->volumes[pi->user.role == USER_BULK][pi->inbound];

	volume->packets++;
	volume->bytes += pi->packet.view.len;
	if (from) {
		channel->from = from;
		join_rank(jobs, channel);
	}
	if (user_is_sequenced(&pi->user) && !pi->overflowed)
		take_sequenced(jobs, pi, channel);
}

void jobs_packet(struct jobs *jobs, struct coverage *coverage,
		 struct packet_info *pi)
{
	const struct user_packet *u = &pi->user;
	struct process *to = receiver_of(jobs, pi), *from;
	struct job_channel *channel = NULL;
	struct claim claim;

	if (to && u->has_sender)
		channel = channel_get(jobs, to, pi->lids.source, u->sender);
	if (!to || (u->has_sender && !channel)) {
		note_full(jobs, pi);
		return;
	}
	if (pi->inbound && to->coverage != coverage) {
		to->coverage = coverage;
		take_node(jobs, coverage, pi->lids.dest);
	} else if (!pi->inbound) {
		take_node(jobs, coverage, pi->lids.source);
	}
	if (unlikely(pi->packet.rec->erf.lctr))
		stragglers_disturb(jobs->stragglers, pi->time);
	from = named_sender(jobs, pi, to);
	if (channel) {
		take_channel(jobs, pi, channel, from);
		from = channel->from;
	}
	if (from && pi->inbound)
		from->spoke = moment_of(pi);
	to->parted |= u->role == USER_DISCONNECT;
	silence_packet(jobs->silence, pi, to, channel, from);
	if (u->role == USER_NAK)
		note_packet(jobs, pi, to, FINDING_NAK, "NAKs");
	if (unlikely(pi->overflowed)) {
		claim = party_claim(FINDING_RECEIVER_OVERFLOW, &to->is,
				    coverage, moment_of(pi));
		note_overflow(jobs, &claim, &to->is, "eager buffers were full");
	}
}

/* Who has @context on that node. With several in it, only the node is certain. */
static struct party party_in(const struct jobs *jobs,
			     const struct coverage *coverage, u32 context)
{
	struct party party = { .context = context_qp(context, 0) };
	const struct process *process;

	for (u32 i = 0; i < jobs->nodes.count && !party.lid; i++) {
		const struct captured_lid *node = table_at(&jobs->nodes, i);

		party.lid = node->coverage == coverage ? node->entry.key.a : 0;
	}
	party.lid = party.lid ?: coverage->port->lid;
	process = process_at(jobs, party.lid, party.context);
	if (process && !process_at(jobs, party.lid, context_qp(context, 1)))
		return process->is;
	party.job = process ? process->is.job : 0;
	return party;
}

bool jobs_counter(struct jobs *jobs, struct coverage *coverage,
		  const struct item *item, u64 frame_ref)
{
	static const char prefix[] = "RcvHdrOvr";
	const char *name = item->counter.name;
	struct party party;
	struct claim claim;

	if (!jobs->findings->knowledge || strncmp(name, prefix, strlen(prefix)))
		return false;
	period_cover(&coverage->overflowed,
		     (struct period){ time_before(item->time, COUNTER_LAG),
				      item->time });
	party = party_in(jobs, coverage,
			 strtoul(name + strlen(prefix), NULL, 10));
	claim = party_claim(FINDING_RECEIVER_OVERFLOW, &party, coverage,
			    (struct moment){ item->time, frame_ref });
	claim.amount = item->counter.rise;
	if (party.lid) {
		note_overflow(jobs, &claim, &party,
			      "header queue was full, and the drops rose");
		return true;
	}
	claim.what = stir(claim.what, coverage->port->index);
	findings_note(jobs->findings, &claim,
		      "a job on %s was too slow to take its packets: %s rose",
		      coverage_label(coverage), name);
	return true;
}

/* The counters' own records may have been left out of a file. */
static void judge_drops(struct jobs *jobs, struct coverage *coverage)
{
	struct claim claim = {
		.kind = FINDING_RECEIVER_OVERFLOW,
		.what = coverage->port->index,
		.port = coverage->port,
		.time = coverage->counts_time,
	};

	if (!coverage->counts.dropped || coverage->overflowed.to)
		return;
	findings_note(
		jobs->findings, &claim,
		"a job on %s was too slow to take its packets: its header queue was full, and %llu were dropped",
		coverage_label(coverage), coverage->counts.dropped);
}

void jobs_judge(struct jobs *jobs, const struct clock *clocks)
{
	const struct coverages *coverages = jobs->findings->coverages;

	jobs->clocks = clocks;
	for (u32 i = 0; jobs->findings->running && i < jobs->processes.count;
	     i++) {
		struct process *process = table_at(&jobs->processes, i);

		process->silent = false;
	}
	for (u32 i = 0; i < jobs->channels.count; i++)
		join_rank(jobs, table_at(&jobs->channels, i));
	silence_judge(jobs->silence);
	offers_judge(jobs->offers);
	stragglers_judge(jobs->stragglers);
	if (jobs->findings->early)
		return;
	for (u32 i = 0; jobs->findings->knowledge && i < coverages->count; i++)
		judge_drops(jobs, coverages->at[i]);
}
