// SPDX-License-Identifier: GPL-2.0
/* The report on one screen. What does not fit is counted, and is in the JSON. */
#include "columns.h"
#include "subject.h"
#include "summary.h"

#define SHOWN_FINDINGS 8 /* or one of each kind, if that is more */
#define SHOWN_DOUBTS 3
#define SHOWN_FRAMES 7
#define SHOWN_CLOCKS 4
#define SHOWN_CONVERSATIONS 4
#define SHOWN_LATENCIES 5

#define FINDING_INDENT 25
#define TRAFFIC_INDENT 13

struct screen {
	const struct summary *summary;
	struct text *out;
	struct text words; /* for text_wrapped() */
};

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void show_more(struct screen *screen, u32 count)
{
	if (count)
		text_printf(screen->out, "  and %u more, which --json lists\n",
			    count);
}

static void words_for_frames(struct screen *screen, const struct view *view)
{
	const struct vantages *vantages = &screen->summary->vantages;
	struct text *words = &screen->words;
	const char *file;
	u32 count;

	if (!view->nr_places)
		return;
	count = min(view_same_file(view, 0), (u32)SHOWN_FRAMES);
	text_printf(words, "; frame%s", plural(count));
	for (u32 i = 0; i < count; i++)
		text_printf(words, " %llu", place_frame(view->places[i]));
	if (count < view->count)
		text_str(words, " ...");
	file = place_file(vantages, view->places[0]);
	if (file && vantages_have_many_files(vantages))
		text_printf(words, " in %s", file);
}

static void show_finding(struct screen *screen, const struct finding *finding)
{
	const struct view *view = finding->views;
	struct text *words = &screen->words;

	text_printf(screen->out, "%8llu %-15s ", view->count,
		    finding_kind_name(finding->kind));
	text_str(words, view->text);
	if (view->amount)
		text_printf(words, " by %llu", view->amount);
	if (finding->kind == FINDING_STALLED && !finding->doubt) {
		text_str(words, " at ");
		text_time(words, view->when.from);
	} else if (finding->kind == FINDING_PORT_DOWN) {
		text_str(words,
			 view->count > 1 ? "; first seen at " : "; seen at ");
		text_time(words, view->when.from);
	}
	if (finding->doubt)
		text_printf(words, ": %s", doubt_words(finding->doubt));
	words_for_frames(screen, view);
	text_wrapped(screen->out, FINDING_INDENT, words);
}

static bool opens_kind(struct finding *const *list, u32 i)
{
	return !i || list[i]->kind != list[i - 1]->kind;
}

/* The worst of each kind, and then the worst of the rest that @room allows. */
static void show_list(struct screen *screen, struct finding *const *list,
		      u32 count, u32 room)
{
	u32 shown = 0;

	for (u32 i = 0; i < count; i++)
		room -= room && opens_kind(list, i);
	for (u32 i = 0; i < count; i++) {
		if (!opens_kind(list, i) && !room)
			continue;
		room -= !opens_kind(list, i);
		show_finding(screen, list[i]);
		shown++;
	}
	show_more(screen, count - shown);
}

static void show_findings(struct screen *screen)
{
	const struct findings *all = &screen->summary->findings;
	u32 doubts = all->table.count - all->nr_certain;

	text_str(screen->out,
		 all->nr_certain ? "Findings\n" : "Findings: none\n");
	show_list(screen, all->sorted, all->nr_certain, SHOWN_FINDINGS);
	if (doubts)
		text_str(screen->out, "\nCannot tell\n");
	show_list(screen, all->sorted + all->nr_certain, doubts, SHOWN_DOUBTS);
}

static void show_clock(struct screen *screen, u32 index)
{
	const struct clock *clock = &screen->summary->clocks[index];
	double offset = time_seconds(clock->offset);
	struct text *words = &screen->words;

	text_printf(words, PORT_FORMAT, PORT_WORDS(port_at(index)));
	if (clock->reference == index) {
		text_printf(
			words,
			": cannot tell; it shares no packet with " PORT_FORMAT,
			PORT_WORDS(port_at(0)));
	} else {
		text_printf(words, " is %.6f s %s " PORT_FORMAT,
			    offset < 0 ? -offset : offset,
			    offset < 0 ? "behind" : "ahead of",
			    PORT_WORDS(port_at(clock->reference)));
		if (clock->one_way)
			text_str(words, ", by packets that went one way only");
		else
			text_printf(
				words, ", within %s",
				figure(time_seconds(clock->error), "s").text);
	}
	text_str(screen->out, "  ");
	text_wrapped(screen->out, 2, words);
}

/* Unknown offsets come last, and ports that share a clock do not come at all. */
static u64 clock_rank(const struct summary *summary, u32 index)
{
	const struct clock *clock = &summary->clocks[index];
	u64 size = clock->offset < 0 ? -(u64)clock->offset : (u64)clock->offset;

	if (!index ||
	    (clock->reference != index && !size &&
	     port_at(index)->host_id == port_at(clock->reference)->host_id))
		return 0;
	return (size >> 20) + 1 + (clock->reference != index);
}

