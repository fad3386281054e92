// SPDX-License-Identifier: GPL-2.0
/* Moves items from the source to the sinks, until either has had enough. */
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/stop.h"
#include "cli/meter.h"
#include "cli/notices.h"
#include "cli/pipeline.h"
#include "cli/run.h"
#include "cli/signals.h"
#include "report/annotate.h"
#include "track/knowledge.h"

struct run {
	const struct options *o;
	struct registry *registry;
	struct filters filters;
	struct source *source;
	struct sink *sink;
	struct ledger ledger; /* the ports, as the source tells of them */
	struct tally tally;
	struct meter meter;
	bool metered;
	bool stopped; /* a sink wanted no more */
};

static bool drop_privileges(const char *name)
{
	const struct passwd *user = getpwnam(name);

	if (!user) {
		log_msg("-Z: there is no user '%s'", name);
		return false;
	}
	if (geteuid() == user->pw_uid && getuid() == user->pw_uid)
		return true;
	if (!initgroups(name, user->pw_gid) && !setgid(user->pw_gid) &&
	    !setuid(user->pw_uid))
		return true;
	log_errno("cannot become %s", name);
	return false;
}

static void show_counts(struct run *r)
{
	signal_counts = false;
	for (unsigned int i = 0; r->source->counts && i < r->registry->nr_ports;
	     i++)
		r->source->counts(
			r->source, r->registry->ports[i],
			&ledger_of(&r->ledger, r->registry->ports[i])->counts);
	notice_counts(r->o, &r->ledger, &r->tally, false);
}

/* A live source is drained even when no more is wanted, to get its counts. */
static bool pump(struct run *r)
{
	bool good = true;
	struct item item;
	int more;

	while ((more = r->source->next(r->source, &item)) > 0) {
		int status = r->sink->put(r->sink, &item);

		if (unlikely(item.kind != ITEM_PACKETS))
			ledger_note(&r->ledger, &item);
		if (unlikely(status)) {
			good &= status > 0;
			r->stopped = true;
			r->source->stop(r->source);
		}
		if (unlikely(signal_counts))
			show_counts(r);
		if (r->metered)
			meter_update(&r->meter, r->o, r->source, &r->ledger,
				     &r->tally);
	}
	meter_close(&r->meter);
	return good && !more;
}

static bool wants_summary(const struct run *r)
{
	if (r->o->quiet)
		return false;
	return options_live(r->o) || (r->o->files.pattern && !r->tally.hung_up);
}

/* A file may name a host only at its end, and so only then is a name wrong. */
static bool misnamed(const struct run *r)
{
	return !options_live(r->o) && !r->stopped && !stop_level &&
	       !filters_names_known(&r->filters, r->registry->knowledge);
}

/* Returns an exit status. */
static int run_pipeline(struct run *r)
{
	const struct options *o = r->o;
	bool good;

	if (o->user && !drop_privileges(o->user))
		return EXIT_FAILURE;
	r->sink = pipeline_sink(o, &r->filters, r->registry, r->source,
				&r->tally);
	if (!r->sink)
		return EXIT_FAILURE;
	signals_catch(r->source, o->vendor);
	if (options_live(o) && !o->quiet)
		notice_listening(o, r->registry);
	r->metered = meter_open(&r->meter, o);

	good = pump(r);
	if (stop_level && !options_live(o))
		log_msg("stopped before the end of the input");
	good &= r->sink->close(r->sink) >= 0;
	signals_release();
	if (good && signal_cut_stdout &&
	    (options_print(o) || o->report || o->watch.top)) {
		log_msg("standard output: " STOP_GAVE_UP);
		good = false;
	}
	if (good && misnamed(r))
		return EXIT_USAGE;
	if (o->count_only)
		printf("%llu\n", r->tally.delivered);
	if (wants_summary(r) && o->mask)
		notice_mask();
	if (wants_summary(r))
		notice_counts(o, &r->ledger, &r->tally, true);
	return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int dump_filter(const struct filter *filter)
{
	struct filter_error error;
	struct filter *all = filter_compile("", &error);

	filter_dump(filter ?: all, stdout);
	filter_free(all);
	return EXIT_SUCCESS;
}

static int run_source(struct run *r)
{
	s64 *offsets = NULL;
	int status;

	r->source = pipeline_source(r->o, &r->filters, r->registry, &offsets);
	status = r->source ? run_pipeline(r) : EXIT_FAILURE;
	if (r->source)
		r->source->close(r->source);
	ledger_free(&r->ledger);
	free(offsets);
	return status;
}

static int run_once(const struct options *o)
{
	struct run r = { .o = o, .registry = registry_create() };
	int status;

	signals_prepare();
	/* A long list is read before the ring begins to fill. */
	if ((o->names || options_live(o)) && pipeline_knowledge(o, r.registry))
		status = EXIT_FAILURE;
	else
		status = filters_compile(&r.filters, o, r.registry);
	if (!status)
		status = o->dump_filter ? dump_filter(r.filters.keep) :
					  run_source(&r);
	filters_free(&r.filters);
	knowledge_free(r.registry->knowledge);
	registry_free(r.registry);
	return status;
}

static bool can_read_twice(const struct options *o)
{
	struct stat st;

	for (unsigned int i = 0; i < o->inputs.count; i++)
		if (!strcmp(o->inputs.at[i], "-") ||
		    stat(o->inputs.at[i], &st) ||
		    !(S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
			return false;
	return o->inputs.count;
}

/* Findings come at the end, so the input is first read whole for them alone. */
static void find_annotations(const struct options *o)
{
	const struct options first = {
		.inputs = o->inputs,
		.align = o->align,
		.names = o->names,
		.numeric = o->numeric,
		.mask = o->mask,
		.report = true,
		.first_pass = true,
		.annotations = o->annotations,
		.quiet = true,
	};

	if (can_read_twice(o))
		run_once(&first);
	else if (!o->quiet)
		log_msg("--annotate gives findings only of files; these frames get their lines");
}

int run(const struct options *o)
{
	struct annotations annotations = {};
	struct options with_them = *o;
	int status;

	with_them.annotations = &annotations;
	if (o->annotate && !o->dump_filter)
		find_annotations(&with_them);
	status = stop_level ? EXIT_FAILURE : run_once(&with_them);
	annotations_free(&annotations);
	return status;
}
