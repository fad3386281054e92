// SPDX-License-Identifier: GPL-2.0
/*
 * A missing packet was lost only if the receiver's capture was whole for all the
 * time in which it could have arrived. The link's delays give that time, with a
 * second to spare. Arrivals before and after it in its flow narrow that down.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/paths.h"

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

void paths_init(struct paths *paths, struct findings *findings,
		const struct vantages *vantages)
{
	*paths = (struct paths){
		.findings = findings,
		.vantages = vantages,
		.table = { sizeof(struct path), BIT(PATH_BITS) },
		.flows = { sizeof(struct ordered_flow), MAX_FLOWS,
			   has_no_suspect },
		.wanted = { sizeof(struct wanted), MAX_FLOWS, is_unwanted },
		.suspects = xzalloc(MAX_SUSPECTS * sizeof(struct suspect)),
	};
	links_init(&paths->links);
}

static struct path *path_from(struct paths *paths, struct vantage *from,
			      u32 route, u64 lids)
{
	const struct table_key key = { pair(from->port->index, route), lids };
	struct path *path = table_get(&paths->table, key);

	if (path)
		path->from = from;
	return path;
}

struct path *path_of(struct paths *paths, const struct packet_info *pi,
		     u32 route)
{
	struct path *path =
		path_from(paths, paths->vantages->at[pi->port->index], route,
			  pair(pi->lids.source, pi->lids.dest));

	if (unlikely(!path) && paths->vantages->count > 1) {
		struct claim claim = packet_claim(pi, FINDING_LOST, 0);

		claim.doubt = DOUBT_LIMIT;
		findings_add(paths->findings, &claim);
	}
	return path;
}

static bool is_directed(const struct path *path)
{
	return (u32)path->entry.key.a;
}

static void lead_to(struct path *path, struct vantage *to, struct link *link)
{
	path->ambiguous |= path->to && path->to != to;
	path->to = to;
	path->link = link;
}

void path_crossed(struct paths *paths, struct path *path, u64 sent,
		  struct vantage *to, u64 arrived)
{
	u32 from_index = path->from->port->index, to_index = to->port->index;
	u64 lids = path->entry.key.b;

	if (to == path->from)
		return;
	if (to != path->to) {
		struct link *link =
			link_between(&paths->links, from_index, to_index);
		struct path *back = NULL;

		/* Nothing at all may ever get through the other way. */
		if (!is_directed(path))
			back = path_from(paths, to, 0, pair(lids, lids >> 32));
		if (back)
			lead_to(back, path->from, link);
		lead_to(path, to, link);
	}
	if (path->link)
		delays_add(link_way(path->link, from_index, to_index), sent,
			   arrived);
}

const s64 *path_delay(const struct path *path)
{
	const struct delays *delays;

	if (!path->link)
		return NULL;
	delays = link_way(path->link, path->from->port->index,
			  path->to->port->index);
	return delays->count ? &delays->recent : NULL;
}

static struct ordered_flow *flow_of(struct paths *paths,
				    const struct sent *sent)
{
	const struct table_key key = { table_index(&paths->table, sent->path),
				       sent->id >> 32 };

	return table_get(&paths->flows, key);
}

static void release_first(struct ordered_flow *flow)
{
	flow->first->flow = NULL;
	flow->first = flow->first->next;
}

void paths_arrived(struct paths *paths, const struct sent *sent, u64 arrived)
{
	struct ordered_flow *flow = flow_of(paths, sent);

	while (flow->first && flow->first->sent.copies.to < sent->time) {
		flow->first->between.to = arrived;
		release_first(flow);
	}
	flow->left = sent->time;
	flow->arrived = arrived;
}

static enum doubt doubt_of(const struct suspect *suspect, struct period *due)
{
	const struct sent *sent = &suspect->sent;
	const struct period between = suspect->between;
	const struct path *path = sent->path;
	enum doubt doubt;

