// SPDX-License-Identifier: GPL-2.0
#include "decode/value_names.h"

#define VALUE_NAMES_IF ROW_AS_NAMES
#include "decode/protocols.def"

const char *name_of(const struct value_names *names, u64 value)
{
	const struct value_name *name = names->list;

	/* Many tables begin with 0, 1, 2 and so on. */
	if (value < names->count && name[value].value == value)
		return name[value].text;
	for (u32 count = names->count; count > 1; count -= count / 2)
		if (name[count / 2].value <= value)
			name += count / 2;
	return name->value == value ? name->text : NULL;
}

const char *opcode_name[256];

static __attribute__((constructor)) void index_opcodes(void)
{
	for (u32 i = 0; i < opcode_names.count; i++)
		opcode_name[opcode_names.list[i].value] =
			opcode_names.list[i].text;
}
