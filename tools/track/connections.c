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

static bool may_go(void *owner, void *entry)
{
	return true;
}

void connections_init(struct connections *all)
{
	all->table = (struct table){ sizeof(struct connection), MAX_CONNECTIONS,
				     may_go };
	all->by_qp = (struct table){ sizeof(struct by_qp), 2 * MAX_CONNECTIONS,
				     may_go };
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

const struct connection *connection_of(const struct connections *all,
				       const struct port *port,
				       struct lids lids, u32 qp)
{
	const struct by_qp *found =
		table_find(&all->by_qp, qp_key(port, lids, qp));

	if (!found || found->connection->serial != found->serial)
		return NULL;
	found->connection->entry.recent = true;
	return found->connection;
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

void connections_request(struct connections *all, struct packet_info *pi)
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
		return;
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

void connections_learn(struct connections *all, const struct port *port,
		       const struct handshake *handshake)
{
	const struct endpoint *ends = handshake->ends;
	const struct lids lids = { ends[SERVER].lid, ends[CLIENT].lid };
	const struct connection *known =
		connection_of(all, port, lids, ends[CLIENT].qp);
	const struct table_key key = {
		pair(1, port->index),
		pair(ends[CLIENT].lid, ends[CLIENT].qp),
	};
	struct connection *c;

	if (known && known->ends[SERVER].qp == ends[SERVER].qp &&
	    known->ends[CLIENT].port == ends[CLIENT].port &&
	    known->service == handshake->service)
		return;
	c = table_get(&all->table, key);
	*c = (struct connection){
		.entry = c->entry,
		.ends = { ends[CLIENT], ends[SERVER] },
		.service = handshake->service,
		.kind = service_of_id(handshake->service),
		.serial = ++all->serial,
	};
	attach(all, port, c, CLIENT);
	attach(all, port, c, SERVER);
}
