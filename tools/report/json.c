// SPDX-License-Identifier: GPL-2.0
/* The report as one JSON object; Documentation/report.rst lists its members. */
#include "base/json.h"
#include "report/latencies.h"
#include "report/operations.h"
#include "report/ranks.h"

static void seconds(struct text *out, const char *key, u64 time)
{
	json_seconds(out, key, erf_time_to_ns(time));
}

static void port_members(struct text *out, const struct port *port)
{
	json_string(out, "host", port->host);
	json_string(out, "adapter", port->name);
	if (port->guid)
		json_guid(out, "guid", port->guid);
}

static void loss_members(struct text *out, u64 lost, bool exact)
{
	if (lost || exact)
		json_number(out, "capture_lost", lost);
	else
		json_string(out, "capture_lost", NULL);
	json_bool(out, "capture_lost_exact", exact);
}

static void port_object(struct text *out, const char *key,
			const struct port *port)
{
	json_begin_object(out, key);
	port_members(out, port);
	json_end_object(out);
}

static void frames(struct text *out, const u64 *frame_refs, u32 count)
{
	json_begin_array(out, "frames");
	for (u32 i = 0; i < count; i++)
		json_number(out, NULL, frame_ref_number(frame_refs[i]));
	json_end_array(out);
}

static void files(struct text *out, const struct results *results,
		  const struct evidence *evidence)
{
	json_begin_array(out, "files");
	for (u32 i = 0, n; i < evidence->nr_frames; i += n) {
		n = evidence_same_file(evidence, i);
		json_begin_object(out, NULL);
		json_string(out, "name",
			    frame_ref_file(&results->coverages,
					   evidence->frame_refs[i]));
		frames(out, evidence->frame_refs + i, n);
		json_end_object(out);
	}
	json_end_array(out);
}

static void lids_members(struct text *out, const struct results *results,
			 struct lids lids, u64 time)
{
	json_number(out, "slid", lids.source);
	json_number(out, "dlid", lids.dest);
	json_hosts(out, findings_names(&results->findings), lids, time);
}

static void finding_object(struct text *out, const struct results *results,
			   const struct finding *finding)
{
	const struct evidence *evidence = finding->by_end;

	json_begin_object(out, NULL);
	json_string(out, "kind", finding_kind_name(finding->kind));
	json_number(out, "count", evidence->count);
	frames(out, evidence->frame_refs, evidence->nr_frames);
	json_string(out, "text", evidence->text);
	if (evidence->protocol)
		json_string(out, "protocol", evidence->protocol);
	if (evidence->operation)
		json_string(out, "operation", evidence->operation);
	if (finding->doubt)
		json_string(out, "reason", doubt_name(finding->doubt));
	if (finding->lids.source || finding->lids.dest)
		lids_members(out, results, finding->lids, evidence->when.from);
	if (finding->qp)
		json_number(out, "qp", finding->qp);
	if (evidence->whose.job)
		json_number(out, "job", evidence->whose.job);
	if (evidence->whose.has_rank)
		json_number(out, "rank", evidence->whose.rank);
	if (evidence->amount)
		json_number(out, "rise", evidence->amount);
	if (evidence->port)
		port_members(out, evidence->port);
	if (finding->kind == FINDING_LOST && evidence->witness)
		port_object(out, "receiver", evidence->witness->port);
	seconds(out, "first", evidence->when.from);
	seconds(out, "last", evidence->when.to);
	files(out, results, evidence);
	json_end_object(out);
}

static void findings_array(struct text *out, const struct results *results,
			   const char *key, u32 from, u32 to)
{
	json_begin_array(out, key);
	for (u32 i = from; i < to; i++)
		finding_object(out, results, results->findings.sorted[i]);
	json_end_array(out);
}

static void course_members(struct text *out, const struct results *results,
			   const struct clock_course *course)
{
	json_real(out, "drift", course->drift, 9);
	json_begin_array(out, "steps");
	for (unsigned int i = 0; i < course->nr_steps; i++) {
		json_begin_object(out, NULL);
		json_real(out, "size", time_seconds(course->steps[i].size), 9);
		seconds(out, "after", course->steps[i].when.from);
		seconds(out, "before", course->steps[i].when.to);
		json_end_object(out);
	}
	json_end_array(out);
	if (course->nr_steps || course->drift)
		port_object(out, "against",
			    results->coverages.at[course->against]->port);
}

static void clock_object(struct text *out, const struct results *results,
			 const struct clock *clock)
{
	json_begin_object(out, "clock");
	json_real(out, "offset", time_seconds(clock->offset), 9);
	seconds(out, "error", clock->error);
	json_bool(out, "one_way", clock->one_way);
	json_number(out, "packets", clock->packets);
	course_members(out, results, &clock->course);
	port_object(out, "reference",
		    results->coverages.at[clock->reference]->port);
	json_end_object(out);
}

