// SPDX-License-Identifier: GPL-2.0
/*
 * Each port's packets are analysed apart, by that port's clock. Only the window
 * compares ports, and the findings then fold the two ends of a link into one.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/mad.h"
#include "report/psm.h"
#include "report/rc.h"
#include "report/report.h"
#include "report/signs.h"
#include "report/summary.h"
#include "report/window.h"

struct report {
	struct sink sink;
	bool json;
	bool clocks_only;
	u64 frames;
	struct summary summary;
	struct signs signs;
	struct mads *mads;
	struct rc *rc;
	struct psm *psm;
	struct paths paths;
	struct window *window;
};

static void analyse(struct report *report, struct sighting *s)
{
	traffic_packet(&report->summary.traffic, s);
	signs_packet(&report->signs, s);
	if (unlikely(s->cut || s->damaged)) {
		/* It may be the very packet that something waits for. */
		if (!s->damaged && s->packet.view.known < s->packet.view.len)
			vantage_gap(s->vantage,
				    (struct period){ s->time, s->time },
				    DOUBT_SNAP);
		return;
	}
	if (s->protocol == PROTOCOL_RC || s->protocol == PROTOCOL_TID_RDMA)
		rc_packet(report->rc, s);
	else if (s->protocol == PROTOCOL_USER)
		psm_packet(report->psm, s);
	else if (s->protocol == PROTOCOL_MAD)
		mads_packet(report->mads, s);
}

static void put_packets(struct report *report, const struct batch *batch)
{
	struct vantages *vantages = &report->summary.vantages;
	u64 frame = batch->frame ?: report->frames + 1;

	report->frames += batch->count;
	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec)) {
		struct vantage *vantage =
			vantage_of(vantages, port_of(batch->registry, rec));
		u64 number = place_frame(frame++);
		struct sighting s;

		vantage_packet(vantages, vantage, rec, batch);
		sighting_init(&s, rec, vantage, vantage->file_place | number);
		window_packet(report->window, &s);
		if (!report->clocks_only)
			analyse(report, &s);
	}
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
	mads_finish(report->mads);
	rc_finish(report->rc);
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

static struct report *report_create(void)
{
	struct report *report = xzalloc(sizeof(*report));
	struct summary *summary = &report->summary;
	struct findings *findings = &summary->findings;

	report->sink = (struct sink){ report_put, report_close };
	vantages_init(&summary->vantages);
	findings_init(findings);
	traffic_init(&summary->traffic);
	latencies_init(&summary->latencies);
	paths_init(&report->paths, findings, &summary->vantages);
	report->signs.findings = findings;
	report->mads = mads_create(findings, &summary->latencies);
	report->rc = rc_create(findings, &summary->vantages);
	report->psm = psm_create(findings, &summary->vantages);
	report->window = window_create(&report->paths);
	return report;
}

struct sink *report_open(bool json)
{
	struct report *report = report_create();

	report->json = json;
	return &report->sink;
}

s64 *report_clock_offsets(struct source *source, unsigned int *count)
{
	struct report *report = report_create();
	const struct summary *summary = &report->summary;
	s64 *offsets = NULL;
	struct item item;
	int status;

	report->clocks_only = true;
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
