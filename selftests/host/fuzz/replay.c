// SPDX-License-Identifier: GPL-2.0
/* usage: FUZZ_TARGET=NAME replay FILE...: as libFuzzer, without the search. */
#include <err.h>
#include <stdio.h>

#include "targets.h"

int main(int argc, char **argv)
{
	static u8 data[1 << 16];

	LLVMFuzzerInitialize(&argc, &argv);
	while (*++argv) {
		FILE *file = fopen(*argv, "r");

		if (!file)
			err(1, "%s", *argv);
		warnx("%s", *argv);
		LLVMFuzzerTestOneInput(data,
				       fread(data, 1, sizeof(data), file));
		fclose(file);
	}
	return 0;
}
