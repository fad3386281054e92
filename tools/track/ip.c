// SPDX-License-Identifier: GPL-2.0
#include "track/ip.h"
#include "track/knowledge.h"

#define ARP_REQUEST 1
#define ARP_SOURCE 28
#define ARP_TARGET 52
#define ICMP_HEADER_LEN 8
#define IPV6_HEADER_LEN 40

enum { TCP_SYN = 0x02, TCP_RST = 0x04, TCP_ACK = 0x10 };

/* ICMPv6's types are told from ICMP's by this bit. */
#define V6 0x100
enum {
	ECHO_REPLY = 0,
	UNREACHABLE = 3,
	ECHO = 8,
	UNREACHABLE6 = V6 | 1,
	ECHO6 = V6 | 128,
	ECHO_REPLY6,
	SOLICITATION = V6 | 135,
	ADVERTISEMENT,
};

enum { PORT_UNREACHABLE = 3, TOO_BIG = 4, PORT_UNREACHABLE6 = 4 };

/*
 * A request's operation is one of these, then a port. Its detail is the address
 * that it is for.
 */
enum asked { ASKED_ARP, ASKED_NEIGHBOR, ASKED_PING, ASKED_TCP, ASKED_UDP };
#define REFUSAL BIT(24)

/* A refusal's status is 0 if the port is closed, and else this and ICMP's code. */
#define BY_ICMP 0x100

/* An IP packet, or the start of one that an ICMP error quotes. */
struct datagram {
	struct in6_addr source;
	struct in6_addr dest;
	u8 protocol;
	u32 l4[3]; /* the first words of what it carries */
};

static bool read_address(struct packet *p, s32 at, bool ipv6,
			 struct in6_addr *address)
{
	*address = (struct in6_addr){ .s6_addr32[2] = htonl(0xffff) };
	for (int i = ipv6 ? 0 : 3; i < 4; i++, at += 4) {
		u32 word;

		if (!packet_word(p, at, &word))
			return false;
		address->s6_addr32[i] = htonl(word);
	}
	return true;
}

/* Its header is at @at. What it carries follows that, unless @l4 says where. */
static bool read_datagram(struct packet *p, s32 at, s32 l4, struct datagram *d)
{
	u32 first, word;
	bool ipv6;

	if (!packet_word(p, at, &first))
		return false;
	ipv6 = first >> 28 == 6;
	if (!packet_word(p, at + (ipv6 ? 4 : 8), &word))
		return false;
	d->protocol = word >> (ipv6 ? 8 : 16);
	l4 = l4 ?: at + (ipv6 ? IPV6_HEADER_LEN : (s32)(first >> 24 & 0xf) * 4);
	if (!packet_word(p, l4 + 8, &d->l4[2]))
		d->l4[2] = 0;
	return read_address(p, at + (ipv6 ? 8 : 12), ipv6, &d->source) &&
	       read_address(p, at + (ipv6 ? 24 : 16), ipv6, &d->dest) &&
	       packet_word(p, l4, &d->l4[0]) &&
	       packet_word(p, l4 + 4, &d->l4[1]);
}

static u64 stir_address(u64 hash, const struct in6_addr *address)
{
	u64 words[2];

	memcpy(words, address, sizeof(words));
	return stir(stir(hash, words[0]), words[1]);
}

/* @d goes the way of the request, whichever way the packet does. */
static bool set_message(struct packet_info *pi, enum message_role role,
			enum asked asked, const struct datagram *d)
{
	struct message *message = &pi->message;
	bool has_port = asked >= ASKED_TCP;

	message->role = role;
	message->scope = asked;
	message->id = stir_address(0, &d->dest);
	if (asked >= ASKED_PING)
		message->id = stir(stir_address(message->id, &d->source),
				   d->l4[!has_port]);
	message->request.lids = pi->lids;
	message->request.operation = asked << 16 |
				     (has_port ? (u16)d->l4[0] : 0);
	if (asked == ASKED_TCP)
		message->request.argument = d->l4[1];
	memcpy(message->request.detail, &d->dest, sizeof(d->dest));
	return true;
}

