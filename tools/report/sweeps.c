// SPDX-License-Identifier: GPL-2.0
/*
 * A sweep begins when a port asks its neighbor for NodeInfo, and lasts while it
 * goes on asking. Its changes are what it sets, and how the answers differ from
 * those of the sweep before.
 */
#include <stdlib.h>
#include <sys/queue.h>

#include "base/alloc.h"
#include "base/json.h"
#include "decode/summary.h"
#include "report/columns.h"
#include "report/sweeps.h"
#include "report/traps.h"
#include "track/mad.h"

#define LONGEST_PAUSE (2 * ERF_SECOND) /* within a sweep */
#define SHORTEST_BREAK (ERF_SECOND / 10) /* between two */
#define CAUSE_TIME (30 * ERF_SECOND)

#define MAX_SWEEPS 1024ULL /* the latest are kept */
#define MAX_CHANGES 16U /* of one; the rest are counted */
#define MAX_MANAGERS BIT(10)
#define MAX_NODES BIT(16)
#define MAX_PORTS BIT(18)
#define SHOWN_SWEEPS 4ULL
#define SHOWN_CHANGES 3U

#define OWN_PORT "the manager's own port was in Init"

enum { NODE_INFO = 0x11, SM_INFO = 0x20 };

struct sweep {
	const struct port *port;
	struct period when;
	u64 frame_ref;
	char *cause; /* NULL if none was seen */
	u32 requests;
	u32 answers;
	u32 retries;
	u32 sets;
	u32 nr_changes;
	char *changes[MAX_CHANGES];
};

struct swept_node {
	struct table_entry entry; /* by the manager's port, and the GUID */
	u32 sweep; /* the latest that reached it; 0 if a later one did not */
	char description[65];

	LIST_ENTRY(swept_node) reached;
};

/* Where a directed route leads, or the state of one port of a node. */
struct swept_port {
	struct table_entry entry;
	struct swept_node *node;
	u8 state;
};

struct manager {
	struct table_entry entry;
	struct sweep sweep; /* the present one, if it has a port */
	u32 number; /* of sweeps begun */
	bool explored; /* it has asked for more than its neighbor's NodeInfo */
	char *cause; /* of the next */
	u64 cause_time;

	LIST_HEAD(, swept_node) reached[2]; /* by the last bit of node.sweep */
};

struct sweeps {
	struct findings *findings;
	struct table managers;
	struct table nodes;
	struct table ports;
	u64 count;
	struct sweep ring[MAX_SWEEPS];
};

struct sweeps *sweeps_create(struct findings *findings)
{
	struct sweeps *all = xzalloc(sizeof(*all));

	all->findings = findings;
	all->managers = (struct table){ sizeof(struct manager), MAX_MANAGERS };
	all->nodes = (struct table){ sizeof(struct swept_node), MAX_NODES };
	all->ports = (struct table){ sizeof(struct swept_port), MAX_PORTS };
	return all;
}

static void sweep_free(struct sweep *sweep)
{
	free(sweep->cause);
	for (u32 i = 0; i < MAX_CHANGES; i++)
		free(sweep->changes[i]);
}

void sweeps_free(struct sweeps *all)
{
	for (u32 i = 0; i < MAX_SWEEPS; i++)
		sweep_free(&all->ring[i]);
	table_free(&all->managers);
	table_free(&all->nodes);
	table_free(&all->ports);
	free(all);
}

static struct manager *manager_of(struct sweeps *all, const struct port *port)
{
	return table_get(&all->managers, (struct table_key){ port->index });
}

/* It is about @node, if that is not NULL. */
static __printf(3, 4) void add_change(struct sweep *sweep,
				      const struct swept_node *node,
				      const char *format, ...)
{
	struct text t = {};
	va_list args;
	char *words;

	if (sweep->nr_changes++ >= MAX_CHANGES)
		return;
	if (node && *node->description)
		text_printf(&t, "\"%s\" ", node->description);
	else if (node)
		text_printf(&t, "node %#llx ", node->entry.key.b);
	va_start(args, format);
	words = xvasprintf(format, args);
	va_end(args);
	sweep->changes[sweep->nr_changes - 1] =
		xasprintf("%s%s", text_cstr(&t), words);
	free(words);
	text_free(&t);
}

