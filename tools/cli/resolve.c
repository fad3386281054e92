// SPDX-License-Identifier: GPL-2.0
/* How options bear on each other. */
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/options.h"
#include "format/format.h"
#include "write/command.h"

/* Below this, provenance and counts would leave no room for packets. */
#define FILE_SIZE_MIN 1000
#define TIME_STYLE_MAX 5
#define INTERVAL_MIN (10 * ERF_MILLISECOND)
#define RING_BYTES (64 << 20)
#define WATCH_RING_BYTES (16 << 20)

static bool names_file(const char *word)
{
	return strpbrk(word, "./") && !access(word, F_OK);
}

/* With -r *.erf, the shell leaves all but the first file as operands. */
static void resolve_inputs(struct options *o)
{
	struct words *operands = &o->operands;
	unsigned int kept = 0, pipes = 0;

	for (unsigned int i = 0; i < operands->count; i++) {
		const char *word = operands->at[i];

		if (names_file(word))
			words_add(&o->inputs, word);
		else
			operands->at[kept++] = word;
	}
	operands->count = kept;

	for (unsigned int i = 0; i < o->inputs.count; i++)
		pipes += !strcmp(o->inputs.at[i], "-");
	if (pipes > 1)
		usage_error("standard input can be read only once");
}

static void resolve_capture(struct options *o)
{
	if (o->operands.count && names_file(*o->operands.at))
		usage_error("to read a file, give -r %s", *o->operands.at);
	if (o->no_user && (o->backlog || o->poll_cpu != NO_CPU))
		usage_error(
			"--no-user leaves out the queues that --backlog and --poll-cpu are for");
	if (o->ring_bytes < OPASNC_MIN_RING || o->ring_bytes > OPASNC_MAX_RING)
		usage_error("-B takes from %llu to %llu KiB",
			    OPASNC_MIN_RING >> 10, OPASNC_MAX_RING >> 10);
	/* Each CPU needs a block to fill, and one while the reader has that. */
	o->ring_bytes = max(o->ring_bytes, get_nprocs() * OPASNC_MIN_RING);
}

static bool is_special(const char *path)
{
	struct stat st;

	return !stat(path, &st) && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode);
}

static void resolve_recorder(struct options *o)
{
	struct recorder_config *recorder = &o->recorder;

	recorder->memory = recorder->memory ?: o->ring_bytes;
	recorder->single = o->vendor && recorder->triggers == 1;
	if (recorder->after_bytes)
		recorder->after_bytes =
			max(recorder->after_bytes, recorder->memory);
	if (o->on_trigger.count && !o->triggers.count &&
	    !o->trigger_files.count && !o->trigger_port && !o->trigger_slow)
		log_msg("SIGUSR2 does not run --on-trigger, and there is no other trigger");
}

static void resolve_rotation(const struct options *o)
{
	const struct files_config *files = &o->files;
	bool rotating = files->size || files->period;

	if (files->keep && !rotating && !o->recording)
		usage_error("-W needs -C or -G, or a trigger");
	if ((rotating || (o->recording && !o->recorder.single)) &&
	    is_special(files->pattern))
		usage_error(
			"-C, -G and triggers need a file's name, and %s is a device or a pipe",
			files->pattern);
	if (rotating && o->recording)
		usage_error(
			"-C and -G do not go with a trigger, which writes a file each time");
	if (files->size && files->size < FILE_SIZE_MIN)
		usage_error("-C takes at least %d bytes", FILE_SIZE_MIN);
	if (!files_check(files) ||
	    (files->command && !command_exists(files->command)))
		exit(EXIT_USAGE);
}

static void resolve_stdout(const struct options *o)
{
	const struct files_config *files = &o->files;

	if (files->size || files->period || files->command || o->recording)
		usage_error(
			"-C, -G, -z and triggers need a file's name, not -w -");
	if (o->also_print || o->report || o->count_only)
		usage_error(
			"-w - leaves no room on standard output for --print, --report or --count");
	if (isatty(STDOUT_FILENO))
		usage_error(
			"standard output is a terminal; write to a file or a pipe, or leave out -w to print");
}

static void resolve_linktype(struct options *o)
{
	if (!o->linktype || !strcasecmp(o->linktype, "erf"))
		return;
	if (strcasecmp(o->linktype, "infiniband"))
		usage_error("-y takes erf or infiniband, not '%s'",
			    o->linktype);
	o->file_format.infiniband = true;
	o->file_format.overhead += IB_GROWTH;
}

static void resolve_annotate(struct options *o)
{
	if (!o->annotate)
		return;
	if (strcmp(o->file_format.name, "pcapng"))
		usage_error(
			"--annotate needs a pcapng file, which has comments");
	if (o->recording)
		usage_error(
			"--annotate does not go with a trigger; give it when you read the files");
	o->file_format.overhead += BATCH_COMMENT_MAX;
}

static void resolve_files(struct options *o)
{
	struct files_config *files = &o->files;
	const char *dot = strrchr(files->pattern, '.');

	files->format = o->format ? format_named(o->format) :
				    format_of_path(files->pattern);
	if (!files->format)
		usage_error("--format takes erf, pcap or pcapng, not '%s'",
			    o->format);
	o->file_format = *files->format;
	files->format = &o->file_format;
	resolve_linktype(o);
	resolve_annotate(o);
	if (!o->format && dot && !strcmp(dot, ".gz"))
		usage_error(
			"-w does not compress; leave out .gz, and give -z gzip");
	if (!strcmp(files->pattern, "-"))
		resolve_stdout(o);
	resolve_recorder(o);
	resolve_rotation(o);
	files->live = options_live(o);
}

static void resolve_watch(struct options *o)
{
	struct watch_config *watch = &o->watch;
	const char *written = o->files.pattern ?: "";

	if (o->report || o->count_only || o->also_print)
		usage_error(
			"--top and --metrics do not go with --report, --count or --print");
	if (watch->top && !strcmp(written, "-"))
		usage_error("-w - leaves no room on standard output for --top");
	if (watch->metrics && !strcmp(watch->metrics, "-"))
		usage_error(
			"--metrics needs a file's name; for standard output, give --top --json");
	watch->interval = watch->interval ?: (watch->top ? 1 : 10) * ERF_SECOND;
	if (watch->interval < INTERVAL_MIN)
		usage_error("--interval takes at least 10ms");
	watch->json = o->print.json;
	watch->live = options_live(o);
	o->headers |= watch->live && options_only_watch(o);
}

void options_resolve(struct options *o)
{
	if (!o->ring_bytes)
		o->ring_bytes = options_only_watch(o) ? WATCH_RING_BYTES :
							RING_BYTES;
	if (options_watch(o))
		resolve_watch(o);
	if (options_live(o))
		resolve_capture(o);
	else
		resolve_inputs(o);
	if (o->snaplen >= OPA_MAX_LEN)
		o->snaplen = 0;
	if (o->files.pattern)
		resolve_files(o);

	if (o->direction && strcmp(o->direction, "in") &&
	    strcmp(o->direction, "out") && strcmp(o->direction, "inout"))
		usage_error("-Q takes in, out or inout, not '%s'",
			    o->direction);
	if (o->report + o->count_only + o->also_print > 1)
		usage_error("choose one of --report, --count and --print");
	if (o->print.time_style > TIME_STYLE_MAX)
		usage_error("-t can be given at most %d times", TIME_STYLE_MAX);
	if (o->explain && o->operands.count > 1)
		usage_error("--explain takes a kind and one value");
	o->print.flush |= o->files.flush;
}