static struct datagram reversed(const struct datagram *d)
{
	return (struct datagram){ d->dest,
				  d->source,
				  d->protocol,
				  { d->l4[0] << 16 | d->l4[0] >> 16,
				    d->l4[1] } };
}

/*
 * Everyone hears a request for an address, but only the asker hears the answer.
 * A host that announces its own address, or checks that it is free, wants none.
 */
static bool ask_address(struct packet_info *pi, enum asked asked,
			const struct datagram *d)
{
	bool anonymous =
		IN6_IS_ADDR_UNSPECIFIED(&d->source) ||
		(IN6_IS_ADDR_V4MAPPED(&d->source) && !d->source.s6_addr32[3]);

	if (pi->inbound || anonymous ||
	    IN6_ARE_ADDR_EQUAL(&d->source, &d->dest))
		return false;
	set_message(pi, MESSAGE_REQUEST, asked, d);
	pi->message.request.lids.dest = 0;
	return true;
}

static bool read_arp(struct packet_info *pi)
{
	struct packet *p = &pi->packet;
	struct datagram d = {};

	if (!read_address(p, p->at[PART_ARP] + ARP_SOURCE, false, &d.source) ||
	    !read_address(p, p->at[PART_ARP] + ARP_TARGET, false, &d.dest))
		return false;
	if (field_value(p, FIELD_ARP_OPCODE) == ARP_REQUEST)
		return ask_address(pi, ASKED_ARP, &d);
	d = reversed(&d);
	return set_message(pi, MESSAGE_REPLY, ASKED_ARP, &d);
}

static bool read_neighbor(struct packet_info *pi, struct datagram *d, bool asks)
{
	if (!read_address(&pi->packet, pi->packet.layers.l4 + ICMP_HEADER_LEN,
			  true, &d->dest))
		return false;
	return asks ? ask_address(pi, ASKED_NEIGHBOR, d) :
		      set_message(pi, MESSAGE_REPLY, ASKED_NEIGHBOR, d);
}

static void refuse(struct packet_info *pi, u64 status)
{
	pi->message.failure = FAILURE_REFUSED;
	pi->message.status = status;
	pi->message.request.operation |= REFUSAL;
}

/* A late answer draws one too, when its asker has closed its port. */
static bool read_unreachable(struct packet_info *pi, u8 code, bool closed)
{
	struct packet *p = &pi->packet;
	struct datagram d;

	if (!read_datagram(p, p->layers.l4 + ICMP_HEADER_LEN, 0, &d))
		return false;
	if (d.protocol == IPPROTO_TCP)
		set_message(pi, MESSAGE_REPLY, ASKED_TCP, &d);
	else if (d.protocol == IPPROTO_ICMP || d.protocol == IPPROTO_ICMPV6)
		set_message(pi, MESSAGE_REPLY, ASKED_PING, &d);
	else if (d.protocol == IPPROTO_UDP &&
		 (u16)d.l4[0] < FIRST_EPHEMERAL_PORT)
		set_message(pi, MESSAGE_OTHER, ASKED_UDP, &d);
	else
		return false;
	refuse(pi, closed && d.protocol == IPPROTO_UDP ? 0 : BY_ICMP | code);
	return true;
}

static bool read_icmp(struct packet_info *pi, struct datagram *d, bool ipv6)
{
	u8 code = d->l4[0] >> 16;

	switch ((ipv6 ? V6 : 0) | d->l4[0] >> 24) {
	case ECHO:
	case ECHO6:
		return !packet_is_multicast(pi) &&
		       set_message(pi, MESSAGE_REQUEST, ASKED_PING, d);
	case ECHO_REPLY:
	case ECHO_REPLY6:
		*d = reversed(d);
		return set_message(pi, MESSAGE_REPLY, ASKED_PING, d);
	case SOLICITATION:
		return read_neighbor(pi, d, true);
	case ADVERTISEMENT:
		return read_neighbor(pi, d, false);
	case UNREACHABLE:
		return code != TOO_BIG &&
		       read_unreachable(pi, code, code == PORT_UNREACHABLE);
	case UNREACHABLE6:
		return read_unreachable(pi, code, code == PORT_UNREACHABLE6);
	}
	return false;
}