/* A node is only missed if the capture shows all of the sweep. */
static void miss_nodes(struct sweeps *all, struct manager *m)
{
	const struct period when = {
		m->sweep.when.from, time_after(m->sweep.when.to, LONGEST_PAUSE)
	};
	bool whole = !coverage_doubt(
		coverage_of(all->findings->coverages, m->sweep.port), when);
	struct swept_node *node;

	while ((node = LIST_FIRST(&m->reached[~m->number & 1]))) {
		LIST_REMOVE(node, reached);
		node->sweep = 0;
		if (whole)
			add_change(&m->sweep, node, "was not reached");
	}
}

static void end_sweep(struct sweeps *all, struct manager *m)
{
	struct sweep *sweep = &m->sweep;

	if (!sweep->port)
		return;
	/* One question that was answered is an administrator's. */
	if (sweep->requests == 1 && sweep->answers) {
		sweep_free(sweep);
		m->number--;
	} else {
		struct sweep *slot = &all->ring[all->count++ % MAX_SWEEPS];

		miss_nodes(all, m);
		sweep_free(slot);
		*slot = *sweep;
	}
	*sweep = (struct sweep){};
}

static void begin_sweep(struct sweeps *all, struct manager *m,
			struct packet_info *pi)
{
	end_sweep(all, m);
	m->sweep.port = pi->port;
	m->sweep.when.from = pi->time;
	m->sweep.frame_ref = pi->frame_ref;
	if (pi->time - m->cause_time < CAUSE_TIME)
		m->sweep.cause = m->cause;
	else
		free(m->cause);
	m->cause = NULL;
	m->number++;
	m->explored = false;
}

/* The first since the last sweep began is the next one's cause. */
static void set_cause(struct manager *m, u64 time, const char *words)
{
	if (m->cause && time - m->cause_time < CAUSE_TIME)
		return;
	free(m->cause);
	m->cause = xstrdup(words);
	m->cause_time = time;
}

/* Where the packet's directed route leads; NULL if it has none. */
static struct swept_port *route_of(struct sweeps *all, struct packet_info *pi)
{
	u32 count;
	const u8 *hops = packet_hops(pi, FIELD_DR_PATH, &count);

	if (!hops)
		return NULL;
	return table_get(&all->ports,
			 (struct table_key){ pi->port->index,
					     stir_bytes(0, hops, count) });
}

static void reach(struct sweeps *all, struct manager *m,
		  struct swept_port *route, u64 guid)
{
	struct swept_node *node = table_get(
		&all->nodes, (struct table_key){ m->entry.key.a, guid });

	route->node = node;
	if (!node)
		return;
	if (node->sweep)
		LIST_REMOVE(node, reached);
	else if (m->number > 1)
		add_change(&m->sweep, node, "was found");
	node->sweep = m->number;
	LIST_INSERT_HEAD(&m->reached[m->number & 1], node, reached);
}

static void learn_description(struct manager *m, struct swept_node *node,
			      struct packet *p)
{
	const char *text = (const char *)field_bytes(p, FIELD_NODE_DESC, NULL);
	const int size = sizeof(node->description) - 1;

	if (!text || !strncmp(text, node->description, size))
		return;
	if (*node->description)
		add_change(&m->sweep, node, "is now \"%.*s\"", size, text);
	memcpy(node->description, text, size);
}

