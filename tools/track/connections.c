// SPDX-License-Identifier: GPL-2.0
#include "stream/port.h"
#include "track/connections.h"

#define MAX_CONNECTIONS BIT(18)

/* A connection's entry is used again when the table is full; see @serial. */
struct by_qp {
	struct table_entry entry;
	struct connection *connection;
	u32 serial;
};

void connections_init(struct connections *all)
{
	all->table = (struct table){ sizeof(struct connection), MAX_CONNECTIONS,
				     table_evict_any };
	all->by_qp = (struct table){ sizeof(struct by_qp), 2 * MAX_CONNECTIONS,
				     table_evict_any };
}

void connections_free(struct connections *all)
{
	table_free(&all->table);
	table_free(&all->by_qp);
}

static struct table_key qp_key(const struct port *port, struct lids lids,
			       u32 qp)
{
	return (struct table_key){ pair(port->index, qp),
				   pair(lids.source, lids.dest) };
}

static struct connection *find(const struct connections *all,
			       const struct port *port, struct lids lids,
			       u32 qp)
{
	const struct by_qp *found =
		table_find(&all->by_qp, qp_key(port, lids, qp));

	if (!found || found->connection->serial != found->serial)
		return NULL;
	found->connection->entry.recent = true;
	return found->connection;
}

void connections_prefetch(const struct connections *all,
			  const struct glimpse *g, u32 step)
{
	const struct by_qp *found = table_prefetch(
		&all->by_qp, qp_key(g->port, g->lids, g->qp), step);

	if (found)
		prefetch_all(found->connection, sizeof(*found->connection));
}

const struct connection *connection_of(const struct connections *all,
				       const struct port *port,
				       struct lids lids, u32 qp)
{
	return find(all, port, lids, qp);
}

static void mark_served(struct connections *all, u32 qp)
{
	all->nr_served += !connections_may_serve(all, qp);
	all->served[qp % SERVED_BITS / 64] |= BIT_ULL(qp % 64);
}

void connections_expect(struct connections *all, const struct ownership *is)
{
	if (!service_of_ownership(is))
		return;
	mark_served(all, is->local.qp);
	mark_served(all, is->peer.qp);
}

/* From now on, packets to this end's QP are the connection's. */
static void attach(struct connections *all, const struct port *port,
		   struct connection *c, int end)
{
	const struct lids lids = { c->ends[!end].lid, c->ends[end].lid };
	struct by_qp *entry =
		table_get(&all->by_qp, qp_key(port, lids, c->ends[end].qp));

	entry->connection = c;
	entry->serial = c->serial;
	if (c->kind)
		mark_served(all, c->ends[end].qp);
}

static void read_address(struct packet *p, struct endpoint *end,
			 enum field_id ipv4, enum field_id ipv6,
			 enum field_id port)
{
	const u8 *bytes = field_bytes(p, ipv6, NULL);
	u64 address;

	if (bytes)
		memcpy(&end->address, bytes, sizeof(end->address));
	else if (field_get(p, ipv4, &address))
		end->address = address_from_ipv4(address);
	end->port = field_value(p, port);
}

static struct table_key handshake_key(struct packet_info *pi, u32 client,
				      enum field_id id)
{
	return (struct table_key){ pi->port->index,
				   pair(client, packet_field(pi, id)) };
}

struct connection *connections_request(struct connections *all,
				       struct packet_info *pi)
{
	struct connection *c =
		table_get(&all->table, handshake_key(pi, pi->lids.source,
						     FIELD_CM_LOCAL_ID));
	u32 qp = packet_field(pi, FIELD_CM_REQ_QP);
	struct packet *p = &pi->packet;
	u64 retries;

	pi->connection = c;
	/* A REQ that is sent again can cross its REP. */
	if (c->serial && c->ends[CLIENT].qp == qp)
		return c;
	*c = (struct connection){
		.entry = c->entry,
		.ends = { { pi->lids.source, qp }, { pi->lids.dest } },
		.service = field_value(p, FIELD_CM_REQ_SERVICE),
		.serial = ++all->serial,
	};
	c->kind = service_of_id(c->service);
	if (field_get(p, FIELD_CM_REQ_RETRIES, &retries))
		c->tries = retries + 1;
	read_address(p, &c->ends[CLIENT], FIELD_CM_IP_SRC4, FIELD_CM_IP_SRC6,
		     FIELD_CM_IP_SPORT);
	read_address(p, &c->ends[SERVER], FIELD_CM_IP_DST4, FIELD_CM_IP_DST6,
		     FIELD_CM_IP_DPORT);
	return c;
}

