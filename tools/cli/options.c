// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/frontends.h"
#include "cli/value.h"

#define LONG_ONLY 256 /* and up: getopt's value for an option with no letter */
#define HELP_COLUMN 28

enum spec_type {
	HEADING,
	FLAG,
	LEVEL, /* how many times it is given */
	TEXT,
	LIST,
	NUMBER,
	COUNT, /* at least 1, like the next three */
	KIB,
	MILLIONS,
	TIME,
	EXTENT,
};

/* What an option is for, if not for every run. */
enum spec_scope { ANY, LIVE, READING, WRITING, RECORDING, WATCHING };

struct spec {
	const char *name;
	const char *argument;
	const char *help;
	size_t offset;
	enum spec_type type;
	enum spec_scope scope;
	char letter;
};

#define GROUP(title)          \
	{                     \
		.help = title \
	}
#define OPTION(letter, name, argument, type, member, scope, help)             \
	{                                                                     \
		name, argument, help, offsetof(struct options, member), type, \
			scope, letter                                         \
	}

static const struct spec specs[] = {
#include "cli/options.def"
};

void words_add(struct words *words, const char *word)
{
	words->at = xreallocarray(words->at, words->count + 2, sizeof(word));
	words->at[words->count++] = word;
	words->at[words->count] = NULL;
}

static __noreturn void exit_with_hint(void)
{
	struct text name = {};

	text_escaped(&name, program_invocation_short_name, SIZE_MAX);
	fprintf(stderr, "Try '%s --help'.\n", text_cstr(&name));
	text_free(&name);
	exit(EXIT_USAGE);
}

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	log_vmsg(format, args);
	va_end(args);
	exit(EXIT_USAGE);
}

static void help_line(const struct spec *spec)
{
	int len = spec->letter ? printf("  -%c", spec->letter) : printf("    ");

	if (spec->name)
		len += printf("%c --%s", spec->letter ? ',' : ' ', spec->name);
	if (spec->argument)
		len += printf(" %s", spec->argument);
	printf("%*s%s\n", max(HELP_COLUMN - len, 1), "", spec->help);
}

void options_help(void)
{
	printf("Usage: %s [OPTION]... [EXPRESSION]\n"
	       "Capture, read and explain Omni-Path packets.\n",
	       program_invocation_short_name);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		if (specs[i].type == HEADING)
			printf("\n%s:\n", specs[i].help);
		else
			help_line(&specs[i]);
	}
	printf("\nExamples:\n"
	       "  opasnc-capture -i hfi1_0 -w out.erf\n"
	       "  opasnc-capture -i any 'mad and status != 0'\n"
	       "  opasnc-capture -r out.erf --report\n"
	       "\nThe manual is opasnc-capture(8).\n");
}

/* NULL, or what was expected. */
static const char *set(const struct spec *spec, void *field, const char *text)
{
	u64 *number = field;

	switch (spec->type) {
	case LEVEL:
		++*(unsigned int *)field;
		return NULL;
	case TEXT:
		*(const char **)field = text;
		return *text ? NULL : "a value";
	case LIST:
		words_add(field, text);
		return *text ? NULL : "a value";
	case NUMBER:
		return spelling_number(text, number) && *number <= INT_MAX ?
			       NULL :
			       "a whole number";
	case COUNT:
		return spelling_number(text, number) && *number ?
			       NULL :
			       "a whole number above 0";
	case KIB:
	case MILLIONS:
		return value_size(text, spec->type == KIB ? 1024 : 1000000,
				  number) &&
				       *number ?
			       NULL :
			       "a size above 0, such as 500 or 2G";
	case TIME:
		return value_time(text, number) && *number ?
			       NULL :
			       "a time above 0, such as 30, 250ms or 1h30m";
	case EXTENT:
		return value_extent(text, field) ?
			       NULL :
			       "a number of packets, or a time such as 10s";
	default:
		*(bool *)field = true;
		return NULL;
	}
}

struct spec_name {
	char text[32];
};

