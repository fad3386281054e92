// SPDX-License-Identifier: GPL-2.0
/*
 * Each port's packets are analysed apart, by that port's clock. Only the matcher
 * compares ports, and the findings then fold the two ends of a link into one.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/annotate.h"
#include "report/health.h"
#include "report/matcher.h"
#include "report/rc.h"
#include "report/report.h"
#include "report/requests.h"
#include "report/results.h"
#include "report/traps.h"
#include "track/mad.h"

struct report {
	struct sink sink;
	bool json;
	struct annotations *annotations; /* in place of printing */
	u64 frames;
	struct results results;
	struct rc rc;
	struct delivery delivery;
	struct matcher *matcher;
};

static struct report *report_of(struct sink *sink)
{
	return container_of(sink, struct report, sink);
}

static noinline void analyse_management(struct results *results,
					struct packet_info *pi)
{
	if (pi->message.role == MESSAGE_REQUEST)
		askers_request(&results->askers, pi);
	if (packet_is_trap(pi))
		traps_note(&results->findings, pi);
	if (!packet_has(&pi->packet, PART_SMP))
		return;
	outages_packet(results->outages, pi);
	if (pi->exchange && !results->findings.running)
		sweeps_packet(results->sweeps, pi);
}

static void analyse(struct report *report, struct coverage *coverage,
		    struct packet_info *pi, u64 count)
{
	struct results *results = &report->results;

	traffic_packets(&results->traffic, pi, count);
	health_packet(&results->findings, pi);
	if (unlikely(pi->cut || pi->damaged)) {
		/* It may be the very packet that something waits for. */
		if (!pi->damaged && pi->packet.view.known < pi->packet.view.len)
			coverage_gap(coverage,
				     (struct period){ pi->time, pi->time },
				     DOUBT_SNAP);
		return;
	}
	if (pi->transport == TRANSPORT_USER) {
		jobs_packet(&results->jobs, coverage, pi);
		return;
	}
	if (pi->transport == TRANSPORT_RC ||
	    pi->transport == TRANSPORT_TID_RDMA)
		rc_packet(&report->rc, pi);
	if (pi->protocol == &protocol_mad)
		analyse_management(results, pi);
	if (pi->protocol)
		requests_packet(results, pi);
}

/* @rec is the last of @count, and the @nth of @batch. Returns its reference. */
static __always_inline u64 count_frames(struct report *report,
					struct coverage *coverage,
					const struct record *rec, u64 count,
					const struct batch *batch, u64 nth)
{
	report->frames += count;
	coverage_packets(&report->results.coverages, coverage, rec, count,
			 batch);
	return coverage->file_ref |
	       frame_ref_number(batch->frame ? batch->frame + nth :
					       report->frames);
}

/* All that the clocks need. */
static void match(struct report *report, const struct record *rec,
		  const struct batch *batch, u64 nth)
{
	const struct port *port = port_of(batch->registry, rec);
	struct coverage *coverage =
		coverage_of(&report->results.coverages, port);
	struct packet_info pi;

	packet_info_init(&pi, rec, port);
	pi.frame_ref = count_frames(report, coverage, rec, 1, batch, nth);
	matcher_packet(report->matcher, &pi);
}

static noinline void match_all(struct report *report, const struct batch *batch)
{
	const struct record *rec = batch_first(batch);

	for (u64 nth = 0; nth < batch->count; nth++, rec = record_next(rec))
		match(report, rec, batch, nth);
}

/* Of all but a run's last packet, the times still matter, and to the matcher more. */
static noinline void time_run(struct report *report, struct coverage *coverage,
			      const struct batch *batch)
{
	const struct record *rec = batch_first(batch);
	bool matches = !matcher_is_full(report->matcher);

	for (u64 nth = 0; nth + 1 < batch->count;
	     nth++, rec = record_next(rec)) {
		traffic_bin(&report->results.traffic, batch->info,
			    record_time(rec));
		if (matches)
			match(report, rec, batch, nth);
		else
			count_frames(report, coverage, rec, 1, batch, nth);
	}
}

