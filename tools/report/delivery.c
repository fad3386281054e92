// SPDX-License-Identifier: GPL-2.0
/*
 * A missing packet was lost only if the receiver's capture was whole for all the
 * time in which it could have arrived. The link's delays give that time, with a
 * second to spare. Arrivals before and after it in its flow narrow that down.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/delivery.h"

#define MAX_FLOWS BIT(18)
#define MAX_SUSPECTS BIT(17) /* fewer, so that tables always have room */
#define MAX_STRAYS 1024

/* The latest packet of a flow that arrived, and its suspects since. */
struct ordered_flow {
	struct table_entry entry;
	u64 left;
	u64 arrived;
	struct suspect *first;
	struct suspect *last;
};

/* The identity of some suspects, and when a packet with it next arrived. */
struct wanted {
	struct table_entry entry;
	u64 arrived;
	u32 suspects;
};

struct suspect {
	struct sent sent;
	struct wanted *wanted;
	struct period between; /* its neighbours' arrivals; either may be 0 */
	struct ordered_flow *flow; /* while it waits for the later one */
	struct suspect *next;
};

static bool has_no_suspect(void *owner, void *entry)
{
	return !((const struct ordered_flow *)entry)->first;
}

static bool is_unwanted(void *owner, void *entry)
{
	return !((const struct wanted *)entry)->suspects;
}

void delivery_init(struct delivery *delivery, struct findings *findings,
		   const struct coverages *coverages)
{
	*delivery = (struct delivery){
		.findings = findings,
		.coverages = coverages,
		.table = { sizeof(struct route), BIT(ROUTE_BITS) },
		.flows = { sizeof(struct ordered_flow), MAX_FLOWS,
			   has_no_suspect },
		.wanted = { sizeof(struct wanted), MAX_FLOWS, is_unwanted },
		.suspects = xzalloc(MAX_SUSPECTS * sizeof(struct suspect)),
	};
	port_pairs_init(&delivery->port_pairs);
	holders_init(&delivery->holders);
}

static struct route *route_from(struct delivery *delivery,
				struct coverage *from, u32 hops, u64 lids)
{
	const struct table_key key = { pair(from->port->index, hops), lids };
	struct route *route = table_get(&delivery->table, key);

	if (route)
		route->from = from;
	return route;
}

struct route *route_of(struct delivery *delivery, const struct packet_info *pi,
		       u32 hops)
{
	struct route *route = route_from(
		delivery, delivery->coverages->at[pi->port->index], hops,
		hops ? 0 : pair(pi->lids.source, pi->lids.dest));

	if (unlikely(!route) && delivery->coverages->count > 1) {
		struct claim claim = packet_claim(pi, FINDING_LOST, 0);

		claim.doubt = DOUBT_LIMIT;
		findings_add(delivery->findings, &claim);
	}
	return route;
}

static bool is_directed(const struct route *route)
{
	return (u32)route->entry.key.a;
}

static void lead_to(struct route *route, struct coverage *to,
		    struct port_pair *port_pair, u64 time)
{
	route->ambiguous |= route->to && route->to != to;
	route->to = to;
	route->crossed = time;
	route->port_pair = port_pair;
}

void route_crossed(struct delivery *delivery, struct route *route, u64 sent,
		   struct coverage *to, u64 arrived, u32 hops_back)
{
	u32 from_index = route->from->port->index, to_index = to->port->index;
	u64 lids = route->entry.key.b;

	if (to == route->from)
		return;
	if (to != route->to) {
		struct port_pair *port_pair = port_pair_of(
			&delivery->port_pairs, from_index, to_index);
		struct route *back = NULL;

		/* Nothing at all may ever get through the other way. */
		if (!is_directed(route) || hops_back)
			back = route_from(delivery, to, hops_back,
					  pair(lids, lids >> 32));
		if (back)
			lead_to(back, route->from, port_pair, sent);
		lead_to(route, to, port_pair, arrived);
	}
	route->crossed = arrived;
	if (route->port_pair)
		port_pair_add(route->port_pair, from_index, to_index, sent,
			      arrived);
}

const s64 *route_delay(const struct route *route)
{
	const struct delays *delays;

	if (!route->port_pair)
		return NULL;
	delays = port_pair_way(route->port_pair, route->from->port->index,
			       route->to->port->index);
	return delays->count ? &delays->recent : NULL;
}

static struct table_key flow_key(u32 route_index, u64 id)
{
	return (struct table_key){ route_index, id >> 32 };
}

void delivery_prefetch(const struct delivery *delivery, u32 route_index, u64 id,
		       u32 step)
{
	table_prefetch(&delivery->flows, flow_key(route_index, id), step);
}

