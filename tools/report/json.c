// SPDX-License-Identifier: GPL-2.0
/* The report as one JSON object; Documentation/report.rst lists its members. */
#include "report/subject.h"
#include "report/summary.h"

/* Begin a member, or with no @key an element, after a comma if one is due. */
static void member(struct text *out, const char *key)
{
	if (out->len && !strchr("{[", out->data[out->len - 1]))
		text_char(out, ',');
	if (key)
		text_printf(out, "\"%s\":", key);
}

static void begin(struct text *out, const char *key, char bracket)
{
	member(out, key);
	text_char(out, bracket);
}

static void number(struct text *out, const char *key, u64 value)
{
	member(out, key);
	text_dec(out, value);
}

static void boolean(struct text *out, const char *key, bool value)
{
	member(out, key);
	text_str(out, value ? "true" : "false");
}

static void string(struct text *out, const char *key, const char *value)
{
	member(out, key);
	if (value)
		text_json(out, value, strlen(value));
	else
		text_str(out, "null");
}

static void nanoseconds(struct text *out, const char *key, u64 ns)
{
	member(out, key);
	text_seconds(out, ns);
}

static void seconds(struct text *out, const char *key, u64 time)
{
	nanoseconds(out, key, erf_time_to_ns(time));
}

static void port_members(struct text *out, const struct port *port)
{
	string(out, "host", port->host);
	string(out, "adapter", port->name);
	if (port->guid) {
		member(out, "guid");
		text_printf(out, "\"0x%016llx\"", port->guid);
	}
}

static void loss_members(struct text *out, u64 lost, bool exact)
{
	if (lost || exact)
		number(out, "capture_lost", lost);
	else
		string(out, "capture_lost", NULL);
	boolean(out, "capture_lost_exact", exact);
}

static void port_object(struct text *out, const char *key,
			const struct port *port)
{
	begin(out, key, '{');
	port_members(out, port);
	text_char(out, '}');
}

static void frames(struct text *out, const u64 *places, u32 count)
{
	begin(out, "frames", '[');
	for (u32 i = 0; i < count; i++)
		number(out, NULL, place_frame(places[i]));
	text_char(out, ']');
}

static void files(struct text *out, const struct summary *summary,
		  const struct view *view)
{
	begin(out, "files", '[');
	for (u32 i = 0, n; i < view->nr_places; i += n) {
		n = view_same_file(view, i);
		begin(out, NULL, '{');
		string(out, "name",
		       place_file(&summary->vantages, view->places[i]));
		frames(out, view->places + i, n);
		text_char(out, '}');
	}
	text_char(out, ']');
}

static void finding_object(struct text *out, const struct summary *summary,
			   const struct finding *finding)
{
	const struct view *view = finding->views;

	begin(out, NULL, '{');
	string(out, "kind", finding_kind_name(finding->kind));
	number(out, "count", view->count);
	frames(out, view->places, view->nr_places);
	string(out, "text", view->text);
	if (finding->doubt)
		string(out, "reason", doubt_name(finding->doubt));
	if (finding->lids.source || finding->lids.dest) {
		number(out, "slid", finding->lids.source);
		number(out, "dlid", finding->lids.dest);
	}
	if (finding->qp)
		number(out, "qp", finding->qp);
	if (view->amount)
		number(out, "rise", view->amount);
	if (view->port)
		port_members(out, view->port);
	if (finding->kind == FINDING_LOST && view->witness)
		port_object(out, "receiver", view->witness->port);
	seconds(out, "first", view->when.from);
	seconds(out, "last", view->when.to);
	files(out, summary, view);
	text_char(out, '}');
}

static void findings_array(struct text *out, const struct summary *summary,
			   const char *key, u32 from, u32 to)
{
	begin(out, key, '[');
	for (u32 i = from; i < to; i++)
		finding_object(out, summary, summary->findings.sorted[i]);
	text_char(out, ']');
}

static void clock_object(struct text *out, const struct summary *summary,
			 const struct clock *clock)
{
	begin(out, "clock", '{');
	member(out, "offset");
	text_printf(out, "%.9f", time_seconds(clock->offset));
	seconds(out, "error", clock->error);
	boolean(out, "one_way", clock->one_way);
	number(out, "packets", clock->packets);
	port_object(out, "reference",
		    summary->vantages.at[clock->reference]->port);
	text_char(out, '}');
}

static void ports_array(struct text *out, const struct summary *summary)
{
	begin(out, "ports", '[');
	for (unsigned int i = 0; i < summary->vantages.count; i++) {
		const struct vantage *vantage = summary->vantages.at[i];

		if (!vantage->announced)
			continue;
		begin(out, NULL, '{');
		port_members(out, vantage->port);
		number(out, "packets", vantage->packets);
		loss_members(out, vantage_lost(vantage),
			     vantage_loss_is_exact(vantage));
		if (vantage->counts.has_unseen) {
			number(out, "unseen_sent", vantage->counts.unseen[0]);
			number(out, "unseen_received",
			       vantage->counts.unseen[1]);
		}
		string(out, "filter", vantage->port->filter);
		clock_object(out, summary, &summary->clocks[i]);
		text_char(out, '}');
	}
	text_char(out, ']');
}