static struct spec_name spec_name(const struct spec *spec)
{
	struct spec_name name;

	if (spec->letter)
		snprintf(name.text, sizeof(name.text), "-%c", spec->letter);
	else
		snprintf(name.text, sizeof(name.text), "--%s", spec->name);
	return name;
}

static void check_scope(const struct options *o, const struct spec *spec)
{
	const struct spec_name name = spec_name(spec);

	if (spec->scope == LIVE && !options_live(o))
		usage_error("%s is for a live capture, not for -r", name.text);
	if (spec->scope == READING && options_live(o))
		usage_error("%s needs files to read with -r", name.text);
	if (spec->scope == WRITING && !o->files.pattern)
		usage_error("%s needs a file to write with -w", name.text);
	if (spec->scope == WATCHING && !options_watch(o))
		usage_error("%s needs --top or --metrics", name.text);
	if (spec->scope == RECORDING && !o->recording)
		usage_error(
			"%s needs --trigger, --trigger-file, --trigger-port, --trigger-slow or --trigger-signal",
			name.text);
}

/* As with tcpdump, a later size or count overrides that of an alias. */
static bool last_wins(const struct spec *spec)
{
	return spec->type == KIB || spec->letter == 's' || spec->letter == 'c';
}

static void check_repeat(const struct spec *spec, const char *earlier,
			 const char *text)
{
	if (earlier && spec->argument && spec->type != LIST &&
	    !last_wins(spec) && strcmp(earlier, text))
		usage_error("%s is given twice, as '%s' and '%s'; choose one",
			    spec_name(spec).text, earlier, text);
}

static int spec_key(size_t i)
{
	return specs[i].letter ?: LONG_ONLY + (int)i;
}

static void getopt_tables(char *letters, struct option *longs)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		const struct spec *spec = &specs[i];

		if (spec->letter)
			*letters++ = spec->letter;
		if (spec->letter && spec->argument)
			*letters++ = ':';
		if (spec->name)
			*longs++ = (struct option){ spec->name,
						    !!spec->argument, NULL,
						    spec_key(i) };
	}
}

static void set_defaults(struct options *o)
{
	o->poll_cpu = NO_CPU;
	o->recorder.before.time = UINT64_MAX;
	o->recorder.after.time = ERF_SECOND;
	o->recorder.after_bytes = 64 << 20;
	if (o->vendor)
		vendor_defaults(o);
}

void options_parse(struct options *o, int argc, char **argv)
{
	struct option longs[ARRAY_SIZE(specs) + 1] = {};
	char letters[2 * ARRAY_SIZE(specs) + 1] = "";
	const char *given[ARRAY_SIZE(specs)] = {};
	int key;

	set_defaults(o);
	getopt_tables(letters, longs);
	optind = 0;
	while ((key = log_getopt(argc, argv, letters, longs)) != -1) {
		const char *expected;
		size_t i = 0;

		while (i < ARRAY_SIZE(specs) && spec_key(i) != key)
			i++;
		if (i == ARRAY_SIZE(specs))
			exit_with_hint();
		check_repeat(&specs[i], given[i], optarg);
		given[i] = specs[i].argument ? optarg : "";
		expected = set(&specs[i], (u8 *)o + specs[i].offset, optarg);
		if (expected)
			usage_error("%s takes %s, not '%s'",
				    spec_name(&specs[i]).text, expected,
				    optarg);
	}
	while (optind < argc)
		words_add(&o->operands, argv[optind++]);
	if (o->help || o->version)
		return;

	o->recording |= o->triggers.count || o->trigger_files.count ||
			o->trigger_port || o->trigger_slow;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		if (given[i])
			check_scope(o, &specs[i]);
		if (given[i] &&
		    specs[i].offset == offsetof(struct options, recorder.after))
			o->recorder.after_bytes = 0;
	}
	options_resolve(o);
}

void options_free(struct options *o)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (specs[i].type == LIST)
			free(((struct words *)((u8 *)o + specs[i].offset))->at);
	free(o->operands.at);
}