static void learn_port(struct sweeps *all, struct manager *m,
		       const struct swept_node *node, struct packet *p)
{
	u8 state = field_value(p, FIELD_PORT_STATE);
	u8 number = field_value(p, packet_has(p, PART_AGGREGATE) ?
					   FIELD_AGGREGATE_MODIFIER :
					   FIELD_MAD_MODIFIER);
	const struct table_key key = { pair(1 + number, m->entry.key.a),
				       node->entry.key.b };
	struct swept_port *port = state ? table_get(&all->ports, key) : NULL;
	struct text why = {};

	if (!port)
		return;
	/* The manager takes a port on from Init itself, which is told as it does. */
	if (port->state && state != port->state && state <= PORT_INIT) {
		clause_if_set(&why, ": ", p, FIELD_PORT_DOWN_REASON);
		clause_if_set(&why, ", by its neighbor: ", p,
			      FIELD_PORT_NEIGHBOR_DOWN_REASON);
		add_change(&m->sweep, node, "port %u %s%s", number ?: 1,
			   state == PORT_DOWN ? "is down" : "is in Init",
			   text_cstr(&why));
		text_free(&why);
	}
	port->state = state == PORT_INIT ? PORT_ARMED : state;
}

static void take_answer(struct sweeps *all, struct manager *m,
			struct packet_info *pi)
{
	struct swept_port *route = route_of(all, pi);
	struct packet p;
	u64 guid;

	m->sweep.answers++;
	m->sweep.when.to = pi->time;
	if (!route || mad_method(&pi->exchange->request) != METHOD_GET)
		return;
	packet_init(&p, pi->packet.rec);
	do {
		if (field_get(&p, FIELD_NODE_GUID, &guid))
			reach(all, m, route, guid);
		if (!route->node)
			continue;
		learn_description(m, route->node, &p);
		learn_port(all, m, route->node, &p);
	} while (packet_next_record(&p));
}

static void take_set(struct sweeps *all, struct manager *m,
		     struct packet_info *pi)
{
	u32 lid = packet_field(pi, FIELD_PORT_LID) ?: pi->lids.dest;
	u8 state = packet_field(pi, FIELD_PORT_STATE);

	m->sweep.sets++;
	if (state == PORT_ACTIVE || state == PORT_DOWN)
		add_change(&m->sweep, NULL, "%s was set %s",
			   host_label(findings_names(all->findings), lid,
				      pi->time)
				   .text,
			   name_of(&port_state_names, state));
}

static void take_request(struct sweeps *all, struct manager *m,
			 struct packet_info *pi)
{
	const struct request *request = &pi->message.request;
	u64 pause = pi->time - m->sweep.when.to;
	bool first = mad_attribute(request->operation) == NODE_INFO &&
		     packet_has(&pi->packet, PART_DR) &&
		     packet_field(pi, FIELD_DR_HOP_COUNT) <= 1;

	if (!pi->retried && first &&
	    (!m->sweep.port ||
	     pause > (m->explored ? SHORTEST_BREAK : LONGEST_PAUSE / 2)))
		begin_sweep(all, m, pi);
	else if (!pi->retried && pause > LONGEST_PAUSE)
		end_sweep(all, m);
	if (!m->sweep.port)
		return;
	m->explored |= !first;
	m->sweep.when.to = pi->time;
	m->sweep.retries += pi->retried;
	m->sweep.requests += !pi->retried;
	if (!pi->retried && mad_method(request) == METHOD_SET)
		take_set(all, m, pi);
}

void sweeps_packet(struct sweeps *all, struct packet_info *pi)
{
	const struct exchange *exchange = pi->exchange;
	bool trap = mad_method(&exchange->request) == METHOD_TRAP;
	struct manager *m;

	if (exchange->inbound != trap ||
	    mad_attribute(exchange->request.operation) == SM_INFO)
		return;
	m = manager_of(all, pi->port);
	if (!m)
		return;
	if (packet_is_trap(pi)) {
		struct text t = {};

		text_trap(&t, findings_names(all->findings), pi);
		set_cause(m, pi->time, text_cstr(&t));
		text_free(&t);
	} else if (!trap && pi->message.role == MESSAGE_REQUEST) {
		take_request(all, m, pi);
	} else if (!trap && m->sweep.port &&
		   exchange->asked.from >= m->sweep.when.from) {
		take_answer(all, m, pi);
	}
}

