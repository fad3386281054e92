// SPDX-License-Identifier: GPL-2.0
/* What packets say of hosts. Each is the word of whoever sent it. */
#include <endian.h>

#include "track/name_sources.h"

#define ATTR_NODE_DESCRIPTION 0x10
#define ATTR_NODE_INFO 0x11 /* and the SA's NodeRecord */
#define ATTR_PORT_INFO 0x15
#define ATTR_AGGREGATE 0x80

#define IPOIB_ARP 0x08060000

#define MAX_ROUTES BIT(16)
#define MAX_TAILS BIT(8)
#define DESCRIPTION_LEN 64
#define NODE_RECORD_MAX 128U

#define PSM_CONNECT_EPID 8
#define PSM_CONNECT_HOST 32
#define PSM_CONNECT_LEN 160

/* The node at the end of a directed route, whose LID comes last. */
struct directed_route {
	struct table_entry entry;
	struct host host;
};

/* The first @len bytes of a record, which @segment ended with. */
struct tail {
	struct table_entry entry;
	u32 segment;
	u32 len;
	u8 bytes[NODE_RECORD_MAX];
};

/* Few captures need these tables. */
static void *entry_of(struct table *table, size_t size, u32 limit,
		      struct table_key key)
{
	if (!table->size)
		*table = (struct table){ size, limit, table_evict_any };
	return table_get(table, key);
}

static u64 big_endian(const u8 *bytes, size_t len)
{
	u64 value = 0;

	while (len--)
		value = value << 8 | *bytes++;
	return value;
}

static const u8 *bytes_at(const struct packet *p, s32 at, u32 len)
{
	return packet_holds(p, at, len) ? p->span.data + at : NULL;
}

static void read_node_record(struct names *names, const u8 *record, bool opa,
			     u64 time)
{
	struct host host = {
		.lid = big_endian(record, opa ? 4 : 2),
		.guid = big_endian(record + (opa ? 32 : 24), 8),
	};

	host_set_name(&host, record + (opa ? 52 : 44), DESCRIPTION_LEN);
	names_learn_port(names, &host, NAME_PACKET, time);
}

/* Records run on from one segment into the next, and all segments are full. */
static void read_node_records(struct names *names, struct packet_info *pi)
{
	struct packet *p = &pi->packet;
	bool opa = field_value(p, FIELD_MAD_VERSION) == BASE_OPA;
	bool rmpp = field_value(p, FIELD_RMPP_ACTIVE);
	u32 least = (opa ? 52 : 44) + DESCRIPTION_LEN;
	u32 size = rmpp ? 8 * field_value(p, FIELD_SA_RECORD_SIZE) : least;
	u64 segment = rmpp ? field_value(p, FIELD_RMPP_SEGMENT) : 1;
	s32 at = p->at[PART_SA] + SA_HEADERS_LEN;
	s32 end = min(p->end, rmpp ? packet_records_end(p) : at + (s32)size);
	const struct table_key key = {
		stir2(pi->port->index, pair(pi->lids.source, pi->lids.dest)),
		field_value(p, FIELD_MAD_TID),
	};
	struct tail *tail;
	u32 before;

	if (size < least || size > NODE_RECORD_MAX || !segment ||
	    (rmpp && field_value(p, FIELD_RMPP_TYPE) != RMPP_DATA))
		return;
	tail = entry_of(&names->tails, sizeof(*tail), MAX_TAILS, key);
	before = (segment - 1) * ((opa ? 2048 : 256) - SA_HEADERS_LEN) % size;
	if (tail->segment + 1ULL != segment || tail->len != before) {
		at += (size - before) % size;
		tail->len = 0;
	}
	tail->segment = segment;
	while (at < end) {
		u32 len = min(size - tail->len, (u32)(end - at));

		memcpy(tail->bytes + tail->len, p->span.data + at, len);
		at += len;
		tail->len = (tail->len + len) % size;
		if (!tail->len)
			read_node_record(names, tail->bytes, opa, pi->time);
	}
}

