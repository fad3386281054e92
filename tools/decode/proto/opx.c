// SPDX-License-Identifier: GPL-2.0
/*
 * OPX. A packet does not say which release sent it, so it gets its number and
 * every name that fits.
 */
#include "decode/protocol.h"

#define OPX_FIRST_MESSAGE 0xeb

/* libfabric has numbered OPX's messages in three ways. */
enum { OPX_1_17, OPX_2_0, OPX_2_4, NR_OPX_RELEASES };

/* The next opcodes are the same message with the low bits as flags. */
struct opx_message {
	const char *name;
	u8 opcode[NR_OPX_RELEASES];
	bool has_flags;
};

static const struct opx_message opx_messages[] = {
	{ "MP_EAGER_NTH", { 0xf7, 0xef, 0xeb } },
	{ "INJECT", { 0xf8, 0xf0, 0xf0 }, true },
	{ "EAGER", { 0xf9, 0xf4, 0xf4 }, true },
	{ "MP_EAGER_FIRST", { 0xfa, 0xf8, 0xec }, true },
	{ "RZV_RTS", { 0xfb, 0xfc, 0xf8 }, true },
	{ "RZV_RTS_HFISVC", { 0, 0, 0xfc }, true },
};

static void put_opx_name(struct text *t, u32 release, u8 opcode)
{
	static const char *const since[] = { "1.17", "2.0", "2.4" };
	u8 tagged = release == OPX_1_17 ? 4 : 2;
	u8 flags = release == OPX_1_17 ? 4 : 3;

	for (size_t i = 0; i < ARRAY_SIZE(opx_messages); i++) {
		const struct opx_message *message = &opx_messages[i];
		u8 set = opcode ^ message->opcode[release];

		if (set & ~(message->has_flags ? flags : 0))
			continue;
		text_str(t, t->data[t->len - 1] == '(' ? "" : ", ");
		text_str(t, set & tagged ? "tagged " : "");
		text_str(t, message->name);
		text_str(t, " in ");
		text_str(t, since[release]);
	}
}

void opx_summary(struct text *t, struct packet *p)
{
	u8 opcode = field_value(p, FIELD_OPCODE);

	clause_hex(t, " OPX ", opcode);
	text_str(t, " (");
	for (u32 release = 0; release < NR_OPX_RELEASES; release++)
		put_opx_name(t, release, opcode);
	if (t->data[t->len - 1] == '(')
		t->len -= 2;
	else
		text_char(t, ')');
}

/* A message's header ends with its tag. */
void opx_keep(struct known_copy *k)
{
	if (k->opcode >= OPX_FIRST_MESSAGE)
		keep_list(k, k->p->at[PART_KDETH], BYTES({ 28, 36 }));
}
