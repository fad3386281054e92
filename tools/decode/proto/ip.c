// SPDX-License-Identifier: GPL-2.0
/* IPv4 and IPv6, in words. To what they carry, both are PART_IP. */
#include "decode/protocol.h"

#define IP_FRAGMENT 0x3fff /* more follow, or it is not the first */

static void put_ends(struct text *t, struct packet *p, enum field_id source,
		     enum field_id dest)
{
	bool tcp = packet_has(p, PART_TCP);

	clause(t, " ", p, source);
	clause(t, ".", p, tcp ? FIELD_TCP_SRCPORT : FIELD_UDP_SRCPORT);
	clause(t, " > ", p, dest);
	clause(t, ".", p, tcp ? FIELD_TCP_DSTPORT : FIELD_UDP_DSTPORT);
}

static void put_protocol(struct text *t, struct packet *p, enum field_id id)
{
	if (!summary_inside(t, p, PART_IP))
		clause(t,
		       field_value_name(p, id, field_value(p, id)) ?
			       " " :
			       " protocol ",
		       p, id);
}

void ip_summary(struct text *t, struct packet *p)
{
	u32 word;

	put_ends(t, p, FIELD_IP_SRC, FIELD_IP_DST);
	put_protocol(t, p, FIELD_IP_PROTO);
	if (packet_word(p, p->at[PART_IP] + 4, &word) && word & IP_FRAGMENT)
		text_str(t, ", fragment");
}

void ipv6_summary(struct text *t, struct packet *p)
{
	put_ends(t, p, FIELD_IPV6_SRC, FIELD_IPV6_DST);
	put_protocol(t, p, FIELD_IPV6_NXT);
}
