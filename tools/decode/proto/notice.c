// SPDX-License-Identifier: GPL-2.0
/* The known bytes of notices and traps. */
#include "decode/proto/mad.h"

/* clang-format off */
/* By its number, what follows a notice's header. */
static const struct attribute_bytes traps[] = {
	{ 64, BYTES({ 32, 48 }), BYTES({ 16, 32 }) },
	{ 65, BYTES({ 32, 48 }), BYTES({ 16, 32 }) },
	{ 66, BYTES({ 32, 48 }), BYTES({ 16, 32 }) },
	{ 67, BYTES({ 32, 48 }), BYTES({ 16, 32 }) },
	{ 128, BYTES({ 32, 36 }), BYTES({ 10, 12 }) },
	{ 129, BYTES({ 32, 37 }), BYTES({ 12, 15 }) },
	{ 130, BYTES({ 32, 37 }), BYTES({ 12, 15 }) },
	{ 131, BYTES({ 32, 37 }), BYTES({ 12, 15 }) },
	{ 144, BYTES({ 32, 40 }, { 42, 46 }), BYTES({ 12, 22 }) },
	{ 145, BYTES({ 32, 44 }), BYTES({ 12, 14 }, { 16, 24 }) },
	{ 256, BYTES({ 32, 48 }, { 56, 86 }), BYTES({ 12, 24 }) },
	{ 257, BYTES({ 32, 45 }, { 48, 88 }), BYTES({ 12, 60 }) },
	{ 258, BYTES({ 32, 40 }, { 44, 45 }, { 48, 88 }),
	       BYTES({ 12, 16 }, { 20, 60 }) },
	{ 259, BYTES({ 32, 45 }, { 48, 88 }) },
	{ 2048, BYTES({ 32, 36 }) },
	{}
};

/* clang-format on */

const char *notice_name(struct packet *p)
{
	u64 number;

	if (!field_get(p, FIELD_NOTICE_TRAP, &number))
		return NULL;
	if (field_value(p, FIELD_TRAP_NEW_DESCRIPTION))
		return "new node description";
	return name_of(&trap_names, number);
}

void keep_notice(const struct known_copy *k)
{
	s32 at = k->p->at[PART_NOTICE];

	keep_range(k, at, at + (k->opa ? 12 : 10));
	if (k->opa)
		keep_range(k, at + 16, at + 32);
	keep_attribute(k, traps, field_value(k->p, FIELD_NOTICE_TRAP), at, 0);
}