static struct host *end_of_route(struct names *names, struct packet_info *pi)
{
	u32 count = 0;
	const u8 *hops = packet_hops(pi, FIELD_DR_PATH, &count);
	struct table_key key = {
		pair(pi->port->index, pi->inbound),
		pair(packet_field(pi, FIELD_DR_SLID),
		     packet_field(pi, FIELD_DR_DLID)),
	};
	struct directed_route *route;

	for (u32 i = 0; i < count; i++)
		key.b = stir(key.b, hops[i]);
	route = entry_of(&names->routes, sizeof(*route), MAX_ROUTES, key);
	return &route->host;
}

/* Returns whether the attribute was one that tells of the node. */
static bool read_attribute(struct packet *p, struct host *host)
{
	const u8 *description = field_bytes(p, FIELD_NODE_DESC, NULL);
	u64 guid = field_value(p, FIELD_NODE_PORT_GUID);

	if (guid && guid != host->guid)
		*host = (struct host){ .guid = guid };
	if (description)
		host_set_name(host, description, DESCRIPTION_LEN);
	return guid || description;
}

static void read_smp(struct names *names, struct packet_info *pi)
{
	u16 attribute = packet_field(pi, FIELD_MAD_ATTR);
	bool directed = packet_has(&pi->packet, PART_DR);
	struct host sender = { .lid = pi->lids.source }, *host;
	struct packet p;
	u32 lid;

	if (attribute != ATTR_NODE_DESCRIPTION && attribute != ATTR_NODE_INFO &&
	    attribute != ATTR_PORT_INFO && attribute != ATTR_AGGREGATE)
		return;
	host = directed ? end_of_route(names, pi) : &sender;
	packet_init(&p, pi->packet.rec);
	do {
		if (read_attribute(&p, host) && !directed)
			names_learn(names, host, NAME_PACKET, pi->time);
		lid = directed ? field_value(&p, FIELD_PORT_LID) : 0;
		host->lid = lid ?: host->lid;
		if (lid)
			names_learn_port(names, host, NAME_PACKET, pi->time);
	} while (packet_next_record(&p));
}

static void read_address(struct names *names, struct packet_info *pi, u32 lid,
			 enum field_id ipv4, enum field_id ipv6)
{
	struct in6_addr address;
	const u8 *bytes;
	u64 value;

	if (field_get(&pi->packet, ipv4, &value)) {
		address = address_from_ipv4(value);
	} else {
		bytes = field_bytes(&pi->packet, ipv6, NULL);
		if (!bytes)
			return;
		memcpy(&address, bytes, sizeof(address));
	}
	names_learn_address(names, lid, &address, pi->time);
}

static void read_mad(struct names *names, struct packet_info *pi)
{
	struct packet *p = &pi->packet;
	u32 first, attribute;
	u8 class;

	if (!packet_word(p, p->layers.payload, &first) ||
	    !packet_word(p, p->layers.payload + 16, &attribute))
		return;
	class = first >> 16;
	if (class == CLASS_CM && packet_has(p, PART_CM_IP)) {
		read_address(names, pi, pi->lids.source, FIELD_CM_IP_SRC4,
			     FIELD_CM_IP_SRC6);
		read_address(names, pi, pi->lids.dest, FIELD_CM_IP_DST4,
			     FIELD_CM_IP_DST6);
	} else if (class == CLASS_SM || class == CLASS_SM_DIRECTED) {
		read_smp(names, pi);
	} else if (class == CLASS_SA && attribute >> 16 == ATTR_NODE_INFO &&
		   packet_has(p, PART_SA) &&
		   !field_value(p, FIELD_MAD_STATUS)) {
		read_node_records(names, pi);
	}
}