/* A reset is only a refusal if it answers a SYN. */
static bool read_tcp(struct knowledge *k, struct packet_info *pi,
		     const struct datagram *d, u8 flags)
{
	const struct datagram back = reversed(d);
	const struct exchange *syn;

	if (flags == TCP_SYN)
		return set_message(pi, MESSAGE_REQUEST, ASKED_TCP, d);
	set_message(pi, MESSAGE_REPLY, ASKED_TCP, &back);
	syn = exchanges_find(&k->exchanges, pi->port, &protocol_ip,
			     pi->message.id, pi->message.scope);
	if (flags & TCP_RST && syn && syn->state != EXCHANGE_DONE &&
	    syn->request.argument + 1 == d->l4[2])
		refuse(pi, 0);
	return true;
}

static u8 tcp_flags(struct packet_info *pi)
{
	return packet_field(pi, FIELD_TCP_FLAGS) &
	       (TCP_SYN | TCP_RST | TCP_ACK);
}

static bool ip_read(struct knowledge *k, struct packet_info *pi)
{
	struct packet *p = &pi->packet;
	bool tcp = packet_has(p, PART_TCP);
	struct datagram d;

	if (!packet_has(p, PART_IPOIB) || packet_has(p, PART_UDP) ||
	    (tcp && !(tcp_flags(pi) & ~TCP_ACK)))
		return false;
	if (!(p->layers.present & L4_LAYERS))
		return packet_has(p, PART_ARP) && read_arp(pi);
	if (!read_datagram(p, p->layers.payload + OPA_IPOIB_LEN, p->layers.l4,
			   &d))
		return false;
	return tcp ? read_tcp(k, pi, &d, tcp_flags(pi)) :
		     read_icmp(pi, &d, packet_has(p, PART_ICMPV6));
}

static void ip_name(struct text *class, struct text *operation, u32 number)
{
	static const char *const names[][2] = {
		[ASKED_ARP] = { "ARP", "request" },
		[ASKED_NEIGHBOR] = { "ICMPv6", "neighbor solicitation" },
		[ASKED_PING] = { "ICMP", "ping" },
		[ASKED_TCP] = { "TCP", "SYN" },
		[ASKED_UDP] = { "UDP", "datagram" },
	};
	const char *const *name = names[(u8)(number >> 16)];

	text_str(class, name[0]);
	if (class == operation)
		text_char(class, ' ');
	text_str(operation, name[1]);
}

static void ip_describe(struct text *t, const struct request *request,
			const struct names *names, u64 time)
{
	bool refusal = request->operation & REFUSAL;
	const struct lids lids = request->lids;
	struct endpoint server = { refusal ? lids.source : lids.dest };
	char text[INET6_ADDRSTRLEN];
	u16 port = request->operation;

	memcpy(&server.address, request->detail, sizeof(server.address));
	ip_name(t, t, request->operation);
	text_printf(
		t, " from %s %s ",
		host_label(names, refusal ? lids.dest : lids.source, time).text,
		server.lid ? "to" : "for");
	if (server.lid)
		text_str(t, host_label_with(names, server.lid, time,
					    &server.address)
				    .text);
	else
		text_str(t, address_format(&server.address, text));
	if (port) {
		text_char(t, ' ');
		text_ip_port(t, port);
	}
}

static void ip_explain(struct text *t, struct packet_info *pi)
{
	if (pi->message.status)
		text_printf(
			t,
			"was refused by a firewall or a router: ICMP unreachable, code %u",
			(u8)pi->message.status);
	else
		text_str(t, "was refused: nothing listens there");
}

const struct protocol protocol_ip = {
	.transports = BIT(TRANSPORT_IPOIB),
	.patience = 2 * ERF_SECOND,
	.incidental = true,
	.read = ip_read,
	.name = ip_name,
	.describe = ip_describe,
	.explain = ip_explain,
};
