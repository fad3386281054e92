// SPDX-License-Identifier: GPL-2.0
/* opasnc-capture: tcpdump for Omni-Path. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <paths.h>
#include <stdlib.h>
#include <unistd.h>
#include <opasnc/version.h>

#include "base/log.h"
#include "cli/frontends.h"
#include "cli/run.h"
#include "live/live.h"

static void print_adapter(const char *name, const char *description)
{
	printf("%s\t%s\n", name, description);
}

static int list_adapters(void)
{
	int count = live_list(print_adapter);

	if (!count)
		log_msg("there is no Omni-Path adapter; is hfi1 loaded?");
	return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int act(const struct options *o)
{
	if (o->help)
		options_help();
	else if (o->version)
		puts("opasnc-capture " OPASNC_VERSION);
	else if (o->list)
		return list_adapters();
	else if (o->status)
		return live_status(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
	else if (o->list_fields)
		return decode_list_fields();
	else if (o->explain)
		return decode_explain(
			o->explain, o->operands.count ? *o->operands.at : NULL);
	else
		return run(o);
	return EXIT_SUCCESS;
}

/* Or the capture file could get the descriptor that messages go to. */
static void fill_standard_descriptors(void)
{
	int fd;

	do
		fd = open(_PATH_DEVNULL, O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	struct options o = {
		.vendor = vendor_wanted(argv),
		.quiet = extcap_wanted(argv),
	};
	struct words args = {};
	struct strings made = {};
	int status;

	/* Or a large table may come from the heap, and be zeroed all at once. */
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	fill_standard_descriptors();
	words_add(&args, program_invocation_short_name);
	if (o.vendor)
		vendor_translate(argc, argv, &args, &made);
	else if (o.quiet)
		extcap_translate(argc, argv, &args);
	else
		while (*++argv)
			words_add(&args, *argv);
	options_parse(&o, args.count, (char **)args.at);
	free(args.at);

	status = act(&o);
	options_free(&o);
	strings_free(&made);
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE && !status) {
		log_errno("standard output");
		return EXIT_FAILURE;
	}
	return status;
}