static struct ordered_flow *flow_of(struct delivery *delivery,
				    const struct sent *sent)
{
	u32 route_index = table_index(&delivery->table, sent->route);

	return table_get(&delivery->flows, flow_key(route_index, sent->id));
}

static void release_first(struct ordered_flow *flow)
{
	flow->first->flow = NULL;
	flow->first = flow->first->next;
}

void delivery_arrived(struct delivery *delivery, const struct sent *sent,
		      u64 arrived)
{
	struct ordered_flow *flow = flow_of(delivery, sent);

	while (flow->first && flow->first->sent.copies.to < sent->time) {
		flow->first->between.to = arrived;
		release_first(flow);
	}
	flow->left = sent->time;
	flow->arrived = arrived;
}

static struct lids lids_of(const struct route *route)
{
	return (struct lids){ route->entry.key.b >> 32, route->entry.key.b };
}

/* When the suspect should have reached @to, by that port's clock. */
static struct period due_at(struct delivery *delivery,
			    const struct suspect *suspect,
			    const struct coverage *to)
{
	const struct sent *sent = &suspect->sent;
	struct period due = port_pairs_arrival(&delivery->port_pairs,
					       sent->route->from->port->index,
					       to->port->index, sent->copies);

	if (sent->ordered) {
		due.to = min(due.to, suspect->between.to ?: UINT64_MAX);
		due.from = max(due.from, suspect->between.from);
	}
	return (struct period){ min(due.from, due.to), max(due.from, due.to) };
}

/*
 * A LID alone proves little, since another fabric has the same ones. So ports
 * that have shared no packet are only joined if no other port has the sender's
 * LID, and neither has heard from some other holder of the other's.
 */
static bool share_a_fabric(struct delivery *delivery, const struct route *route,
			   const struct coverage *to)
{
	const struct port *from = route->from->port;
	struct holders *holders = &delivery->holders;
	const struct lids lids = lids_of(route);

	return port_pairs_find(&delivery->port_pairs, from->index,
			       to->port->index) ||
	       (holders_alone(holders, lids.source, from) &&
		!holders_heard(holders, from, lids.dest) &&
		!holders_heard(holders, to->port, lids.source));
}

/* The one captured port that had the route's LID when the suspect was due. */
static struct coverage *holder_for(struct delivery *delivery,
				   const struct suspect *suspect)
{
	const struct route *route = suspect->sent.route;
	u32 lid = lids_of(route).dest;
	struct coverage *found = NULL;
	const struct port *port;

	for (u32 i = 0; (port = holders_nth(&delivery->holders, lid, i)); i++) {
		struct coverage *to = delivery->coverages->at[port->index];

		if (to == route->from ||
		    !holders_had(&delivery->holders, port, lid,
				 due_at(delivery, suspect, to), 0) ||
		    !share_a_fabric(delivery, route, to))
			continue;
		if (found)
			return NULL;
		found = to;
	}
	return found;
}

/* NULL if the suspect went to a node that was not captured. */
static struct coverage *receiver_of(struct delivery *delivery,
				    struct suspect *suspect)
{
	struct sent *sent = &suspect->sent;
	const struct route *route = sent->route;
	struct coverage *to = route->to, *holder = NULL;

	if (to && !route->port_pair)
		sent->doubt = sent->doubt ?: DOUBT_LIMIT;
	if (!is_directed(route)) {
		if (to &&
		    !holders_had(&delivery->holders, to->port,
				 lids_of(route).dest,
				 due_at(delivery, suspect, to), route->crossed))
			to = NULL;
		if (!to || route->ambiguous)
			holder = holder_for(delivery, suspect);
	}
	if (route->ambiguous && !holder)
		sent->doubt = sent->doubt ?: DOUBT_AMBIGUOUS;
	return holder ?: to;
}

static enum doubt doubt_of(const struct suspect *suspect, struct coverage *to,
			   struct period due)
{
	const struct sent *sent = &suspect->sent;
	enum doubt doubt = sent->doubt ?: coverage_doubt(to, due);

	if (doubt)
		return doubt;
	if (sent->unless_passed &&
	    !(suspect->between.from && suspect->between.to))
		return sent->unless_passed;
	if (due.from < sent->searched.from || due.to > sent->searched.to)
		return DOUBT_CLOCKS;
	return DOUBT_NONE;
}

/* Then it did arrive, and the adapter dropped it at a job's full queue. */
static bool met_full_queue(const struct coverage *to, struct period due)
{
	return to->overflowed.to ? periods_overlap(to->overflowed, due) :
				   to->counts.dropped;
}

