// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/filters.h"
#include "cli/own_output.h"
#include "track/knowledge.h"

#define DEEPEST_LAYER 160 /* no layer begins further into a packet */
#define BLANKS " \t\r\n"

static struct filter *compile(const char *text, const struct names *names,
			      int *status)
{
	struct filter_error error;
	struct filter *filter;

	if (!text || *status)
		return NULL;
	filter = filter_compile_with(text, names, &error);
	if (!filter) {
		filter_report(text, &error);
		*status = EXIT_USAGE;
	}
	return filter;
}

/* By itself first, so that a mistake is shown in the user's own words. */
static const char *checked(struct strings *texts, const char *text, int *status)
{
	if (!text || !text[strspn(text, BLANKS)])
		return NULL;
	filter_free(compile(text, NULL, status));
	return intern(texts, text);
}

static const char *from_file(struct strings *texts, const char *path,
			     bool trigger, int *status)
{
	char *text = path ? filter_read_file(path, trigger) : NULL;
	const char *kept = checked(texts, text, status);

	if (path && !text)
		*status = EXIT_FAILURE;
	free(text);
	return kept;
}

static const char *from_operands(struct strings *texts,
				 const struct words *operands, int *status)
{
	struct text text = {};
	const char *kept;

	for (unsigned int i = 0; i < operands->count; i++)
		text_printf(&text, "%s%s", i ? " " : "", operands->at[i]);
	kept = checked(texts, text_cstr(&text), status);
	text_free(&text);
	return kept;
}

/* A comment would swallow the bracket that follows. */
static const char *line_end(const char *text)
{
	return strchr(text, '#') ? "\n" : "";
}

static const char *join(struct strings *texts, const char *a, const char *op,
			const char *b)
{
	if (!a || !b)
		return a ?: b;
	return intern_printf(texts, "(%s%s) %s (%s%s)", a, line_end(a), op, b,
			     line_end(b));
}

static const char *direction(const struct options *o)
{
	if (!o->direction || !strcmp(o->direction, "inout"))
		return NULL;
	return strcmp(o->direction, "in") ? "outbound" : "inbound";
}

static const char *any_trigger(struct strings *texts, const struct options *o,
			       int *status)
{
	const char *text = NULL;

	for (unsigned int i = 0; i < o->trigger_files.count; i++)
		text = join(texts, text, "or",
			    from_file(texts, o->trigger_files.at[i], true,
				      status));
	for (unsigned int i = 0; i < o->triggers.count; i++)
		text = join(texts, text, "or",
			    checked(texts, o->triggers.at[i], status));
	return text;
}

/* How many of a packet's bytes a program can depend on. */
static u32 reach(const struct filter *filter)
{
	unsigned int len = 0;
	const struct sock_filter *insn = filter_program(filter, &len);
	u32 bytes = 0;

	for (; len--; insn++) {
		if (insn->code != (BPF_LD | BPF_W | BPF_ABS))
			continue;
		if (!(insn->k & OPASNC_LOAD_META) ||
		    insn->k == OPASNC_META_LAYERS)
			bytes = max(bytes,
				    DEEPEST_LAYER + 4U +
					    (insn->k & OPASNC_LOAD_OFFSET));
	}
	return bytes;
}

bool filters_need_knowledge(const struct filters *filters)
{
	return filters->watches_storage ||
	       filter_needs_knowledge(filters->keep) ||
	       filter_needs_knowledge(filters->trigger);
}

u32 filters_snaplen(const struct filters *filters, u32 wanted)
{
	if (filters_need_knowledge(filters))
		return 0;
	if (!wanted || !filters->trigger)
		return wanted;
	return max(wanted, reach(filters->tap ?: filters->trigger));
}

int filters_compile(struct filters *filters, const struct options *o,
		    struct registry *registry)
{
	const struct names *names =
		options_live(o) ? &registry->knowledge->names : NULL;
	struct strings *texts = &registry->strings;
	const char *text, *trigger;
	int status = 0;

	text = from_operands(texts, &o->operands, &status);
	for (unsigned int i = o->filter_files.count; i--;)
		text = join(texts,
			    from_file(texts, o->filter_files.at[i], false,
				      &status),
			    "and", text);
	trigger = any_trigger(texts, o, &status);
	*filters = (struct filters){
		.text = join(texts, text, "and", direction(o)),
		.narrow = text,
		.watches_storage = o->trigger_slow,
		.trigger = compile(trigger, names, &status),
	};

	if (!status)
		filters->text = join(texts, filters->text, "and",
				     own_output_filter(o, texts));
	text = filters->text;
	if (!text)
		return status;
	if (!options_live(o) || o->dump_filter) {
		filters->keep = compile(text, names, &status);
		return status;
	}
	/*
	 * The module passes what the trigger has to see too. Only those packets
	 * are judged again, since a snap length may have cut a field off.
	 */
	if (o->trigger_slow)
		trigger = join(texts, trigger, "or", "storage");
	filters->tap =
		compile(join(texts, text, "or", trigger), names, &status);
	if (filter_needs_knowledge(filters->tap))
		filters->keep = compile(text, names, &status);
	else if (trigger)
		filters->keep = compile(join(texts, text, "or not", trigger),
					names, &status);
	return status;
}

bool filters_names_known(const struct filters *filters,
			 const struct knowledge *k)
{
	return !k || (filter_names_known(filters->keep, k) &&
		      filter_names_known(filters->trigger, k));
}

void filters_free(struct filters *filters)
{
	filter_free(filters->tap);
	filter_free(filters->keep);
	filter_free(filters->trigger);
}
