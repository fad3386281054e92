// SPDX-License-Identifier: GPL-2.0
/* Documentation/watch.rst lists the metrics. */
#include <stdlib.h>

#include "watch/metrics.h"
#include "watch/labelled.h"

#define MAX_SERVICES 256
#define MAX_JOBS 512 /* half of each expire, and the rest are for overflow */
#define MAX_OPERATIONS 512
#define IDLE_TIME (600 * ERF_SECOND)

/* A series of traffic has two of each, by direction. */
enum { BYTES = 0, PACKETS = 2, NR_TRAFFIC_VALUES = 4 };

/* The histogram's buckets, in microseconds, less the one without a bound. */
static const u32 bounds[] = { 10,      30,	100,	 300,	 1000,
			      3000,    10000,	30000,	 100000, 300000,
			      1000000, 3000000, 10000000 };

enum { COUNT, ERRORS, NANOSECONDS, BUCKETS };

#define NR_OPERATION_VALUES (BUCKETS + ARRAY_SIZE(bounds))

/**
 * struct metrics - the counters
 * @link: all that crossed the ports
 * @unseen: the part of it that is in no row
 * @findings: by kind
 * @services: traffic by service
 * @jobs: the part of it that had a job, by service and job
 * @operations: by protocol, operation and server
 * @job: the number of the one in hand
 */
struct metrics {
	u64 link[NR_TRAFFIC_VALUES];
	u64 unseen[NR_TRAFFIC_VALUES];
	u64 findings[NR_FINDING_KINDS];
	struct labelled_set services;
	struct labelled_set jobs;
	struct labelled_set operations;
	struct text job;
};

/* Where the lines go, and the label that all of them begin with. */
struct exposition {
	struct text *out;
	const char *adapter;
	const char *name;
};

struct metrics *metrics_create(void)
{
	static const char *const services[] = { "service", NULL };
	/* Prometheus keeps the label "job" for itself. */
	static const char *const jobs[] = { "service", "slurm_job", NULL };
	static const char *const operations[] = { "protocol", "operation",
						  "server", NULL };
	struct metrics *m = xzalloc(sizeof(*m));

	labelled_init(&m->services, services, MAX_SERVICES, NR_TRAFFIC_VALUES);
	labelled_init(&m->jobs, jobs, MAX_JOBS, NR_TRAFFIC_VALUES);
	labelled_init(&m->operations, operations, MAX_OPERATIONS,
		      NR_OPERATION_VALUES);
	return m;
}

void metrics_free(struct metrics *m)
{
	if (!m)
		return;
	labelled_free(&m->services);
	labelled_free(&m->jobs);
	labelled_free(&m->operations);
	text_free(&m->job);
	free(m);
}

static void add_ways(u64 *values, const struct volume *ways)
{
	for (int way = 0; values && way < 2; way++) {
		values[BYTES + way] += ways[way].bytes;
		values[PACKETS + way] += ways[way].packets;
	}
}

static void add_traffic(struct metrics *m, const struct row *row, u64 expires)
{
	const char *labels[2] = { row->service };
	const char *const others[] = { row->service, OTHER };

	add_ways(labelled_get(&m->services, labels, 0), row->ways);
	if (!row->job)
		return;
	m->job.len = 0;
	text_dec(&m->job, row->job);
	labels[1] = text_cstr(&m->job);
	add_ways(labelled_get(&m->jobs, labels, expires) ?:
			 labelled_get(&m->jobs, others, 0),
		 row->ways);
}

static u64 *operation_series(struct metrics *m, const char *protocol,
			     const char *operation, const char *server,
			     u64 expires)
{
	const char *const labels[] = { protocol, operation, server };
	const char *const others[] = { protocol, OTHER, OTHER };

	return labelled_get(&m->operations, labels, expires) ?:
		       labelled_get(&m->operations, others, 0);
}

static void add_totals(u64 *values, const struct operation_totals *totals)
{
	values[COUNT] += totals->times.count;
	values[ERRORS] += totals->errors;
	values[NANOSECONDS] += totals->ns;
	for (size_t i = 0; i < ARRAY_SIZE(bounds); i++)
		values[BUCKETS + i] +=
			histogram_within(&totals->times, 1000ULL * bounds[i]);
}

static void add_operations(struct metrics *m, const struct names *names,
			   const struct operation_row *row, u64 expires)
{
	struct text class = {}, name = {}, server = {};
	u64 *values;

	row->protocol->name(&class, &name, row->operation);
	if (row->server)
		text_host(&server, names, row->server, row->time);
	values = operation_series(m, text_cstr(&class), text_cstr(&name),
				  text_cstr(&server), expires);
	if (values)
		add_totals(values, row_totals(row));
	text_free(&class);
	text_free(&name);
	text_free(&server);
}

void metrics_add(struct metrics *m, const struct interval *interval)
{
	const struct findings *findings = &interval->results->findings;
	const struct overview *o = &interval->overview;
	u64 expires = time_after(o->period.to, IDLE_TIME);

	add_ways(m->link, o->seen);
	add_ways(m->link, o->unseen);
	add_ways(m->unseen, o->unseen);
	for (u32 i = 0; i < findings->nr_certain; i++)
		m->findings[findings->sorted[i]->kind] +=
			findings->sorted[i]->by_end->count;
	for (u32 i = 0; i < interval->rows.count; i++) {
		const struct row *row = &interval->rows.at[i];

		if (row->timed)
			add_operations(m, findings_names(findings), row->timed,
				       expires);
		else
			add_traffic(m, row, expires);
	}
	labelled_expire(&m->jobs, o->period.to);
	labelled_expire(&m->operations, o->period.to);
}