/* It also ends the object. */
static void volume_members(struct text *out, const struct volume *volume)
{
	number(out, "packets", volume->packets);
	number(out, "bytes", volume->bytes);
	text_char(out, '}');
}

static void direction_object(struct text *out, const struct traffic *traffic,
			     bool inbound)
{
	begin(out, inbound ? "received" : "sent", '{');
	member(out, "bits_per_second");
	text_printf(out, "%.0f", traffic_rate(traffic, inbound));
	begin(out, "bins", '[');
	for (unsigned int i = 0; i < traffic_nr_bins(traffic); i++)
		number(out, NULL, traffic->bins[inbound][i]);
	text_char(out, ']');
	volume_members(out, &traffic->total[inbound]);
}

static void mix_arrays(struct text *out, const struct traffic *traffic)
{
	begin(out, "protocols", '[');
	for (unsigned int i = 0; i < NR_PROTOCOLS; i++) {
		if (!traffic->protocols[i].packets)
			continue;
		begin(out, NULL, '{');
		string(out, "protocol", protocol_name(i));
		volume_members(out, &traffic->protocols[i]);
	}
	text_char(out, ']');
	begin(out, "lanes", '[');
	for (unsigned int i = 0; i < TRAFFIC_LANES; i++) {
		if (!traffic->lanes[i].packets)
			continue;
		begin(out, NULL, '{');
		number(out, "sc", i);
		volume_members(out, &traffic->lanes[i]);
	}
	text_char(out, ']');
}

static void traffic_object(struct text *out, const struct summary *summary)
{
	const struct traffic *traffic = &summary->traffic;

	begin(out, "traffic", '{');
	number(out, "packets", summary_packets(summary));
	loss_members(out, summary_lost(summary),
		     summary_loss_is_exact(summary));
	seconds(out, "first", traffic->period.from);
	seconds(out, "last", traffic->period.to);
	seconds(out, "bin_seconds", BIT_ULL(traffic->bin_shift));
	direction_object(out, traffic, false);
	direction_object(out, traffic, true);
	mix_arrays(out, traffic);
	boolean(out, "approximate", traffic->approximate);
	begin(out, "conversations", '[');
	for (unsigned int i = 0; i < traffic->nr_busiest; i++) {
		const struct conversation *c = traffic->busiest[i];

		begin(out, NULL, '{');
		number(out, "slid", c->lids.source);
		number(out, "dlid", c->lids.dest);
		if (conversation_has_qp(c))
			number(out, "qp", c->qp);
		string(out, "protocol", protocol_name(c->protocol));
		volume_members(out, c->ends);
	}
	text_str(out, "]}");
}

static void latency_object(struct text *out, const struct summary *summary,
			   const struct latency *latency)
{
	begin(out, "class", '"');
	text_class(out, latency->class);
	text_char(out, '"');
	begin(out, "attribute", '"');
	text_attribute(out, latency->class, latency->attribute);
	text_char(out, '"');
	boolean(out, "served", latency->served);
	number(out, "count", latency->count);
	nanoseconds(out, "median", latency_percentile(latency, 50));
	nanoseconds(out, "p99", latency_percentile(latency, 99));
	nanoseconds(out, "worst", latency->worst);
	number(out, "worst_frame", place_frame(latency->worst_place));
	string(out, "worst_file",
	       place_file(&summary->vantages, latency->worst_place));
	begin(out, "histogram", '[');
	for (unsigned int i = 0; i < LATENCY_DECADES; i++)
		number(out, NULL, latency->decades[i]);
	text_str(out, "]}");
}

static void caveats_array(struct text *out, const struct summary *summary)
{
	u32 caveats = summary_caveats(summary);

	begin(out, "incomplete", '[');
	for (unsigned int i = 0; i < NR_CAVEATS; i++)
		if (caveats & BIT(i))
			string(out, NULL, caveat_name(i));
	text_char(out, ']');
}

void summary_json(struct text *out, const struct summary *summary)
{
	const struct findings *findings = &summary->findings;
	const struct latencies *latencies = &summary->latencies;

	text_char(out, '{');
	findings_array(out, summary, "findings", 0, findings->nr_certain);
	findings_array(out, summary, "cannot_tell", findings->nr_certain,
		       findings->table.count);
	caveats_array(out, summary);
	ports_array(out, summary);
	traffic_object(out, summary);
	begin(out, "latency", '[');
	for (u32 i = 0; i < latencies->table.count; i++) {
		begin(out, NULL, '{');
		latency_object(out, summary, latencies->sorted[i]);
	}
	text_char(out, ']');
	number(out, "latency_left_out", latencies->left_out);
	text_str(out, "}\n");
}