static void put_packets(struct report *report, const struct batch *batch)
{
	struct packet_info *pi = batch->info;
	struct coverage *coverage =
		coverage_of(&report->results.coverages, pi->port);
	u64 uncounted = batch->count;

	if (uncounted > 1 && report->matcher) {
		time_run(report, coverage, batch);
		uncounted = 1;
	}
	pi->frame_ref = count_frames(report, coverage, pi->packet.rec,
				     uncounted, batch, batch->count - 1);
	if (report->matcher)
		matcher_packet(report->matcher, pi);
	analyse(report, coverage, pi, batch->count);
}

static void put_port_event(struct report *report, struct coverage *coverage,
			   const struct item *item)
{
	struct results *results = &report->results;
	u64 frame_ref = coverage_event(&results->coverages, coverage, item);

	if (coverage_is_live(coverage, item))
		traffic_time(&results->traffic, item->time);
	if (item->kind == ITEM_STATE) {
		holders_set(&report->delivery.holders, item->port,
			    item->state.lid, item->time);
		sweeps_state(results->sweeps, item);
	}
	if (item->kind != ITEM_COUNTER ||
	    !jobs_counter(&results->jobs, coverage, item, frame_ref))
		health_event(&results->findings, coverage, item, frame_ref);
	outages_event(results->outages, item, frame_ref);
}

static noinline void put_event(struct report *report, const struct item *item)
{
	struct coverages *coverages = &report->results.coverages;
	struct coverage *coverage =
		item->port ? coverage_of(coverages, item->port) : NULL;

	if (item->kind == ITEM_TICK) {
		report->results.unread += item->unread;
	} else if (coverage && item->kind == ITEM_PORT) {
		coverage->port = item->port;
		if (!coverage->announced)
			holders_set(&report->delivery.holders, item->port,
				    item->port->lid, 0);
		coverage->announced = true;
	} else if (coverage && item->time && !item_is_fact(item)) {
		put_port_event(report, coverage, item);
	}
}

static int report_put(struct sink *sink, const struct item *item)
{
	const struct batch *batch = &item->packets;
	struct report *report = report_of(sink);

	if (unlikely(item->kind != ITEM_PACKETS))
		put_event(report, item);
	else if (likely(batch->info))
		put_packets(report, batch);
	else
		match_all(report, batch);
	return 0;
}

/* A running report does this again and again, so it must use nothing up. */
static void judge_open(struct report *report)
{
	struct results *results = &report->results;

	if (results->findings.knowledge) {
		requests_judge(results);
		rc_judge(&report->rc);
	}
	jobs_judge(&results->jobs, results->clocks);
	askers_judge(&results->askers);
	outages_judge(results->outages);
}

static void judge_all(struct report *report)
{
	if (report->matcher)
		matcher_finish(report->matcher);
	report->results.clocks = delivery_finish(&report->delivery);
	judge_open(report);
	sweeps_finish(report->results.sweeps);
}

static void sort_findings(struct report *report)
{
	struct results *results = &report->results;

	rc_describe(&report->rc);
	outages_describe(results->outages);
	findings_sort(&results->findings, &results->coverages);
}

static void conclude(struct report *report)
{
	struct results *results = &report->results;

	judge_all(report);
	askers_sort(&results->askers);
	sort_findings(report);
	results->traffic.paused = results->coverages.paused;
	traffic_finish(&results->traffic);
	latencies_sort(&results->latencies);
}

static void report_free(struct report *report)
{
	struct results *results = &report->results;

	rc_free(&report->rc);
	free(results->clocks);
	jobs_free(&results->jobs);
	askers_free(&results->askers);
	sweeps_free(results->sweeps);
	outages_free(results->outages);
	latencies_free(&results->latencies);
	operations_free(&results->operations);
	traffic_free(&results->traffic);
	findings_free(&results->findings);
	coverages_free(&results->coverages);
	free(report);
}

