// SPDX-License-Identifier: GPL-2.0
/* usage: [SEED=n] misuse CASE [COUNT]. It is for the lab's guests only. */
#include "reader.h"

u64 seed;

static const struct {
	const char *name;
	case_fn *run;
} cases[] = {
	{ "arguments", case_arguments },
	{ "blocks", case_blocks },
	{ "capabilities", case_capabilities },
	{ "captures", case_captures },
	{ "careless", case_careless },
	{ "cgroup", case_cgroup },
	{ "churn", case_churn },
	{ "filters", case_filters },
	{ "hotplug", case_hotplug },
	{ "layouts", case_layouts },
	{ "lockdown", case_lockdown },
	{ "mappings", case_mappings },
	{ "no-memory", case_no_memory },
	{ "passed", case_passed },
	{ "pinned", case_pinned },
	{ "protection", case_protection },
	{ "reload", case_reload },
	{ "stale", case_stale },
	{ "stall", case_stall },
	{ "stranger", case_stranger },
	{ "wakeups", case_wakeups },
};

int main(int argc, char **argv)
{
	u32 count = argc > 2 ? atoi(argv[2]) : 1;

	if (!getenv("OPASNC_LAB"))
		errx(2, "this runs only in the lab");
	seed = setting("SEED", 1);
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(cases); i++) {
		if (strcmp(argv[1], cases[i].name))
			continue;
		find_module();
		cases[i].run(count);
		return 0;
	}
	errx(2, "no such case");
}
