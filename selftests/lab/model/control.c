// SPDX-License-Identifier: GPL-2.0
/*
 * The lab's own switches, which no real adapter has. The guest writes a line,
 * "COMMAND [OPTION=NUMBER...]", into spare PCI configuration space, and reads
 * the answer from the same place.
 */
#include "model.h"

#include "qemu/cutils.h"

#define WINDOW 0x800
#define WINDOW_SIZE 0x100

#define OPTION(name, min, max)                                      \
	{                                                           \
#name "=", offsetof(struct options, name), min, max \
	}

static const struct {
	const char *prefix;
	size_t offset;
	long min, max;
} known[] = {
	OPTION(from, 0, ADAPTERS - 1), OPTION(opcode, 0, 0xff),
	OPTION(qp, 0, 0xffffff),       OPTION(skip, 0, INT_MAX),
	OPTION(every, 1, INT_MAX),     OPTION(count, 1, INT_MAX),
	OPTION(type, TYPE_ERROR, 7),   OPTION(rte, 0, 7),
	OPTION(claim, 4, 4 * 0xfff),   OPTION(by, 1, LONG_MAX),
	OPTION(id, 1, UINT32_MAX),
};

static bool parse_option(struct options *options, const char *word)
{
	const char *number;

	for (u32 i = 0; i < ARRAY_SIZE(known); i++) {
		long *value = (void *)options + known[i].offset;

		if (strstart(word, known[i].prefix, &number))
			return !qemu_strtol(number, NULL, 0, value) &&
			       *value >= known[i].min && *value <= known[i].max;
	}
	return false;
}

static char *execute(struct adapter *a, const char *line)
{
	g_auto(GStrv) words = g_strsplit(line, " ", 0);
	struct options options = {
		.from = UNSET,
		.opcode = UNSET,
		.qp = UNSET,
		.count = UNSET,
		.every = 1,
		.by = 1,
	};

	if (!words[0])
		return g_strdup("no command");
	for (char **word = words + 1; *word; word++)
		if (!parse_option(&options, *word))
			return g_strdup_printf("bad option: %s", *word);

	if (!strcmp(words[0], "clear"))
		cable_clear();
	else if (!strcmp(words[0], "stall") || !strcmp(words[0], "resume"))
		sdma_stall(!strcmp(words[0], "stall"));
	else if (!strcmp(words[0], "identify"))
		pci_set_long(a->pci.config + PCI_VENDOR_ID, options.id);
	else if (!cable_add_rule(words[0], &options) &&
		 !counter_raise(a, words[0], options.by))
		return g_strdup_printf("no such switch: %s", words[0]);
	return g_strdup("ok");
}

void control_written(struct adapter *a, u32 address, u32 len)
{
	char *window = (char *)a->pci.config + WINDOW;
	char *answer;
	char *last = (char *)a->pci.config + address + len - 1;

	if (address < WINDOW || address + len > WINDOW + WINDOW_SIZE ||
	    *last != '\n')
		return;

	*last = '\0';
	answer = execute(a, window);
	strpadcpy(window, WINDOW_SIZE, answer, '\0');
	g_free(answer);
}
