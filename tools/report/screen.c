// SPDX-License-Identifier: GPL-2.0
/* The report on one screen. What does not fit is counted, and is in the JSON. */
#include "report/latencies.h"
#include "report/operations.h"
#include "report/ranks.h"
#include "report/screen.h"

#define SHOWN_FINDINGS 8U /* or one of each kind, if that is more */
#define SHOWN_DOUBTS 3U
#define SHOWN_FRAMES 7U
#define SHOWN_CLOCKS 4U

#define FINDING_INDENT 27
#define DOUBT_INDENT 9

static void words_for_frames(struct screen *screen,
			     const struct evidence *evidence)
{
	const struct coverages *coverages = &screen->results->coverages;
	struct text *words = &screen->words;
	const char *file;
	u32 count;

	if (!evidence->nr_frames)
		return;
	count = min(evidence_same_file(evidence, 0), SHOWN_FRAMES);
	text_printf(words, "; frame%s", plural(count));
	for (u32 i = 0; i < count; i++)
		text_printf(words, " %llu",
			    frame_ref_number(evidence->frame_refs[i]));
	if (count < evidence->count)
		text_str(words, " ...");
	file = frame_ref_file(coverages, evidence->frame_refs[0]);
	if (file && coverages_have_many_files(coverages))
		text_printf(words, " in %s", file);
}

static void show_finding(struct screen *screen, const struct finding *finding)
{
	const struct evidence *evidence = finding->by_end;
	struct text *words = &screen->words;

	if (finding->doubt)
		text_printf(screen->out, "%8llu ", evidence->count);
	else
		text_printf(screen->out, "%8llu %-17s ", evidence->count,
			    finding_kind_name(finding->kind));
	text_str(words, evidence->text);
	if (evidence->amount)
		text_printf(words, " by %llu", evidence->amount);
	if (finding->doubt)
		text_printf(words, ": %s", doubt_words(finding->doubt));
	words_for_frames(screen, evidence);
	text_wrapped(screen->out,
		     finding->doubt ? DOUBT_INDENT : FINDING_INDENT, words);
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

/* No finding is an all-clear only for a whole capture. */
static void show_no_findings(struct screen *screen)
{
	u32 caveats = results_caveats(screen->results);
	struct text *words = &screen->words;
	const char *lead = "cannot rule any out: ";

	text_str(words, caveats ? "Findings: " : "Findings: none");
	for (unsigned int i = 0; i < NR_CAVEATS; i++) {
		if (!(caveats & BIT(i)))
			continue;
		text_printf(words, "%s%s", lead, caveat_words(i));
		if (i == CAVEAT_LOSS)
			text_printf(words, " (%.3g%%)",
				    results_loss_percent(screen->results));
		lead = "; ";
	}
	text_wrapped(screen->out, 0, words);
}

static void show_findings(struct screen *screen)
{
	const struct findings *all = &screen->results->findings;
	u32 doubts = all->table.count - all->nr_certain;

	if (all->nr_certain)
		text_str(screen->out, "Findings\n");
	else
		show_no_findings(screen);
	show_list(screen, all->sorted, all->nr_certain, SHOWN_FINDINGS);
	if (doubts)
		text_str(screen->out, "\nCannot tell\n");
	show_list(screen, all->sorted + all->nr_certain, doubts, SHOWN_DOUBTS);
}

static void words_for_course(struct screen *screen,
			     const struct clock_course *course)
{
	const char *other = label(screen, course->against);
	struct text *words = &screen->words;

	for (unsigned int i = 0; i < course->nr_steps; i++) {
		const struct clock_step *step = &course->steps[i];

		text_printf(words,
			    "; it stepped by %+.3f s against %s between ",
			    time_seconds(step->size), other);
		text_time(words, step->when.from);
		text_str(words, " and ");
		text_time(words, step->when.to);
	}
	if (course->drift)
		text_printf(words, "; it drifts by %+.3g ppm against %s",
			    course->drift * 1e6, other);
}

static void show_clock(struct screen *screen, u32 index)
{
	const struct clock *clock = &screen->results->clocks[index];
	double offset = time_seconds(clock->offset);
	struct text *words = &screen->words;

	text_str(words, label(screen, index));
	if (clock->reference == index) {
		text_printf(
			words, ": cannot tell; it shares no packet with %s",
			label(screen,
			      coverages_first(&screen->results->coverages)));
	} else {
		text_printf(words, " is %.6f s %s %s",
			    offset < 0 ? -offset : offset,
			    offset < 0 ? "behind" : "ahead of",
			    label(screen, clock->reference));
		if (clock->one_way)
			text_str(words, ", by packets that went one way only");
		else
			text_printf(words, ", within %s",
				    time_figure(clock->error).text);
	}
	words_for_course(screen, &clock->course);
	text_str(screen->out, "  ");
	text_wrapped(screen->out, 2, words);
}

/* Unknown offsets come last, and ports that share a clock do not come at all. */
static u64 clock_rank(const struct results *results, u32 index)
{
	const struct clock *clock = &results->clocks[index];
	u64 size = clock->offset < 0 ? -(u64)clock->offset : (u64)clock->offset;

	if (!results->coverages.at[index]->announced ||
	    index == coverages_first(&results->coverages) ||
	    (clock->reference != index && !size &&
	     port_node(results->coverages.at[index]->port) ==
		     port_node(results->coverages.at[clock->reference]->port)))
		return 0;
	if (clock->course.nr_steps)
		return UINT64_MAX;
	return (size >> 20) + 1 + (clock->reference != index);
}

static void show_clocks(struct screen *screen)
{
	const struct results *results = screen->results;
	u32 worst[SHOWN_CLOCKS + 1] = { 0 }, count = 0;

	for (u32 i = 0; i < results->coverages.count; i++) {
		u32 at = min(count, SHOWN_CLOCKS);
		u64 rank = clock_rank(results, i);

		if (!rank)
			continue;
		for (; at && clock_rank(results, worst[at - 1]) < rank; at--)
			worst[at] = worst[at - 1];
		worst[at] = i;
		count++;
	}
	if (count)
		text_str(screen->out, "\nClocks\n");
	for (u32 i = 0; i < count && i < SHOWN_CLOCKS; i++)
		show_clock(screen, worst[i]);
	show_more(screen, count - min(count, SHOWN_CLOCKS));
}

void results_screen(struct text *out, const struct results *results)
{
	struct screen screen = { results, out };

	show_findings(&screen);
	show_ranks(&screen);
	outages_screen(out, results->outages);
	sweeps_screen(out, results->sweeps);
	askers_screen(out, &results->askers);
	show_clocks(&screen);
	show_traffic(&screen);
	show_operations(&screen);
	show_job_traffic(&screen);
	show_latencies(&screen);
	text_free(&screen.words);
}
