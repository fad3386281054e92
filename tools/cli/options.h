/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "filter/filter.h"
#include "format/format.h"
#include "print/print.h"
#include "watch/watch.h"
#include "write/write.h"

#define EXIT_USAGE 2

/* A list of strings that it does not own, with a NULL after the last. */
struct words {
	const char **at;
	unsigned int count;
};

void words_add(struct words *words, const char *word);

/* What is not given is 0, unless options_parse() says otherwise. */
struct options {
	/* What to do, if not to capture or read. */
	bool help;
	bool version;
	bool list;
	bool status;
	bool list_fields;
	bool dump_filter;
	const char *explain;

	/* Where packets come from. */
	struct words adapters;
	struct words inputs;
	u64 ring_bytes;
	const char *layout;
	bool no_user;
	bool no_promiscuous;
	bool backlog;
	bool align;
	u64 poll_cpu;
	const char *user;

	/* Which of them, and how much of each. */
	struct words operands;
	struct words filter_files;
	const char *direction;
	u64 count;
	u64 snaplen;
	bool with_ssh;
	bool headers;
	bool mask;

	/* Where they go. */
	struct files_config files;
	const char *format;
	const char *linktype;
	const char *names;
	struct annotations *annotations; /* which --annotate finds first */
	struct file_format file_format;
	struct print_config print;
	struct watch_config watch;
	bool annotate;
	bool first_pass; /* this is that first reading */
	bool also_print;
	bool count_only;
	bool report;
	bool numeric;
	bool ignored;

	struct recorder_config recorder;
	struct words triggers;
	struct words trigger_files;
	struct words on_trigger;
	u64 trigger_slow;
	bool trigger_port;
	bool recording;

	/* Set by the other two command lines; see frontends.h. */
	bool quiet;
	bool vendor;
};

#define NO_CPU UINT64_MAX

/* @o is zero, but for @quiet and @vendor. Exits on a mistake. */
void options_parse(struct options *o, int argc, char **argv);

/* Refuse what does not go together, and work out what follows from the rest. */
void options_resolve(struct options *o);

void options_help(void);
void options_free(struct options *o);
__noreturn __printf(1, 2) void usage_error(const char *format, ...);

static inline bool options_live(const struct options *o)
{
	return !o->inputs.count;
}

static inline bool options_watch(const struct options *o)
{
	return o->watch.top || o->watch.metrics;
}

/* With no file to write, watching is made cheap enough to leave on. */
static inline bool options_only_watch(const struct options *o)
{
	return options_watch(o) && !o->files.pattern;
}

static inline bool options_print(const struct options *o)
{
	return o->also_print || !(o->files.pattern || o->report ||
				  o->count_only || options_watch(o));
}

#endif /* CLI_OPTIONS_H */
