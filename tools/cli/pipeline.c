// SPDX-License-Identifier: GPL-2.0
/*
 * source -> learn -> trigger -> select -> edit -> describe -> tee -> sinks
 *
 * A stage that has nothing to do is left out, but for select, which counts.
 */
#include <unistd.h>

#include "cli/pipeline.h"
#include "cli/signals.h"
#include "live/live.h"
#include "report/annotate.h"
#include "report/report.h"
#include "source/source.h"
#include "stage/stage.h"
#include "track/knowledge.h"
#include "track/name_sources.h"

/* A capture does not fail for a list that the user did not ask for. */
int pipeline_knowledge(const struct options *o, struct registry *registry)
{
	struct names *names;

	if (registry->knowledge)
		return 0;
	if (options_only_watch(o))
		tables_keep_small();
	registry->knowledge = knowledge_create();
	names = &registry->knowledge->names;
	names->numeric = o->numeric;
	if (o->names)
		return names_read_list(names, o->names);
	if (!access(DEFAULT_NAMES, F_OK))
		names_read_list(names, DEFAULT_NAMES);
	return 0;
}

/* Some stage or sink has to know of each packet. */
static bool needs_info(const struct options *o, const struct filters *filters)
{
	return o->annotate || o->report || options_print(o) ||
	       options_watch(o) || filters_need_knowledge(filters);
}

/**
 * struct plan - what the stages are to do
 * @learn: see stage.h for these
 * @trigger: used if the output is the flight recorder's
 * @select: always used
 * @edit: used if it changes anything
 * @filter: the expression, to describe the packets with; or NULL
 * @one_file: all that is selected goes into one file
 * @copy: whatever the one input says of its packets, that file says too
 */
struct plan {
	struct learn_config learn;
	struct trigger_config trigger;
	struct select_config select;
	struct edit_config edit;
	const char *filter;
	bool one_file;
	bool copy;
};

static struct source *open_live(const struct options *o,
				const struct filters *filters,
				struct registry *registry)
{
	struct live_config config = {
		.registry = registry,
		.names = o->adapters.at,
		.nr_names = o->adapters.count,
		.ring_bytes = o->ring_bytes,
		.snaplen = filters_snaplen(filters, o->snaplen),
		.headers = o->headers,
		.layout = o->layout,
		.no_user = o->no_user,
		.backlog = o->backlog,
		.poll_cpu = o->poll_cpu == NO_CPU ? -1 : (int)o->poll_cpu,
		.immediate = o->print.flush || o->on_trigger.count ||
			     watch_has_keys(&o->watch),
		.interval = o->watch.interval,
		.early_counts = o->recording,
		.needs_ticks = o->recording || o->files.duration ||
			       o->files.period || o->files.size,
		.drops_privilege = o->user,
		.quiet = o->quiet,
	};

	if (filters->tap)
		config.insns = filter_program(filters->tap, &config.nr_insns);
	return live_open(&config);
}

static s64 *find_offsets(struct merge_config config, unsigned int *count)
{
	struct source *source;
	s64 *offsets;

	config.first_pass = true;
	source = merge_open(&config);
	if (!source)
		return NULL;
	offsets = report_clock_offsets(source, count);
	source->close(source);
	return offsets;
}

struct source *pipeline_source(const struct options *o,
			       const struct filters *filters,
			       struct registry *registry, s64 **offsets)
{
	struct merge_config config = {
		.registry = registry,
		.paths = o->inputs.at,
		.nr_paths = o->inputs.count,
		.first_pass = o->first_pass,
	};

	if (options_live(o))
		return open_live(o, filters, registry);
	if (o->align) {
		*offsets = find_offsets(config, &config.nr_offsets);
		if (!*offsets)
			return NULL;
		config.offsets = *offsets;
	}
	return merge_open(&config);
}

static bool is_bounded(const struct options *o, const struct filters *filters)
{
	return o->snaplen || o->headers || filters->narrow || o->recording ||
	       o->count || (o->files.size && o->files.keep);
}

static struct sink *open_files(const struct options *o,
			       const struct filters *filters,
			       const struct plan *plan,
			       struct registry *registry, struct tally *tally)
{
	struct recorder_config recorder = o->recorder;
	struct files_config files = o->files;

