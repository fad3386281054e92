// SPDX-License-Identifier: GPL-2.0
#include "decode/summary.h"
#include "report/traps.h"
#include "track/mad.h"

/* What a healthy fabric says of its groups, names and capabilities. */
static bool is_routine(u64 number)
{
	return (number >= 64 && number <= 67) || number == 144 ||
	       number == 145 || number == 2049;
}

bool packet_is_trap(struct packet_info *pi)
{
	return pi->begins && !pi->retried &&
	       mad_method(&pi->message.request) == METHOD_TRAP &&
	       field_row(&pi->packet, FIELD_NOTICE_TRAP);
}

static u32 issuer_of(struct packet_info *pi)
{
	return packet_field(pi, FIELD_NOTICE_LID) ?: pi->lids.source;
}

void text_trap(struct text *t, const struct names *names,
	       struct packet_info *pi)
{
	text_printf(t, "trap %llu (%s) from %s",
		    packet_field(pi, FIELD_NOTICE_TRAP),
		    notice_name(&pi->packet) ?: "unknown",
		    host_label(names, issuer_of(pi), pi->time).text);
}

static void describe(struct text *t, const struct names *names,
		     struct packet_info *pi)
{
	u32 sender = packet_field(pi, FIELD_TRAP_SENDER);
	u32 receiver = packet_field(pi, FIELD_TRAP_RECEIVER);

	text_trap(t, names, pi);
	clause_if_set(t, ", port ", &pi->packet, FIELD_TRAP_PORT);
	clause_if_set(t, ", about P_Key ", &pi->packet, FIELD_TRAP_PKEY);
	if (sender)
		text_printf(t, ", in a packet from %s",
			    host_label(names, sender, pi->time).text);
	if (sender && receiver)
		text_printf(t, " to %s",
			    host_label(names, receiver, pi->time).text);
}

void traps_note(struct findings *findings, struct packet_info *pi)
{
	static const enum field_id details[] = {
		FIELD_NOTICE_TRAP,
		FIELD_TRAP_PORT,
		FIELD_TRAP_PKEY,
		FIELD_TRAP_SENDER,
	};
	struct claim claim = packet_claim(pi, FINDING_TRAP, 0);
	struct evidence *evidence;
	struct text t = {};
	u64 number;

	if (!field_get(&pi->packet, FIELD_NOTICE_TRAP, &number) ||
	    is_routine(number))
		return;
	claim.lids.source = issuer_of(pi);
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		claim.what = stir(claim.what, packet_field(pi, details[i]));
	evidence = findings_add(findings, &claim);
	if (!evidence)
		return;
	describe(&t, findings_names(findings), pi);
	evidence_take_words(evidence, &t);
	evidence_about(evidence, "SM", "Trap");
}