/* The sender's hardware address is a QP, and a GID that ends in its GUID. */
static void read_arp(struct names *names, struct packet_info *pi)
{
	const u8 *arp = bytes_at(&pi->packet, pi->packet.at[PART_ARP], 32);
	struct host host = { .lid = pi->lids.source };

	if (!arp)
		return;
	host.guid = big_endian(arp + 20, 8);
	host.addresses[0] = address_from_ipv4(big_endian(arp + 28, 4));
	names_learn(names, &host, NAME_PACKET, pi->time);
}

/* A router sends from others' addresses, but takes one off the hop limit. */
static bool is_first_hop(u8 hop_limit)
{
	return hop_limit == 64 || hop_limit == 128 || hop_limit == 255;
}

/* The sender of an IP packet, unless it has been routed. Returns its length or 0. */
static u32 read_sender(const u8 *packet, u32 known, u32 payload,
		       struct in6_addr *address)
{
	const u8 *ip = packet + payload + OPA_IPOIB_LEN;
	u32 room = known - payload - OPA_IPOIB_LEN;

	if (room >= 16 && *ip >> 4 == 4 && is_first_hop(ip[8])) {
		*address = address_from_ipv4(0);
		memcpy(&address->s6_addr32[3], ip + 12, 4);
		return big_endian(ip + 2, 2);
	}
	if (room < 24 || *ip >> 4 != 6 || !is_first_hop(ip[7]))
		return 0;
	memcpy(address, ip + 8, sizeof(*address));
	return 40 + big_endian(ip + 4, 2);
}

/* Applications' messages can begin as IPoIB does, so the length must agree. */
static void read_ipoib(struct names *names, struct packet_info *pi)
{
	struct packet *p = &pi->packet;
	struct in6_addr address;
	u32 len = read_sender(p->span.data, p->view.known, p->layers.payload,
			      &address);

	if (packet_has(p, PART_ARP))
		read_arp(names, pi);
	else if (len && OPA_IPOIB_LEN + len == packet_payload_len(p))
		names_learn_address(names, pi->lids.source, &address, pi->time);
}

/* OPX has other uses for these opcodes. PSM2's endpoint id holds its LID. */
static void read_psm_connect(struct names *names, struct packet_info *pi)
{
	const u8 *payload = bytes_at(&pi->packet, pi->packet.layers.payload,
				     PSM_CONNECT_LEN);
	const struct host *known = host_at(names, pi->lids.source);
	struct host host = { .lid = pi->lids.source };
	u64 epid;

	/* A job in a container has a name of its own. Another host has another GUID. */
	if (!payload || (known && known->guid && *known->name))
		return;
	memcpy(&epid, payload + PSM_CONNECT_EPID, sizeof(epid));
	epid = le64toh(epid);
	if ((epid >> 16 & ((epid & 7) == 1 ? 0xffff : 0xffffff)) != host.lid)
		return;
	host_set_name(&host, payload + PSM_CONNECT_HOST,
		      PSM_CONNECT_LEN - PSM_CONNECT_HOST);
	names_learn(names, &host, NAME_PACKET, pi->time);
}

bool names_may_learn(const struct names *names, const u8 *packet, u32 known,
		     struct opasnc_layers layers)
{
	struct in6_addr address;
	u32 first;

	if (layers.payload + 4 > known)
		return false;
	first = big_endian(packet + layers.payload, 4);
	if (layers.present & LAYER(MAD))
		return (u8)(first >> 16) == CLASS_CM || first & METHOD_RESPONSE;
	if (first == IPOIB_ARP || !(layers.present & LAYER(9B)))
		return true;
	return read_sender(packet, known, layers.payload, &address) &&
	       !host_has_address(host_at(names, big_endian(packet + 6, 2)),
				 &address);
}

void names_take_packet(struct names *names, struct packet_info *pi)
{
	if (pi->transport == TRANSPORT_MAD)
		read_mad(names, pi);
	else if (opcode_is_psm_connect(pi->opcode))
		read_psm_connect(names, pi);
	else
		read_ipoib(names, pi);
}