static void show_clocks(struct screen *screen)
{
	const struct summary *summary = screen->summary;
	u32 worst[SHOWN_CLOCKS + 1] = { 0 }, count = 0;

	for (u32 i = 0; i < summary->vantages.count; i++) {
		u32 at = min(count, (u32)SHOWN_CLOCKS);
		u64 rank = clock_rank(summary, i);

		if (!rank)
			continue;
		for (; at && clock_rank(summary, worst[at - 1]) < rank; at--)
			worst[at] = worst[at - 1];
		worst[at] = i;
		count++;
	}
	if (count)
		text_str(screen->out, "\nClocks\n");
	for (u32 i = 0; i < count && i < SHOWN_CLOCKS; i++)
		show_clock(screen, worst[i]);
	show_more(screen, count - min(count, (u32)SHOWN_CLOCKS));
}

static void words_for_loss(struct screen *screen, bool inbound)
{
	const struct vantages *vantages = &screen->summary->vantages;
	u64 lost = summary_lost(screen->summary), unseen = 0;
	bool filtered = false, inexact = false;

	for (unsigned int i = 0; i < vantages->count; i++) {
		const struct vantage *vantage = vantages->at[i];

		filtered |= vantage_is_filtered(vantage);
		inexact |= !!vantage->counts.tap.inexact;
		unseen += vantage->counts.unseen[inbound];
	}
	text_printf(&screen->words, "; capture lost %s%llu",
		    inexact ? "at least " : "", lost);
	if (lost)
		text_printf(&screen->words, " (%.3g%%) in all",
			    100.0 * lost /
				    ((double)lost +
				     summary_packets(screen->summary)));
	if (unseen)
		text_printf(&screen->words, "; %llu unseen", unseen);
	if (filtered)
		text_str(&screen->words, "; filtered");
}

static void show_direction(struct screen *screen, bool inbound)
{
	const struct traffic *traffic = &screen->summary->traffic;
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
	double all = summary_packets(screen->summary);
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
			text_str(words, protocol_name(most));
		text_printf(words, " %.1f%%",
			    100.0 * volumes[most].packets / all);
	}
	text_printf(screen->out, "  %-11s", lanes ? "lanes" : "protocols");
	text_wrapped(screen->out, TRAFFIC_INDENT, words);
}

static void show_conversation(struct screen *screen,
			      const struct conversation *c, bool first)
{
	struct text *words = &screen->words;

	text_printf(words, "LID %u > LID %u", c->lids.source, c->lids.dest);
	if (conversation_has_qp(c))
		text_printf(words, " QP %#x", c->qp);
	text_printf(screen->out, "  %-11s%-32s %-8s %7s %8llu packet%s\n",
		    first ? "busiest" : "", text_cstr(words),
		    protocol_name(c->protocol),
		    figure(c->ends->bytes, "B").text, c->ends->packets,
		    plural(c->ends->packets));
	words->len = 0;
}

static void show_traffic(struct screen *screen)
{
	const struct summary *summary = screen->summary;
	const struct traffic *traffic = &summary->traffic;
	u64 span = traffic->period.to - traffic->period.from;
	struct text *words = &screen->words;

	text_printf(words, "Traffic: %llu packet%s in %s",
		    summary_packets(summary), plural(summary_packets(summary)),
		    figure((double)span / ERF_SECOND, "s").text);
	if (summary->vantages.count == 1)
		text_printf(words, " on " PORT_FORMAT, PORT_WORDS(port_at(0)));
	else if (summary->vantages.count)
		text_printf(words, " on %u ports", summary->vantages.count);
	if (!summary_packets(summary))
		words_for_loss(screen, false);
	text_char(screen->out, '\n');
	text_wrapped(screen->out, 0, words);
	if (!summary_packets(summary))
		return;
	show_direction(screen, false);
	show_direction(screen, true);
	show_mix(screen, traffic->protocols, NR_PROTOCOLS, false);
	show_mix(screen, traffic->lanes, TRAFFIC_LANES, true);
	for (u32 i = 0; i < traffic->nr_busiest && i < SHOWN_CONVERSATIONS; i++)
		show_conversation(screen, traffic->busiest[i], !i);
}

static void show_latency(struct screen *screen, const struct latency *latency)
{
	struct text *words = &screen->words;

	text_class(words, latency->class);
	text_char(words, ' ');
	text_attribute(words, latency->class, latency->attribute);
	text_str(words, latency->served ? " (served)" : "");
	text_printf(screen->out, "  %-35s %7llu %7s %7s %7s  ",
		    text_cstr(words), latency->count,
		    figure(latency_percentile(latency, 50) / 1e9, "s").text,
		    figure(latency_percentile(latency, 99) / 1e9, "s").text,
		    figure(latency->worst / 1e9, "s").text);
	text_sparkline(screen->out, latency->decades, LATENCY_DECADES);
	text_char(screen->out, '\n');
	words->len = 0;
}

static void show_latencies(struct screen *screen)
{
	const struct latencies *all = &screen->summary->latencies;
	u32 count = min(all->table.count, (u32)SHOWN_LATENCIES);

	if (count)
		text_printf(screen->out, "\n%-37s %7s %7s %7s %7s  %s\n",
			    "Management latency", "answers", "median", "99%",
			    "worst", "1us..1s");
	for (u32 i = 0; i < count; i++)
		show_latency(screen, all->sorted[i]);
	show_more(screen, all->table.count - count);
}

void summary_screen(struct text *out, const struct summary *summary)
{
	struct screen screen = { summary, out };

	show_findings(&screen);
	show_clocks(&screen);
	show_traffic(&screen);
	show_latencies(&screen);
	text_free(&screen.words);
}