	recorder.commands = o->on_trigger.at;
	files.start = plan->select.start;
	files.registry = registry;
	files.copy = plan->copy;
	files.unbounded = files.live && !is_bounded(o, filters);
	return o->recording ? recorder_open(&recorder, &files, tally) :
			      files_open(&files, tally);
}

static struct sink *open_reader(const struct options *o,
				const struct registry *registry, u64 start)
{
	struct print_config print = o->print;

	print.mask = o->mask;
	print.live = options_live(o);
	if (o->first_pass)
		return report_open(registry->knowledge, false, o->annotations);
	if (options_watch(o))
		return watch_open(&o->watch, registry->knowledge, start);
	if (o->report)
		return report_open(registry->knowledge, o->print.json, NULL);
	return options_print(o) ? print_open(&print) : NULL;
}

/* No stage or sink needs a packet alone. A report's run cannot be cut short. */
static bool takes_runs(const struct options *o, const struct filters *filters)
{
	if (o->files.pattern || filters->keep || o->snaplen || o->mask)
		return false;
	return options_watch(o) ||
	       (o->report && !o->headers && !o->count && !o->files.duration);
}

static struct plan make_plan(const struct options *o,
			     const struct filters *filters,
			     const struct registry *registry, u64 start)
{
	bool already_cut = options_live(o) &&
			   filters_snaplen(filters, o->snaplen) == o->snaplen;
	struct plan plan = {
		.learn.skim = !needs_info(o, filters),
		.learn.storage = o->headers || o->mask,
		.learn.runs = takes_runs(o, filters),
		.trigger.filter = filters->trigger,
		.trigger.port = o->trigger_port,
		.trigger.slow = o->trigger_slow,
		.trigger.signalled = &signal_trigger,
		.trigger.live = options_live(o),
		.select.filter = filters->keep,
		.select.count = o->count,
		.select.duration = o->files.duration,
		.select.start = start,
		.edit.snaplen = already_cut ? 0 : o->snaplen,
		.edit.headers = o->headers && !options_only_watch(o),
		.edit.mask = o->mask,
		.filter = filters->text,
		.one_file = !o->recording && !files_rotate(&o->files),
	};

	/* A list of names is one more input. */
	plan.copy = registry->nr_files == 1 && !o->names && plan.learn.skim &&
		    !select_leaves_out(&plan.select) &&
		    !edit_changes(&plan.edit) && plan.one_file;
	plan.learn.tell = o->files.pattern && !plan.copy;
	return plan;
}

static struct sink *add_stages(const struct plan *plan,
			       struct registry *registry, struct tally *tally,
			       struct sink *sink)
{
	if (sink && (edit_changes(&plan->edit) || plan->filter))
		sink = describe_open(registry, plan->filter, &plan->edit, sink);
	if (sink && edit_changes(&plan->edit))
		sink = edit_open(&plan->edit, sink);
	return select_open(&plan->select, tally, sink);
}

struct sink *pipeline_sink(const struct options *o,
			   const struct filters *filters,
			   struct registry *registry, struct source *source,
			   struct tally *tally)
{
	const struct plan plan = make_plan(o, filters, registry, source->start);
	bool learns = plan.learn.tell || plan.learn.storage || !plan.learn.skim;
	/* Of a capture that goes into one file, the frame numbers are known. */
	bool numbered = options_live(o) && plan.one_file;
	struct sink *files = NULL, *sink;

	if (learns && pipeline_knowledge(o, registry))
		return NULL;
	if (o->watch.metrics &&
	    !watch_prepare(&o->watch, registry, o->files.pattern))
		return NULL;
	if (o->files.pattern) {
		files = open_files(o, filters, &plan, registry, tally);
		if (!files)
			return NULL;
		if (o->annotate)
			files = annotate_open(o->annotations, files);
	}
	sink = open_reader(o, registry, source->start);
	if (files)
		sink = sink ? tee_open(files, sink, numbered ? tally : NULL) :
			      files;
	sink = add_stages(&plan, registry, tally, sink);
	if (o->recording)
		sink = trigger_open(&plan.trigger, registry->knowledge, sink);
	if (!learns)
		return sink;
	registry->knowledge->flows_wait = options_print(o) && !o->report &&
					  !o->files.pattern;
	names_foresee(&registry->knowledge->names, registry);
	return learn_open(registry->knowledge, &plan.learn, sink);
}
