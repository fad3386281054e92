// SPDX-License-Identifier: GPL-2.0
/* TCP, UDP and ICMP, in words. Their ports are written with the addresses. */
#include "decode/protocol.h"

void tcp_summary(struct text *t, struct packet *p)
{
	static const char letters[] = "FSRP.UEW"; /* as tcpdump has them */
	u64 flags;

	text_str(t, " TCP");
	if (!field_get(p, FIELD_TCP_FLAGS, &flags))
		return;
	text_str(t, flags & 0xff ? " [" : " [none");
	for (size_t bit = 0; letters[bit]; bit++)
		if (flags >> bit & 1)
			text_char(t, letters[bit]);
	text_char(t, ']');
}

void udp_summary(struct text *t, struct packet *p)
{
	text_str(t, " UDP");
}

static void put_type(struct text *t, struct packet *p, enum field_id type,
		     enum field_id code)
{
	clause(t,
	       field_value_name(p, type, field_value(p, type)) ? " " : " type ",
	       p, type);
	clause_if_set(t, ", code ", p, code);
}

void icmp_summary(struct text *t, struct packet *p)
{
	text_str(t, " ICMP");
	put_type(t, p, FIELD_ICMP_TYPE, FIELD_ICMP_CODE);
	clause(t, ", id ", p, FIELD_ICMP_IDENT);
	clause(t, ", seq ", p, FIELD_ICMP_SEQ);
}

void icmpv6_summary(struct text *t, struct packet *p)
{
	text_str(t, " ICMPv6");
	put_type(t, p, FIELD_ICMPV6_TYPE, FIELD_ICMPV6_CODE);
	clause(t, ", id ", p, FIELD_ICMPV6_IDENT);
	clause(t, ", seq ", p, FIELD_ICMPV6_SEQ);
}
