// SPDX-License-Identifier: GPL-2.0
/* Wireshark's interface to outside capture programs. */
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>
#include <opasnc/version.h>

#include "base/log.h"
#include "cli/frontends.h"
#include "format/pcap_format.h"
#include "live/live.h"

#define ALL_ADAPTERS "opasnc-any" /* "any" is libpcap's */

enum extcap_call {
	NOT_AN_OPTION = 1,
	INTERFACES,
	DLTS,
	CONFIG,
	CAPTURE,
	INTERFACE,
	FILTER,
	FIFO,
	UNUSED,
};

static const struct option calls[] = {
	{ "extcap-interfaces", no_argument, NULL, INTERFACES },
	{ "extcap-dlts", no_argument, NULL, DLTS },
	{ "extcap-config", no_argument, NULL, CONFIG },
	{ "capture", no_argument, NULL, CAPTURE },
	{ "extcap-interface", required_argument, NULL, INTERFACE },
	{ "extcap-capture-filter", required_argument, NULL, FILTER },
	{ "fifo", required_argument, NULL, FIFO },
	{ "extcap-version", optional_argument, NULL, UNUSED },
	{ "log-level", required_argument, NULL, UNUSED },
	{ "log-file", required_argument, NULL, UNUSED },
	{},
};

/* Options of our own, which Wireshark offers in a dialog and passes back. */
static const char *const settings[] = {
	"{call=--snapshot-length}{display=Snap length}{type=unsigned}{default=0}{tooltip=Bytes to keep of each packet, or 0 for all}",
	"{call=--headers}{display=Headers only}{type=boolflag}{default=false}{tooltip=Keep management packets whole, and cut the others after their headers}",
	"{call=--linktype=infiniband}{display=As InfiniBand}{type=boolflag}{default=false}{tooltip=Let Wireshark decode Lustre, NFS and NVMe}",
	"{call=--annotate}{display=Comment on each packet}{type=boolflag}{default=false}{tooltip=Give each frame the line that opasnc-capture prints}",
	"{call=--buffer-size}{display=Buffer size (KiB)}{type=unsigned}{default=65536}",
	"{call=--no-user}{display=Leave out MPI jobs}{type=boolflag}{default=false}{tooltip=Do not read the receive queues of PSM2 and OPX}",
};

bool extcap_wanted(char **argv)
{
	for (argv++; *argv; argv++)
		if (!strncmp(*argv, "--extcap-", strlen("--extcap-")))
			return true;
	return false;
}

static void print_interface(const char *name, const char *description)
{
	printf("interface {value=%s}{display=Omni-Path %s}\n", name, name);
}

static void print_interfaces(void)
{
	printf("extcap {version=%s}\n", OPASNC_VERSION);
	if (live_list(print_interface) > 1)
		print_interface(ALL_ADAPTERS, NULL);
}

static void check_filter(const char *text)
{
	struct filter_error error;
	struct filter *filter = filter_compile(text, &error);

	if (!filter)
		printf("%s\n", error.message);
	filter_free(filter);
}

static __noreturn void answer(int call, const char *filter)
{
	if (call == DLTS)
		printf("dlt {number=%d}{name=ERF}{display=Omni-Path in ERF}\n",
		       LINKTYPE_ERF);
	else if (call == CONFIG)
		for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
			printf("arg {number=%zu}%s\n", i, settings[i]);
	else if (call != INTERFACES && filter)
		check_filter(filter);
	else
		print_interfaces();
	exit(EXIT_SUCCESS);
}

/* Before anything can fail: Wireshark waits for ever if it is never opened. */
static void open_fifo(const char *path)
{
	int fd;

	if (!path)
		usage_error("--capture needs --fifo");
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0) {
		log_errno("%s", path);
		exit(EXIT_FAILURE);
	}
	close(fd);
}

void extcap_translate(int argc, char **argv, struct words *args)
{
	const char *values[UNUSED + 1] = { [INTERFACE] = ALL_ADAPTERS };
	int key, call = 0;

	/* What is not Wireshark's own is left, in order, for our options. */
	opterr = false;
	while ((key = getopt_long(argc, argv, "-", calls, NULL)) != -1) {
		if (key == NOT_AN_OPTION || key == '?')
			words_add(args, argv[optind - 1]);
		else if (key <= CAPTURE)
			call = key;
		else
			values[key] = optarg;
	}
	if (call != CAPTURE)
		answer(call, values[FILTER]);

	open_fifo(values[FIFO]);
	words_add(args, "-Uw-");
	words_add(args, "-i");
	words_add(args, strcmp(values[INTERFACE], ALL_ADAPTERS) ?
				values[INTERFACE] :
				"any");
	words_add(args, "--");
	words_add(args, values[FILTER] ?: "");
}
