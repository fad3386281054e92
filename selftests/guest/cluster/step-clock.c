// SPDX-License-Identifier: GPL-2.0
/* usage: step-clock SECONDS. Unlike date(1), it loses no time in doing so. */
#include <err.h>
#include <stdlib.h>
#include <sys/timex.h>

int main(int argc, char **argv)
{
	struct timex step = { .modes = ADJ_SETOFFSET };

	if (argc != 2 || !getenv("OPASNC_LAB"))
		errx(2, "usage, in the lab alone: step-clock SECONDS");
	step.time.tv_sec = atol(argv[1]);
	if (adjtimex(&step) < 0)
		err(1, "adjtimex");
	return 0;
}