static void begin_family(struct exposition *e, const char *name,
			 const char *type, const char *help)
{
	e->name = name;
	text_printf(e->out, "# HELP opasnc_%s %s\n# TYPE opasnc_%s %s\n", name,
		    help, name, type);
}

/* The caller adds the value, and the newline. */
static void begin_sample(struct exposition *e, const char *suffix,
			 const char *labels, const char *last)
{
	text_printf(e->out, "opasnc_%s%s{%s%s%s} ", e->name, suffix, e->adapter,
		    labels, last);
}

static void put_sample(struct exposition *e, const char *suffix,
		       const char *labels, const char *last, u64 value)
{
	begin_sample(e, suffix, labels, last);
	text_printf(e->out, "%llu\n", value);
}

static void put_ways(struct exposition *e, const char *labels, const u64 *ways)
{
	put_sample(e, "", labels, ",direction=\"in\"", ways[1]);
	put_sample(e, "", labels, ",direction=\"out\"", ways[0]);
}

static void put_set(struct exposition *e, const struct labelled_set *set,
		    int value)
{
	for (const struct labelled *s = NULL; (s = labelled_next(set, s));)
		put_ways(e, s->labels, s->values + value);
}

static void put_traffic(struct exposition *e, const struct metrics *m,
			int value)
{
	bool bytes = value == BYTES;

	begin_family(e, bytes ? "link_bytes_total" : "link_packets_total",
		     "counter", "All that crossed the port.");
	put_ways(e, "", m->link + value);
	begin_family(
		e, bytes ? "unseen_bytes_total" : "unseen_packets_total",
		"counter",
		"What the port counted beyond the services: unseen, lost or filtered out.");
	put_ways(e, "", m->unseen + value);
	begin_family(e, bytes ? "service_bytes_total" : "service_packets_total",
		     "counter", "Traffic by service.");
	put_set(e, &m->services, value);
	begin_family(e, bytes ? "job_bytes_total" : "job_packets_total",
		     "counter",
		     "The services' traffic that belonged to Slurm jobs.");
	put_set(e, &m->jobs, value);
}

static void put_histogram(struct exposition *e, const struct labelled *s)
{
	for (size_t i = 0; i < ARRAY_SIZE(bounds); i++) {
		char label[24];

		snprintf(label, sizeof(label), ",le=\"%g\"", bounds[i] / 1e6);
		put_sample(e, "_bucket", s->labels, label,
			   s->values[BUCKETS + i]);
	}
	put_sample(e, "_bucket", s->labels, ",le=\"+Inf\"", s->values[COUNT]);
	begin_sample(e, "_sum", s->labels, "");
	text_seconds(e->out, s->values[NANOSECONDS]);
	text_char(e->out, '\n');
	put_sample(e, "_count", s->labels, "", s->values[COUNT]);
}

static void put_operations(struct exposition *e, const struct labelled_set *set)
{
	const struct labelled *s = NULL;

	begin_family(e, "operations_total", "counter",
		     "Requests that were answered.");
	while ((s = labelled_next(set, s)))
		put_sample(e, "", s->labels, "", s->values[COUNT]);
	begin_family(e, "operation_errors_total", "counter",
		     "Requests that were answered with an error.");
	while ((s = labelled_next(set, s)))
		put_sample(e, "", s->labels, "", s->values[ERRORS]);
	begin_family(e, "operation_duration_seconds", "histogram",
		     "From a request to its answer.");
	while ((s = labelled_next(set, s)))
		put_histogram(e, s);
}

/* Every kind is there from the start, so that its first finding is a rise. */
static void put_findings(struct exposition *e, const struct metrics *m)
{
	struct text label = {};

	begin_family(e, "findings_total", "counter",
		     "Occurrences of the report's findings.");
	for (enum finding_kind kind = 0; kind < NR_FINDING_KINDS; kind++) {
		label.len = 0;
		text_label(&label, "kind", finding_kind_name(kind));
		put_sample(e, "", text_cstr(&label), "", m->findings[kind]);
	}
	text_free(&label);
}

static void put_capture(struct exposition *e, const struct overview *o)
{
	begin_family(
		e, "lost_packets_total", "counter",
		"Packets that opasnc could not keep up with. The link did not lose them.");
	put_sample(e, "", "", "", o->all_lost);
	begin_family(e, "port_active", "gauge", "1 if the port is Active.");
	if (o->state)
		put_sample(e, "", "", "", o->state == PORT_ACTIVE);
	begin_family(e, "last_update_timestamp_seconds", "gauge",
		     "When the latest interval ended.");
	put_sample(e, "", "", "", o->period.to / ERF_SECOND);
}

void metrics_text(struct text *out, const struct metrics *m,
		  const struct overview *overview)
{
	struct text adapter = {};
	struct exposition e = { out };

	text_label(&adapter, "adapter", overview->adapter);
	e.adapter = text_cstr(&adapter) + strlen(",");
	put_traffic(&e, m, BYTES);
	put_traffic(&e, m, PACKETS);
	put_operations(&e, &m->operations);
	put_findings(&e, m);
	put_capture(&e, overview);
	text_free(&adapter);
}
