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
#include "report/psm.h"
#include "report/rc.h"
#include "report/report.h"
#include "report/requests.h"
#include "report/results.h"

struct report {
	struct sink sink;
	bool json;
	struct annotations *annotations; /* in place of printing */
	u64 frames;
	struct results results;
	struct health health;
	struct psm *psm;
	struct delivery delivery;
	struct matcher *matcher;
};

static void analyse(struct report *report, struct coverage *coverage,
		    struct packet_info *pi)
{
	struct results *results = &report->results;

	traffic_packet(&results->traffic, pi);
	health_packet(&report->health, pi);
	if (unlikely(pi->cut || pi->damaged)) {
		/* It may be the very packet that something waits for. */
		if (!pi->damaged && pi->packet.view.known < pi->packet.view.len)
			coverage_gap(coverage,
				     (struct period){ pi->time, pi->time },
				     DOUBT_SNAP);
		return;
	}
	if (pi->transport == TRANSPORT_RC ||
	    pi->transport == TRANSPORT_TID_RDMA)
		rc_packet(&results->findings, pi);
	else if (pi->transport == TRANSPORT_USER)
		psm_packet(report->psm, pi);
	if (pi->protocol)
		requests_packet(&results->findings, &results->latencies, pi);
}

/* All that the clocks need. The packet is the @nth of @batch. */
static struct coverage *match(struct report *report, struct packet_info *pi,
			      const struct batch *batch, u64 nth)
{
	struct coverages *coverages = &report->results.coverages;
	struct coverage *coverage = coverage_of(coverages, pi->port);

	report->frames++;
	coverage_packet(coverages, coverage, pi->packet.rec, batch);
	pi->frame_ref = coverage->file_ref |
			frame_ref_number(batch->frame ? batch->frame + nth :
							report->frames);
	matcher_packet(report->matcher, pi);
	return coverage;
}

static void match_all(struct report *report, const struct batch *batch)
{
	const struct record *rec = batch_first(batch);
	struct packet_info pi;

	for (u64 nth = 0; nth < batch->count; nth++, rec = record_next(rec)) {
		packet_info_init(&pi, rec, port_of(batch->registry, rec));
		match(report, &pi, batch, nth);
	}
}

static void put_packets(struct report *report, const struct batch *batch)
{
	if (batch->info)
		analyse(report, match(report, batch->info, batch, 0),
			batch->info);
	else
		match_all(report, batch);
}

static int report_put(struct sink *sink, const struct item *item)
{
	struct report *report = container_of(sink, struct report, sink);
	struct coverages *coverages = &report->results.coverages;
	struct coverage *coverage =
		item->port ? coverage_of(coverages, item->port) : NULL;

	if (item->kind == ITEM_PACKETS) {
		put_packets(report, &item->packets);
	} else if (item->kind == ITEM_TICK) {
		report->results.unread += item->unread;
	} else if (coverage && item->kind == ITEM_PORT) {
		coverage->port = item->port;
		coverage->announced = true;
	} else if (coverage && item->time && !item_is_fact(item)) {
		traffic_time(&report->results.traffic, item->time);
		health_event(&report->health, coverage, item,
			     coverage_event(coverages, coverage, item));
	}
	return 0;
}

static void conclude(struct report *report)
{
	struct results *results = &report->results;

	matcher_finish(report->matcher);
	results->clocks = delivery_finish(&report->delivery);
	if (results->findings.knowledge) {
		requests_finish(&results->findings);
		rc_finish(&results->findings);
	}
	psm_finish(report->psm);
	health_finish(&report->health, &results->coverages);
	findings_sort(&results->findings, &results->coverages);
	traffic_finish(&results->traffic);
	latencies_sort(&results->latencies);
}

static void report_free(struct report *report)
{
	struct results *results = &report->results;

	free(results->clocks);
	latencies_free(&results->latencies);
	traffic_free(&results->traffic);
	findings_free(&results->findings);
	coverages_free(&results->coverages);
	free(report);
}

static int report_close(struct sink *sink)
{
	struct report *report = container_of(sink, struct report, sink);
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
	delivery_init(&report->delivery, findings, &results->coverages);
	report->health.findings = findings;
	report->psm = psm_create(findings, &results->coverages);
	report->matcher = matcher_create(&report->delivery);
	return report;
}

struct sink *report_open(const struct knowledge *knowledge, bool json)
{
	struct report *report = report_create(knowledge);

	report->json = json;
	return &report->sink;
}

struct sink *report_open_quiet(const struct knowledge *knowledge,
			       struct annotations *annotations)
{
	struct report *report = report_create(knowledge);

	report->annotations = annotations;
	return &report->sink;
}

s64 *report_clock_offsets(struct source *source, unsigned int *count)
{
	struct report *report = report_create(NULL);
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