static void ports_array(struct text *out, const struct results *results)
{
	json_begin_array(out, "ports");
	for (unsigned int i = 0; i < results->coverages.count; i++) {
		const struct coverage *coverage = results->coverages.at[i];

		if (!coverage->announced)
			continue;
		json_begin_object(out, NULL);
		port_members(out, coverage->port);
		json_number(out, "packets", coverage->packets);
		loss_members(out, coverage_lost(coverage),
			     coverage_loss_is_exact(coverage));
		if (coverage->counts.has_unseen) {
			json_number(out, "unseen_sent",
				    coverage->counts.unseen[0]);
			json_number(out, "unseen_received",
				    coverage->counts.unseen[1]);
		}
		json_string(out, "filter", coverage->port->filter);
		clock_object(out, results, &results->clocks[i]);
		json_end_object(out);
	}
	json_end_array(out);
}

void json_volume(struct text *out, struct volume volume)
{
	json_number(out, "packets", volume.packets);
	json_number(out, "bytes", volume.bytes);
}

static void direction_object(struct text *out, const struct traffic *traffic,
			     bool inbound)
{
	json_begin_object(out, inbound ? "received" : "sent");
	json_real(out, "bits_per_second", traffic_rate(traffic, inbound), 0);
	json_begin_array(out, "bins");
	for (unsigned int i = 0; i < traffic_nr_bins(traffic); i++)
		json_number(out, NULL, traffic->bins[inbound][i]);
	json_end_array(out);
	json_volume(out, traffic->total[inbound]);
	json_end_object(out);
}

static void mix_arrays(struct text *out, const struct traffic *traffic)
{
	json_begin_array(out, "protocols");
	for (unsigned int i = 0; i < NR_TRANSPORTS; i++) {
		if (!traffic->protocols[i].packets)
			continue;
		json_begin_object(out, NULL);
		json_string(out, "protocol", transport_name(i));
		json_volume(out, traffic->protocols[i]);
		json_end_object(out);
	}
	json_end_array(out);
	json_begin_array(out, "lanes");
	for (unsigned int i = 0; i < TRAFFIC_LANES; i++) {
		if (!traffic->lanes[i].packets)
			continue;
		json_begin_object(out, NULL);
		json_number(out, "sc", i);
		json_volume(out, traffic->lanes[i]);
		json_end_object(out);
	}
	json_end_array(out);
}

static void usages_array(struct text *out, const struct results *results)
{
	const struct ranking *greatest = &results->traffic.greatest;

	json_begin_array(out, "hosts");
	for (unsigned int i = 0; i < greatest->count; i++) {
		const struct usage *usage = greatest->at[i];

		json_begin_object(out, NULL);
		lids_members(out, results, usage->lids, usage->last);
		json_string(out, "service", usage->purpose.service);
		if (usage->purpose.port)
			json_number(out, "port", usage->purpose.port);
		if (usage->purpose.job)
			json_number(out, "job", usage->purpose.job);
		json_volume(out, usage->volume);
		json_end_object(out);
	}
	json_end_array(out);
}

static void conversations_array(struct text *out, const struct results *results)
{
	const struct ranking *busiest = &results->traffic.busiest;

	json_begin_array(out, "conversations");
	for (unsigned int i = 0; i < busiest->count; i++) {
		const struct conversation *c = busiest->at[i];

		json_begin_object(out, NULL);
		lids_members(out, results, c->lids, c->last);
		if (conversation_has_qp(c))
			json_number(out, "qp", c->qp);
		json_string(out, "protocol", transport_name(c->transport));
		json_volume(out, *conversation_volume(c));
		json_end_object(out);
	}
	json_end_array(out);
}

static void traffic_object(struct text *out, const struct results *results)
{
	const struct traffic *traffic = &results->traffic;

	json_begin_object(out, "traffic");
	json_number(out, "packets", results_packets(results));
	loss_members(out, results_lost(results),
		     results_loss_is_exact(results));
	seconds(out, "first", traffic->period.from);
	seconds(out, "last", traffic->period.to);
	seconds(out, "bin_seconds", BIT_ULL(traffic->bin_shift));
	direction_object(out, traffic, false);
	direction_object(out, traffic, true);
	mix_arrays(out, traffic);
	json_bool(out, "approximate", traffic->approximate);
	usages_array(out, results);
	conversations_array(out, results);
	json_end_object(out);
}

static void caveats_array(struct text *out, const struct results *results)
{
	u32 caveats = results_caveats(results);

	json_begin_array(out, "incomplete");
	for (unsigned int i = 0; i < NR_CAVEATS; i++)
		if (caveats & BIT(i))
			json_string(out, NULL, caveat_name(i));
	json_end_array(out);
}

void results_json_findings(struct text *out, const struct results *results)
{
	findings_array(out, results, "findings", 0,
		       results->findings.nr_certain);
}

void results_json(struct text *out, const struct results *results)
{
	const struct findings *findings = &results->findings;

	json_begin_line(out);
	results_json_findings(out, results);
	findings_array(out, results, "cannot_tell", findings->nr_certain,
		       findings->table.count);
	caveats_array(out, results);
	ports_array(out, results);
	outages_json(out, results->outages);
	sweeps_json(out, results->sweeps);
	askers_json(out, &results->askers);
	traffic_object(out, results);
	operations_json(out, results);
	job_traffic_json(out, results);
	ranks_json(out, results);
	latencies_json(out, results);
	json_end_line(out);
}
