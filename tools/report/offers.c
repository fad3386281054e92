// SPDX-License-Identifier: GPL-2.0
/*
 * A large message is offered, granted once its receive is posted, and then sent.
 * The offer and the data arrive at the receiver's node, and the grant at the
 * sender's, so either capture can show that an offer was taken.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/job_faults.h"

#define MAX_OFFERS BIT(18)
#define ANY_RANK UINT32_MAX

/**
 * struct offer - by channel and token, which is used again once it is done
 * @entry: see above
 * @channel: its channel
 * @made: when it arrived
 * @packet: what it said
 * @bulk: the channel's count of granted data at that time
 * @message: and of messages
 * @whole: it carries all of its message, so no data will follow
 */
struct offer {
	struct table_entry entry;
	struct job_channel *channel;
	struct moment made;
	struct user_packet packet;
	u32 bulk;
	u32 message;
	bool whole;
};

/* The latest, by the offer's LIDs, its token and its sender's rank. */
struct grant {
	struct table_entry entry;
	struct moment made;
};

struct offers {
	struct jobs *jobs;
	struct table offers;
	struct table grants;
	bool forgot_grants;
};

static bool may_go(void *owner, void *entry)
{
	const struct offer *offer = entry;
	struct offers *o = owner;

	/* One that still waits is kept, unless nearly all do. */
	return offer->bulk != offer->channel->bulk ||
	       table_index(&o->offers, offer) % 16 == 0;
}

static bool forget_grant(void *owner, void *entry)
{
	struct offers *o = owner;

	o->forgot_grants = true;
	return true;
}

struct offers *offers_create(struct jobs *jobs)
{
	struct offers *o = xzalloc(sizeof(*o));

	*o = (struct offers){
		.jobs = jobs,
		.offers = { sizeof(struct offer), MAX_OFFERS, may_go, o },
		.grants = { sizeof(struct grant), MAX_OFFERS, forget_grant, o },
	};
	return o;
}

static struct table_key grant_key(u32 sender, u32 receiver, u32 token, u32 rank)
{
	return (struct table_key){ pair(sender, receiver), pair(token, rank) };
}

void offers_packet(struct offers *o, struct packet_info *pi,
		   struct job_channel *channel)
{
	const struct party *to = &channel->to->is;
	const struct user_packet *u = &pi->user;
	struct grant *grant;
	struct offer *offer;

	if (u->role == USER_GRANT) {
		grant = table_get(&o->grants,
				  grant_key(to->lid, channel->lid, u->token,
					    to->has_rank && !pi->backlog ?
						    to->rank :
						    ANY_RANK));
		grant->made = moment_of(pi);
		return;
	}
	offer = table_get(
		&o->offers,
		(struct table_key){ table_index(&o->jobs->channels, channel),
				    u->token });
	offer->channel = channel;
	offer->made = moment_of(pi);
	offer->packet = *u;
	offer->bulk = channel->bulk;
	offer->message = channel->messages;
	offer->whole = !u->opx && packet_payload_len(&pi->packet) >= u->length;
}

/* The latest grant that could be this offer's; its time is 0 if there is none. */
static struct moment latest_grant(const struct offers *o,
				  const struct offer *offer,
				  const struct party *sender)
{
	const u32 ranks[] = { ANY_RANK, sender->rank };
	struct moment latest = {};

	for (u32 i = 0; i <= sender->has_rank; i++) {
		const struct grant *grant = table_find(
			&o->grants,
			grant_key(sender->lid, offer->channel->to->is.lid,
				  offer->packet.token, ranks[i]));

		if (grant && grant->made.time > latest.time)
			latest = grant->made;
	}
	return latest;
}

/* The sender's node was watched for all the time that a grant could have come. */
static bool grant_would_show(const struct offers *o, const struct offer *offer,
			     const struct party *sender, struct coverage *there,
			     s64 lead)
{
	struct period since = { offer->made.time + lead, there->last };

	return !o->forgot_grants && sender->has_rank && !offer->made.backlog &&
	       time_before(since.to, since.from) >= SILENCE &&
	       !coverage_doubt(there, since);
}