static bool is_called(const char *label, const struct port *port)
{
	size_t len = strcspn(label, " ");

	return !strncmp(label, "LID ", 4) ||
	       (!strncmp(label, port->host, len) &&
		(!port->host[len] || port->host[len] == '.'));
}

/* The hosts' names are only added where they are not those of the captures. */
static void describe(struct delivery *delivery, struct evidence *evidence,
		     const struct claim *claim, struct coverage *to)
{
	const struct names *names = findings_names(delivery->findings);
	const struct lids lids = claim->lids;
	const struct label source = host_label(names, lids.source, claim->time);
	const struct label dest = host_label(names, lids.dest, claim->time);
	struct text t = {};

	text_printf(&t, "%s sent packets that %s never received",
		    coverage_label(delivery->coverages->at[claim->port->index]),
		    coverage_label(to));
	if (!lids.dest)
		text_str(&t, " (directed route)");
	else if (is_called(source.text, claim->port) &&
		 is_called(dest.text, to->port))
		text_printf(&t, " (LID %u to LID %u)", lids.source, lids.dest);
	else
		text_printf(&t, ", from %s to %s", source.text, dest.text);
	evidence_take_words(evidence, &t);
}

static void judge(struct delivery *delivery, struct suspect *suspect)
{
	const struct route *route = suspect->sent.route;
	struct coverage *to = receiver_of(delivery, suspect);
	struct claim claim = {
		.kind = FINDING_LOST,
		.lids = lids_of(route),
		.port = route->from->port,
		.frame_ref = suspect->sent.frame_ref,
		.time = suspect->sent.time,
		.witness = to,
	};
	struct evidence *evidence;

	if (!to)
		return;
	claim.what = pair(claim.port->index, to->port->index);
	claim.watched = due_at(delivery, suspect, to);
	if (suspect->sent.unless_passed && met_full_queue(to, claim.watched))
		return;
	claim.doubt = doubt_of(suspect, to, claim.watched);
	evidence = findings_add(delivery->findings, &claim);
	if (evidence)
		describe(delivery, evidence, &claim, to);
}

static void judge_oldest(struct delivery *delivery)
{
	struct suspect *suspect =
		&delivery->suspects[delivery->oldest++ % MAX_SUSPECTS];
	u64 *searched = &suspect->sent.searched.to;

	*searched = max(*searched, time_before(delivery->now, 1));
	if (suspect->wanted->arrived)
		*searched = suspect->wanted->arrived - 1;
	suspect->wanted->suspects--;
	if (suspect->flow)
		release_first(suspect->flow);
	judge(delivery, suspect);
}

void delivery_missing(struct delivery *delivery, const struct sent *sent)
{
	struct suspect *suspect;
	struct ordered_flow *flow;

	/* These two can come in floods, which would hurry other verdicts. */
	if (!sent->route->to && sent->route->strays == MAX_STRAYS)
		return;
	sent->route->strays += !sent->route->to;
	if (sent->route->to && sent->doubt) {
		judge(delivery, &(struct suspect){ *sent });
		return;
	}
	if (delivery->newest - delivery->oldest == MAX_SUSPECTS)
		judge_oldest(delivery);
	flow = flow_of(delivery, sent);
	suspect = &delivery->suspects[delivery->newest++ % MAX_SUSPECTS];
	*suspect = (struct suspect){ .sent = *sent, .flow = flow };
	suspect->wanted =
		table_get(&delivery->wanted, (struct table_key){ sent->id });
	if (!suspect->wanted->suspects++)
		suspect->wanted->arrived = 0;
	if (flow->left <= sent->copies.from)
		suspect->between.from = flow->arrived;
	if (flow->first)
		flow->last->next = suspect;
	else
		flow->first = suspect;
	flow->last = suspect;
}

void delivery_arrival(struct delivery *delivery, u64 id, u64 time)
{
	struct wanted *wanted = NULL;

	delivery->now = time;
	if (delivery->oldest != delivery->newest)
		wanted =
			table_find(&delivery->wanted, (struct table_key){ id });
	if (wanted && !wanted->arrived)
		wanted->arrived = time;
}

struct clock *delivery_finish(struct delivery *delivery)
{
	struct clock *clocks =
		clocks_solve(&delivery->port_pairs, delivery->coverages);

	delivery->now = UINT64_MAX;
	while (delivery->oldest != delivery->newest)
		judge_oldest(delivery);
	free(delivery->suspects);
	holders_free(&delivery->holders);
	table_free(&delivery->table);
	table_free(&delivery->port_pairs);
	table_free(&delivery->flows);
	table_free(&delivery->wanted);
	return clocks;
}
