// SPDX-License-Identifier: GPL-2.0
/*
 * Each port's packets are analysed apart, by that port's clock. Only the window
 * compares ports, and the findings then fold the two ends of a link into one.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/psm.h"
#include "report/rc.h"
#include "report/report.h"
#include "report/requests.h"
#include "report/signs.h"
#include "report/summary.h"
#include "report/window.h"

struct report {
	struct sink sink;
	bool json;
	u64 frames;
	struct summary summary;
	struct signs signs;
	struct psm *psm;
	struct paths paths;
	struct window *window;
};

static void analyse(struct report *report, struct vantage *vantage,
		    struct packet_info *pi)
{
	struct summary *summary = &report->summary;

	traffic_packet(&summary->traffic, pi);
	signs_packet(&report->signs, pi);
	if (unlikely(pi->cut || pi->damaged)) {
		/* It may be the very packet that something waits for. */
		if (!pi->damaged && pi->packet.view.known < pi->packet.view.len)
			vantage_gap(vantage,
				    (struct period){ pi->time, pi->time },
				    DOUBT_SNAP);
		return;
	}
	if (pi->transport == TRANSPORT_RC ||
	    pi->transport == TRANSPORT_TID_RDMA)
		rc_packet(&summary->findings, pi);
	else if (pi->transport == TRANSPORT_USER)
		psm_packet(report->psm, pi);
	if (pi->protocol)
		requests_packet(&summary->findings, &summary->latencies, pi);
}

/* All that the clocks need. The packet is the @nth of @batch. */
static struct vantage *match(struct report *report, struct packet_info *pi,
			     const struct batch *batch, u64 nth)
{
	struct vantages *vantages = &report->summary.vantages;
	struct vantage *vantage = vantage_of(vantages, pi->port);

	report->frames++;
	vantage_packet(vantages, vantage, pi->packet.rec, batch);
	pi->frame_ref =
		vantage->file_place |
		place_frame(batch->frame ? batch->frame + nth : report->frames);
	window_packet(report->window, pi);
	return vantage;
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
	struct vantages *vantages = &report->summary.vantages;
	struct vantage *vantage =
		item->port ? vantage_of(vantages, item->port) : NULL;

	if (item->kind == ITEM_PACKETS) {
		put_packets(report, &item->packets);
	} else if (item->kind == ITEM_TICK) {
		report->summary.unread += item->unread;
	} else if (vantage && item->kind == ITEM_PORT) {
		vantage->port = item->port;
		vantage->announced = true;
	} else if (vantage && item->time) {
		traffic_time(&report->summary.traffic, item->time);
		signs_event(&report->signs, vantage, item,
			    vantage_event(vantages, vantage, item));
	}
	return 0;
}

static void conclude(struct report *report)
{
	struct summary *summary = &report->summary;

	window_finish(report->window);
	summary->clocks = paths_finish(&report->paths);
	if (summary->findings.knowledge) {
		requests_finish(&summary->findings);
		rc_finish(&summary->findings);
	}
	psm_finish(report->psm);
	signs_finish(&report->signs, &summary->vantages);
	findings_sort(&summary->findings, &summary->vantages);
	traffic_finish(&summary->traffic);
	latencies_sort(&summary->latencies);
}

static void report_free(struct report *report)
{
	struct summary *summary = &report->summary;

	free(summary->clocks);
	latencies_free(&summary->latencies);
	traffic_free(&summary->traffic);
	findings_free(&summary->findings);
	vantages_free(&summary->vantages);
	free(report);
}

static int report_close(struct sink *sink)
{
	struct report *report = container_of(sink, struct report, sink);
	struct text out = { 0 };
	int status;

	conclude(report);
	if (report->json)
		summary_json(&out, &report->summary);
	else
		summary_screen(&out, &report->summary);
	status = min(text_print(&out), 0);
	text_free(&out);
	report_free(report);
	return status;
}

static struct report *report_create(const struct knowledge *knowledge)
{
	struct report *report = xzalloc(sizeof(*report));
	struct summary *summary = &report->summary;
	struct findings *findings = &summary->findings;

	report->sink = (struct sink){ report_put, report_close };
	vantages_init(&summary->vantages);
	findings_init(findings, knowledge, &summary->vantages);
	traffic_init(&summary->traffic);
	latencies_init(&summary->latencies);
	paths_init(&report->paths, findings, &summary->vantages);
	report->signs.findings = findings;
	report->psm = psm_create(findings, &summary->vantages);
	report->window = window_create(&report->paths);
	return report;
}

struct sink *report_open(const struct knowledge *knowledge, bool json)
{
	struct report *report = report_create(knowledge);

	report->json = json;
	return &report->sink;
}

s64 *report_clock_offsets(struct source *source, unsigned int *count)
{
	struct report *report = report_create(NULL);
	const struct summary *summary = &report->summary;
	s64 *offsets = NULL;
	struct item item;
	int status;

	while ((status = source->next(source, &item)) > 0)
		report_put(&report->sink, &item);
	conclude(report);
	if (!status) {
		*count = summary->vantages.count;
		offsets = xzalloc(*count * sizeof(*offsets));
		for (unsigned int i = 0; i < summary->vantages.count; i++)
			offsets[i] = summary->clocks[i].offset;
	}
	report_free(report);
	return offsets;
}