	if (sent->doubt)
		return sent->doubt;
	if (!path->link)
		return DOUBT_LIMIT;
	if (path->ambiguous)
		return DOUBT_AMBIGUOUS;

	*due = link_arrival(path->link, path->from->port->index,
			    path->to->port->index, sent->copies);
	if (sent->ordered) {
		due->to = min(due->to, between.to ?: UINT64_MAX);
		due->from = max(due->from, between.from);
	}
	if (due->from > due->to)
		*due = (struct period){ due->to, due->from };
	doubt = vantage_doubt(path->to, *due);
	if (doubt)
		return doubt;
	if (sent->user && !(between.from && between.to))
		return DOUBT_UNSEEN;
	if (due->from < sent->searched.from || due->to > sent->searched.to)
		return DOUBT_CLOCKS;
	return DOUBT_NONE;
}

static void judge(struct paths *paths, const struct suspect *suspect)
{
	const struct path *path = suspect->sent.path;
	const struct port *from = path->from->port, *to = path->to->port;
	struct claim claim = {
		.kind = FINDING_LOST,
		.what = pair(from->index, to->index),
		.port = from,
		.place = suspect->sent.place,
		.time = suspect->sent.time,
		.witness = path->to,
	};
	char way[48] = "directed route";
	struct view *view;

	if (!is_directed(path))
		claim.lids = (struct lids){ path->entry.key.b >> 32,
					    path->entry.key.b };
	claim.doubt = doubt_of(suspect, &claim.watched);
	view = findings_add(paths->findings, &claim);
	if (!view)
		return;
	if (!is_directed(path))
		snprintf(way, sizeof(way), "LID %u to LID %u",
			 claim.lids.source, claim.lids.dest);
	view_describe(view, "%s sent packets that %s never received (%s)",
		      vantage_label(path->from), vantage_label(path->to), way);
}

static void judge_oldest(struct paths *paths)
{
	struct suspect *suspect =
		&paths->suspects[paths->oldest++ % MAX_SUSPECTS];
	u64 *searched = &suspect->sent.searched.to;

	*searched = max(*searched, time_before(paths->now, 1));
	if (suspect->wanted->arrived)
		*searched = suspect->wanted->arrived - 1;
	suspect->wanted->suspects--;
	if (suspect->flow)
		release_first(suspect->flow);
	/* Otherwise it went to a node that was not captured. */
	if (suspect->sent.path->to)
		judge(paths, suspect);
}

void paths_missing(struct paths *paths, const struct sent *sent)
{
	struct suspect *suspect;
	struct ordered_flow *flow;

	/* These two can come in floods, which would hurry other verdicts. */
	if (!sent->path->to && sent->path->strays == MAX_STRAYS)
		return;
	sent->path->strays += !sent->path->to;
	if (sent->path->to && sent->doubt) {
		judge(paths, &(struct suspect){ *sent });
		return;
	}
	if (paths->newest - paths->oldest == MAX_SUSPECTS)
		judge_oldest(paths);
	flow = flow_of(paths, sent);
	suspect = &paths->suspects[paths->newest++ % MAX_SUSPECTS];
	*suspect = (struct suspect){ .sent = *sent, .flow = flow };
	suspect->wanted =
		table_get(&paths->wanted, (struct table_key){ sent->id });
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

void paths_arrival(struct paths *paths, u64 id, u64 time)
{
	struct wanted *wanted = NULL;

	paths->now = time;
	if (paths->oldest != paths->newest)
		wanted = table_find(&paths->wanted, (struct table_key){ id });
	if (wanted && !wanted->arrived)
		wanted->arrived = time;
}

struct clock *paths_finish(struct paths *paths)
{
	struct clock *clocks = clocks_solve(&paths->links, paths->vantages);

	paths->now = UINT64_MAX;
	while (paths->oldest != paths->newest)
		judge_oldest(paths);
	free(paths->suspects);
	table_free(&paths->table);
	table_free(&paths->links);
	table_free(&paths->flows);
	table_free(&paths->wanted);
	return clocks;
}