void connections_reply(struct connections *all, struct packet_info *pi)
{
	struct connection *c =
		table_find(&all->table, handshake_key(pi, pi->lids.dest,
						      FIELD_CM_REMOTE_ID));
	u64 qp;

	pi->connection = c;
	if (!c || !field_get(&pi->packet, FIELD_CM_REP_QP, &qp))
		return;
	c->ends[SERVER].qp = qp;
	attach(all, pi->port, c, CLIENT);
	attach(all, pi->port, c, SERVER);
	pi->connects = true;
}

/* One that no packets of a handshake have begun. */
static struct connection *add_told(struct connections *all,
				   const struct port *port,
				   const struct handshake *handshake)
{
	const struct endpoint *ends = handshake->ends;
	const struct table_key key = {
		pair(1, port->index),
		pair(ends[CLIENT].lid, ends[CLIENT].qp),
	};
	struct connection *c = table_get(&all->table, key);

	*c = (struct connection){
		.entry = c->entry,
		.ends = { ends[CLIENT], ends[SERVER] },
		.service = handshake->service,
		.kind = service_of_id(handshake->service),
		.serial = ++all->serial,
	};
	attach(all, port, c, CLIENT);
	attach(all, port, c, SERVER);
	return c;
}

void connections_learn(struct connections *all, const struct port *port,
		       const struct handshake *handshake)
{
	const struct endpoint *ends = handshake->ends;
	const struct lids lids = { ends[SERVER].lid, ends[CLIENT].lid };
	const struct connection *known = find(all, port, lids, ends[CLIENT].qp);

	if (!known || known->ends[SERVER].qp != ends[SERVER].qp ||
	    known->ends[CLIENT].port != ends[CLIENT].port ||
	    known->service != handshake->service)
		add_told(all, port, handshake);
}

/* False if it is an earlier user's, or was made before its ports were known. */
static bool fits(const struct connection *c, const struct ownership *is,
		 u32 lid)
{
	int own = c->ends[SERVER].lid == lid &&
		  c->ends[SERVER].qp == is->local.qp;

	return c->ends[own].qp == is->local.qp &&
	       c->ends[!own].qp == is->peer.qp &&
	       (!c->owned || c->pid == is->owner.pid) &&
	       (!is->peer.port || c->ends[SERVER].port == is->peer.port ||
		c->ends[SERVER].port == is->local.port);
}

static noinline struct connection *adopt(struct connections *all,
					 const struct port *port,
					 struct connection *c,
					 const struct ownership *is, u32 lid)
{
	int own = ownership_serves(is) ? SERVER : CLIENT;
	struct handshake told = {};

	if (!c) {
		told.ends[own] = is->local;
		told.ends[own].lid = lid;
		told.ends[!own] = is->peer;
		c = add_told(all, port, &told);
	}
	c->kind = c->kind ?: service_of_ownership(is);
	c->pid = is->owner.pid;
	c->owned = true;
	return c;
}

static void note_tcp_ports(struct connection *c, struct packet_info *pi)
{
	u32 from, to;

	if (pi->opcode != OP_SEND_FIRST && pi->opcode != OP_SEND_ONLY)
		return;
	from = packet_field(pi, FIELD_TCP_SRCPORT);
	to = packet_field(pi, FIELD_TCP_DSTPORT);
	c->tcp_ports[pi->inbound] = pi->inbound ? to << 16 | from :
						  from << 16 | to;
}

void connections_take(struct connections *all, struct packet_info *pi,
		      const struct ownership *is)
{
	struct connection *c = find(all, pi->port, pi->lids, pi->qp);
	u32 lid = pi->inbound ? pi->lids.dest : pi->lids.source;

	if (is && c && !is->ended && !fits(c, is, lid))
		c = NULL;
	if (is && (!c || !c->owned))
		c = adopt(all, pi->port, c, is, lid);
	if (c && c->kind == SERVICE_IPOIB)
		note_tcp_ports(c, pi);
	pi->connection = c;
}

u32 connection_tcp_ports(const struct packet_info *pi)
{
	bool answers = opcode_is_rc_response(pi->opcode);

	return pi->connection ?
		       pi->connection->tcp_ports[pi->inbound != answers] :
		       0;
}

static bool get_tcp_ports(struct packet_info *pi, struct learnt_value *value)
{
	value->number = connection_tcp_ports(pi);
	return value->number;
}

const struct learnt_field connection_fields[] = {
	{ LEARNT("ipoib.ports", HEX, 32), .only_in = "rc",
	  .taught_by = "rc and ipoib", .get = get_tcp_ports,
	  .unprinted = true },
	{}
};
