// SPDX-License-Identifier: GPL-2.0
/* The screen's part about traffic. */
#include "report/screen.h"

#define SHOWN_USAGES 4U
#define TRAFFIC_INDENT 13

static void words_for_loss(struct screen *screen, bool inbound)
{
	const struct coverages *coverages = &screen->results->coverages;
	u64 lost = results_lost(screen->results), unseen = 0;
	bool exact = results_loss_is_exact(screen->results), filtered = false;

	for (unsigned int i = 0; i < coverages->count; i++) {
		const struct coverage *coverage = coverages->at[i];

		filtered |= coverage_is_filtered(coverage);
		unseen += coverage->counts.unseen[inbound];
	}
	if (lost)
		text_printf(&screen->words,
			    "; capture lost %s%llu (%.3g%%) in all",
			    exact ? "" : "at least ", lost,
			    results_loss_percent(screen->results));
	else
		text_str(&screen->words,
			 exact ? "; capture lost 0" : "; capture loss unknown");
	if (unseen)
		text_printf(&screen->words, "; %llu unseen", unseen);
	if (filtered)
		text_str(&screen->words, "; filtered");
}

static void show_direction(struct screen *screen, bool inbound)
{
	const struct traffic *traffic = &screen->results->traffic;
	u64 packets = traffic->total[inbound].packets;

	text_printf(screen->out, "  %-11s", inbound ? "received" : "sent");
	text_sparkline(screen->out, traffic->bins[inbound],
		       traffic_nr_bins(traffic));
	text_printf(screen->out, "\n%*s", TRAFFIC_INDENT, "");
	text_printf(&screen->words, "%llu packet%s, %s, peak %s", packets,
		    plural(packets),
		    figure(traffic_rate(traffic, inbound), "b/s").text,
		    figure(traffic_peak(traffic, inbound), "b/s").text);
	words_for_loss(screen, inbound);
	text_wrapped(screen->out, TRAFFIC_INDENT, &screen->words);
}

/* By packets, the most first. */
static void show_mix(struct screen *screen, const struct volume *volumes,
		     u32 count, bool lanes)
{
	double all = results_packets(screen->results);
	struct text *words = &screen->words;
	u64 done = 0;

	for (u32 turn = 0; turn < count; turn++) {
		u32 most = __builtin_ctzll(~done);

		for (u32 i = most; i < count; i++)
			if (!(done >> i & 1) &&
			    volumes[i].packets > volumes[most].packets)
				most = i;
		done |= BIT_ULL(most);
		if (!volumes[most].packets)
			break;
		text_str(words, turn ? ", " : "");
		if (lanes)
			text_printf(words, "SC%u", most);
		else
			text_str(words, transport_name(most));
		text_printf(words, " %.1f%%",
			    100.0 * volumes[most].packets / all);
	}
	text_printf(screen->out, "  %-11s", lanes ? "lanes" : "protocols");
	text_wrapped(screen->out, TRAFFIC_INDENT, words);
}

static void words_for_host(struct text *words, const struct names *names,
			   u32 lid, u64 time)
{
	text_str(words, host_name(names, lid, time) ? "" : "LID ");
	text_host(words, names, lid, time);
}

static void show_usage(struct screen *screen, const struct usage *usage,
		       bool first)
{
	const struct names *names = findings_names(&screen->results->findings);
	const struct purpose *purpose = &usage->purpose;
	struct text *words = &screen->words;

	words_for_host(words, names, usage->lids.source, usage->last);
	text_str(words, " > ");
	words_for_host(words, names, usage->lids.dest, usage->last);
	text_printf(screen->out, "  %-11s%-22s ", first ? "busiest" : "",
		    text_cstr(words));
	words->len = 0;
	text_str(words, purpose->service);
	if (purpose->port)
		text_printf(words, " port %u", purpose->port);
	if (purpose->job)
		text_printf(words, ", job %u", purpose->job);
	text_printf(screen->out, "%-19s %7s %8llu packet%s\n", text_cstr(words),
		    figure(usage->volume.bytes, "B").text,
		    usage->volume.packets, plural(usage->volume.packets));
	words->len = 0;
}

void show_traffic(struct screen *screen)
{
	const struct results *results = screen->results;
	const struct traffic *traffic = &results->traffic;
	unsigned int ports = coverages_announced(&results->coverages);
	u64 span = time_before(traffic->period.to - traffic->period.from,
			       traffic->paused);
	struct text *words = &screen->words;

	text_printf(words, "Traffic: %llu packet%s in %s",
		    results_packets(results), plural(results_packets(results)),
		    time_figure(span).text);
	if (ports == 1)
		text_printf(words, " on %s",
			    label(screen,
				  coverages_first(&results->coverages)));
	else if (ports)
		text_printf(words, " on %u ports", ports);
	if (!results_packets(results))
		words_for_loss(screen, false);
	text_char(screen->out, '\n');
	text_wrapped(screen->out, 0, words);
	if (!results_packets(results))
		return;
	show_direction(screen, false);
	show_direction(screen, true);
	show_mix(screen, traffic->protocols, NR_TRANSPORTS, false);
	show_mix(screen, traffic->lanes, TRAFFIC_LANES, true);
	for (u32 i = 0; i < traffic->greatest.count && i < SHOWN_USAGES; i++)
		show_usage(screen, traffic->greatest.at[i], !i);
}
