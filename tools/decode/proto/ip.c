// SPDX-License-Identifier: GPL-2.0
/* IPv4 and IPv6, in words. To what they carry, both are PART_IP. */
#include "decode/protocol.h"

#define IPV6_LEN 40
#define ICMP 1
#define TCP 6
#define UDP 17

/* @at is where the transport header lies in the packet. */
static void put_protocol(struct text *t, struct packet *p, enum field_id id,
			 s32 at)
{
	u64 protocol = field_value(p, id);
	u32 word;

	clause(t, field_value_name(p, id, protocol) ? " " : " protocol ", p,
	       id);
	if (!at || summary_inside(t, p, PART_IP) || !packet_word(p, at, &word))
		return;
	if (protocol == TCP || protocol == UDP) {
		clause_dec(t, " port ", word >> 16);
		clause_dec(t, " > ", word & 0xffff);
	} else if (protocol == ICMP && (word >> 24 == 8 || !(word >> 24))) {
		text_str(t, word >> 24 ? " echo request" : " echo reply");
	}
}

void ip_summary(struct text *t, struct packet *p)
{
	s32 at = p->at[PART_IP];
	u32 first, fragment;

	clause(t, " ", p, FIELD_IP_SRC);
	clause(t, " > ", p, FIELD_IP_DST);
	if (!packet_word(p, at, &first) || !packet_word(p, at + 4, &fragment))
		return;
	at += (first >> 24 & 0xf) * 4;
	put_protocol(t, p, FIELD_IP_PROTO, fragment & 0x1fff ? 0 : at);
	if (fragment & 0x3fff)
		text_str(t, " fragment");
}

void ipv6_summary(struct text *t, struct packet *p)
{
	clause(t, " ", p, FIELD_IPV6_SRC);
	clause(t, " > ", p, FIELD_IPV6_DST);
	put_protocol(t, p, FIELD_IPV6_NXT, p->at[PART_IPV6] + IPV6_LEN);
}
