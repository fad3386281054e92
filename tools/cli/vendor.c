// SPDX-License-Identifier: GPL-2.0
/* opapacketcapture's flags; see Documentation/opapacketcapture.rst. */
#include <getopt.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "cli/frontends.h"
#include "cli/value.h"

#define VENDOR_NAME "opapacketcapture"
#define DEVICE_PREFIX "hfi1_diagpkt"
#define RING_UNIT_MIB 64
#define MODE_DEBUG_TOOL 1
#define MODE_HFI1 2

static const char usage[] =
	"Usage: " VENDOR_NAME " [OPTION]... [-- OPASNC-CAPTURE-OPTION...]\n"
	"Keep the latest packets in memory, and write them at the end.\n\n"
	"  -o FILE  the output (packetDump.pcap)\n"
	"  -d DEV   an adapter, as /dev/hfi1_diagpkt0 or hfi1_0 (all)\n"
	"  -f FILE  filter rules\n"
	"  -t FILE  trigger rules\n"
	"  -l N     packets to keep after the trigger (10)\n"
	"  -a TIME  stop after that long, as in 30 or 1m30s\n"
	"  -p N     stop after N packets\n"
	"  -s N     memory, in units of 64 MiB (2)\n"
	"  -v       twice: print each packet; three times: its bytes too\n\n"
	"This is opasnc-capture(8) under another name.\n";

bool vendor_wanted(char **argv)
{
	return !strcmp(basename(argv[0]), VENDOR_NAME);
}

static void add_option(struct words *args, const char *name, const char *value)
{
	words_add(args, name);
	words_add(args, value);
}

static u64 in_range(int flag, const char *text, u64 least, u64 most)
{
	u64 value;

	if (!spelling_number(text, &value) || value < least || value > most)
		usage_error("-%c takes a number from %llu to %llu, not '%s'",
			    flag, least, most, text);
	return value;
}

static void add_device(struct words *args, struct strings *made,
		       const char *device)
{
	const char *name = basename(device);

	if (strncmp(name, DEVICE_PREFIX, strlen(DEVICE_PREFIX)))
		add_option(args, "-i", name);
	else
		add_option(args, "-i",
			   intern_printf(made, "hfi1_%s",
					 name + strlen(DEVICE_PREFIX)));
}

static void add_flag(struct words *args, struct strings *made, int flag,
		     const char *value)
{
	u64 time;

	switch (flag) {
	case 'o':
		return add_option(args, "-w", value);
	case 'd':
		return add_device(args, made, value);
	case 'f':
		return add_option(args, "-F", value);
	case 't':
		return add_option(args, "--trigger-file", value);
	case 'l':
		in_range(flag, value, 0, INT64_MAX);
		return add_option(args, "--after", value);
	case 'a':
		if (!value_time(value, &time) || !time)
			usage_error("-a takes a time above 0, not '%s'", value);
		return add_option(args, "--duration", value);
	case 'p':
		in_range(flag, value, 1, INT64_MAX);
		return add_option(args, "-c", value);
	case 's':
		return add_option(
			args, "--memory",
			intern_printf(made, "%lluM",
				      in_range(flag, value, 1, 65536) *
					      RING_UNIT_MIB));
	case 'm':
		if (in_range(flag, value, 0, MODE_HFI1) == MODE_DEBUG_TOOL)
			usage_error(
				"-m 1 is for a debugging tool that hfi1 does not have");
		return;
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	default:
		fputs(usage, stderr);
		exit(EXIT_USAGE);
	}
}

void vendor_defaults(struct options *o)
{
	o->files.pattern = "packetDump.pcap";
	o->format = "pcap";
	o->recording = true;
	o->recorder.triggers = 1;
	o->recorder.after = (struct extent){ .by_count = true, .packets = 10 };
	o->recorder.after_bytes = 0;
	o->recorder.memory = 2ULL * RING_UNIT_MIB << 20;
}

void vendor_translate(int argc, char **argv, struct words *args,
		      struct strings *made)
{
	static const struct option help[] = {
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int flag, verbose = 0;

	while ((flag = log_getopt(argc, argv, "+o:d:f:t:l:a:p:s:m:vh", help)) !=
	       -1) {
		if (flag == 'v')
			verbose++;
		else
			add_flag(args, made, flag, optarg);
	}
	if (verbose >= 2)
		words_add(args, "--print");
	if (verbose >= 3)
		words_add(args, "-x");
	while (optind < argc)
		words_add(args, argv[optind++]);
}