static int report_close(struct sink *sink)
{
	struct report *report = report_of(sink);
	struct text out = { 0 };
	int status;

	conclude(report);
	if (report->annotations)
		annotations_collect(report->annotations, &report->results);
	else if (report->json)
		results_json(&out, &report->results);
	else
		results_screen(&out, &report->results);
	status = min(text_print(&out), 0);
	text_free(&out);
	report_free(report);
	return status;
}

static struct report *report_create(const struct knowledge *knowledge)
{
	struct report *report = xzalloc(sizeof(*report));
	struct results *results = &report->results;
	struct findings *findings = &results->findings;

	report->sink = (struct sink){ report_put, report_close };
	coverages_init(&results->coverages);
	findings_init(findings, knowledge, &results->coverages);
	traffic_init(&results->traffic);
	latencies_init(&results->latencies);
	operations_init(&results->operations);
	delivery_init(&report->delivery, findings, &results->coverages);
	askers_init(&results->askers, findings);
	results->sweeps = sweeps_create(findings);
	results->outages = outages_create(findings);
	rc_init(&report->rc, findings);
	jobs_init(&results->jobs, findings);
	return report;
}

static struct report *report_create_matching(const struct knowledge *knowledge)
{
	struct report *report = report_create(knowledge);

	report->matcher = matcher_create(&report->delivery);
	return report;
}

struct sink *report_open(const struct knowledge *knowledge, bool json,
			 struct annotations *annotations)
{
	struct report *report = report_create_matching(knowledge);

	report->json = json;
	report->annotations = annotations;
	return &report->sink;
}

static int running_close(struct sink *sink)
{
	report_free(report_of(sink));
	return 0;
}

struct sink *report_open_running(const struct knowledge *knowledge, bool words)
{
	struct report *report = report_create(knowledge);

	report->sink.close = running_close;
	report->results.findings.running = true;
	report->results.findings.counts_only = !words;
	traffic_keep_small(&report->results.traffic);
	jobs_keep_small(&report->results.jobs);
	return &report->sink;
}

void report_watched_until(struct sink *sink, u64 time)
{
	struct coverages *all = &report_of(sink)->results.coverages;

	for (unsigned int i = 0; i < all->count; i++)
		all->at[i]->last = max(all->at[i]->last, time);
}

u32 report_look(struct sink *sink)
{
	struct report *report = report_of(sink);
	const struct knowledge *k = report->results.findings.knowledge;

	report->results.findings.early = true;
	judge_open(report);
	report->results.findings.early = false;
	return k->exchanges.table.count + k->flows.table.count +
	       report->results.jobs.channels.count;
}

void report_conclude(struct sink *sink)
{
	judge_all(report_of(sink));
}

const struct results *report_so_far(struct sink *sink)
{
	traffic_catch_up(&report_of(sink)->results.traffic);
	sort_findings(report_of(sink));
	return &report_of(sink)->results;
}

void report_forget(struct sink *sink)
{
	struct results *results = &report_of(sink)->results;

	findings_forget(&results->findings);
	traffic_forget(&results->traffic);
	operations_forget(&results->operations);
	jobs_forget(&results->jobs, results->traffic.period.to);
	outages_forget(results->outages);
	for (unsigned int i = 0; i < results->coverages.count; i++)
		results->coverages.at[i]->late = (struct period){};
}

s64 *report_clock_offsets(struct source *source, unsigned int *count)
{
	struct report *report = report_create_matching(NULL);
	const struct results *results = &report->results;
	s64 *offsets = NULL;
	struct item item;
	int status;

	while ((status = source->next(source, &item)) > 0)
		report_put(&report->sink, &item);
	conclude(report);
	if (!status) {
		*count = results->coverages.count;
		offsets = xzalloc(*count * sizeof(*offsets));
		for (unsigned int i = 0; i < results->coverages.count; i++)
			offsets[i] = results->clocks[i].offset;
	}
	report_free(report);
	return offsets;
}