static bool was_never_taken(const struct offers *o, const struct offer *offer,
			    const struct party *sender)
{
	const struct job_channel *channel = offer->channel;
	struct coverage *there = node_coverage(o->jobs, sender->lid);
	struct moment grant = latest_grant(o, offer, sender);
	bool timed = false;
	s64 lead = 0;

	if (there)
		timed = jobs_clock_lead(o->jobs, there, channel->to->coverage,
					&lead);
	lead = timed ? lead : 0;
	if (grant.time && !grant.backlog &&
	    grant.time >= offer->made.time + lead)
		return false;
	if (offer->bulk == channel->bulk && !offer->whole)
		return true;
	/* Data does not say whose it is, so only the lack of a grant can tell. */
	if (grant.time &&
	    !(timed && grant.time + SILENCE < offer->made.time + lead))
		return false;
	return there && grant_would_show(o, offer, sender, there, lead);
}

static void describe(struct text *t, const struct offers *o,
		     const struct offer *offer, const struct party *sender)
{
	const struct user_packet *u = &offer->packet;
	const struct process *to = offer->channel->to;
	u64 time = offer->made.time;

	text_printf(t, "%s%s has offered ", job_prefix(sender->job).text,
		    party_name(o->jobs, sender, time).text);
	if (u->has_length)
		text_printf(t, "%llu byte%s", u->length, plural(u->length));
	else
		text_str(t, "data");
	if (u->has_envelope) {
		text_str(t,
			 collective_name(u->envelope.tag) ? " in " : " with ");
		text_envelope(t, &u->envelope);
	}
	text_printf(t, " to %s, which has not taken them ",
		    party_name(o->jobs, &to->is, time).text);
	if (offer->made.backlog)
		text_str(t, "since before the capture began");
	else
		text_printf(t, "for %.1f s",
			    time_seconds(to->coverage->last - time));
}

/* A backlog does not say how old it is, but a job that has moved no more is stuck. */
static bool has_waited(const struct offer *offer)
{
	const struct process *to = offer->channel->to;

	return time_before(to->coverage->last, offer->made.time) >= SILENCE ||
	       (offer->made.backlog && !to->latest_message);
}

static void judge(const struct offers *o, const struct offer *offer)
{
	struct job_channel *channel = offer->channel;
	const struct party sender = channel_sender(channel);
	const struct process *to = channel->to;
	struct text t = {};
	struct claim claim;

	if (to->parted || to->silent || to->gone || !has_waited(offer) ||
	    !was_never_taken(o, offer, &sender))
		return;
	claim = party_claim(FINDING_UNMATCHED_SEND, &sender, to->coverage,
			    offer->made);
	claim.what = stir2(claim.what,
			   pair(to->is.context, offer->packet.envelope.tag));
	claim.lids = (struct lids){ sender.lid, to->is.lid };
	claim.witness = to->coverage;
	claim.watched = (struct period){
		max(claim.time, to->coverage->first),
		to->coverage->last,
	};
	claim.doubt = coverage_doubt(to->coverage, claim.watched);
	channel->offering |= !claim.doubt && offer->packet.has_envelope &&
			     offer->message == channel->messages;
	describe(&t, o, offer, &sender);
	jobs_note(o->jobs, &claim,
		  offer->packet.has_envelope ? "MPI" : library_name(to->opx),
		  collective_name(offer->packet.envelope.tag) ?: "Send", "%s",
		  text_cstr(&t));
	text_free(&t);
}

void offers_judge(struct offers *o)
{
	for (u32 i = 0; i < o->offers.count; i++)
		judge(o, table_at(&o->offers, i));
}

void offers_free(struct offers *o)
{
	table_free(&o->offers);
	table_free(&o->grants);
	free(o);
}