void sweeps_state(struct sweeps *all, const struct item *item)
{
	struct manager *m = item->state.logical == PORT_INIT ?
				    manager_of(all, item->port) :
				    NULL;

	/* The state is recorded a little late, and so often after its sweep began. */
	if (m && m->sweep.port && item->time - m->sweep.when.from < ERF_SECOND)
		m->sweep.cause = m->sweep.cause ?: xstrdup(OWN_PORT);
	else if (m)
		set_cause(m, item->time, OWN_PORT);
}

void sweeps_finish(struct sweeps *all)
{
	for (u32 i = 0; i < all->managers.count; i++) {
		struct manager *m = table_at(&all->managers, i);

		end_sweep(all, m);
		free(m->cause);
	}
}

static u32 unanswered(const struct sweep *sweep)
{
	return sweep->requests - min(sweep->requests, sweep->answers);
}

static void describe(struct text *t, const struct sweep *sweep)
{
	text_printf(t, "%s, %u request%s",
		    time_figure(sweep->when.to - sweep->when.from).text,
		    sweep->requests, plural(sweep->requests));
	if (sweep->sets)
		text_printf(t, ", %u of them Sets", sweep->sets);
	if (sweep->retries)
		text_printf(t, ", %u sent again", sweep->retries);
	if (unanswered(sweep))
		text_printf(t, ", %u unanswered", unanswered(sweep));
	text_printf(t, "; %s%s", sweep->cause ? "after " : "",
		    sweep->cause ?: "no trap came before it");
	for (u32 i = 0; i < sweep->nr_changes && i < SHOWN_CHANGES; i++)
		text_printf(t, "; %s", sweep->changes[i]);
	if (sweep->nr_changes > SHOWN_CHANGES)
		text_printf(t, "; %u more changes",
			    sweep->nr_changes - SHOWN_CHANGES);
}

void sweeps_screen(struct text *out, const struct sweeps *all)
{
	u64 first = all->count - min(all->count, SHOWN_SWEEPS);
	struct text t = {};

	if (all->count)
		text_str(out, "\nSweeps\n");
	for (u64 i = first; i < all->count; i++) {
		const struct sweep *sweep = &all->ring[i % MAX_SWEEPS];

		describe(&t, sweep);
		text_timed(out, sweep->when.from, &t);
	}
	text_more(out, first);
	text_free(&t);
}

static void sweep_object(struct text *out, const struct sweep *sweep)
{
	json_begin_object(out, NULL);
	json_string(out, "host", sweep->port->host);
	json_string(out, "adapter", sweep->port->name);
	json_number(out, "frame", frame_ref_number(sweep->frame_ref));
	json_seconds(out, "start", erf_time_to_ns(sweep->when.from));
	json_seconds(out, "length",
		     erf_time_to_ns(sweep->when.to - sweep->when.from));
	json_string(out, "cause", sweep->cause);
	json_number(out, "requests", sweep->requests);
	json_number(out, "sets", sweep->sets);
	json_number(out, "retries", sweep->retries);
	json_number(out, "unanswered", unanswered(sweep));
	json_number(out, "change_count", sweep->nr_changes);
	json_begin_array(out, "changes");
	for (u32 i = 0; i < sweep->nr_changes && i < MAX_CHANGES; i++)
		json_string(out, NULL, sweep->changes[i]);
	json_end_array(out);
	json_end_object(out);
}

void sweeps_json(struct text *out, const struct sweeps *all)
{
	u64 first = all->count - min(all->count, MAX_SWEEPS);

	json_begin_array(out, "sweeps");
	for (u64 i = first; i < all->count; i++)
		sweep_object(out, &all->ring[i % MAX_SWEEPS]);
	json_end_array(out);
	json_number(out, "sweeps_left_out", first);
}
