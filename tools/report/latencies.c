// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "report/latencies.h"

#define SHOWN_LATENCIES 5U

static void show_latency(struct screen *screen, const struct latency *latency)
{
	struct text *words = &screen->words;

	latency->protocol->name(words, words, latency->operation);
	text_str(words, latency->served ? " (served)" : "");
	text_printf(screen->out, "  %-35s %7llu %7s %7s %7s  ",
		    text_cstr(words), latency->times.count,
		    ns_figure(histogram_percentile(&latency->times, 50)).text,
		    ns_figure(histogram_percentile(&latency->times, 99)).text,
		    ns_figure(latency->times.worst).text);
	text_sparkline(screen->out, latency->decades, LATENCY_DECADES);
	text_char(screen->out, '\n');
	words->len = 0;
}

void show_latencies(struct screen *screen)
{
	const struct latencies *all = &screen->results->latencies;
	u32 count = 0;

	if (all->table.count)
		text_printf(screen->out, "\n%-37s %7s %7s %7s %7s  %s\n",
			    "Management latency", "answers", "median", "99%",
			    "worst", "1us..1s");
	for (u32 i = 0; i < all->table.count && count < SHOWN_LATENCIES; i++) {
		if (latency_is_echo(all, all->sorted[i]))
			continue;
		show_latency(screen, all->sorted[i]);
		count++;
	}
	show_more(screen, all->table.count - count);
}

static void latency_object(struct text *out, const struct results *results,
			   const struct latency *latency)
{
	struct text class = {}, attribute = {};

	json_begin_object(out, NULL);
	latency->protocol->name(&class, &attribute, latency->operation);
	json_string(out, "class", text_cstr(&class));
	json_string(out, "attribute", text_cstr(&attribute));
	text_free(&class);
	text_free(&attribute);
	json_bool(out, "served", latency->served);
	json_number(out, "count", latency->times.count);
	json_seconds(out, "median", histogram_percentile(&latency->times, 50));
	json_seconds(out, "p99", histogram_percentile(&latency->times, 99));
	json_seconds(out, "worst", latency->times.worst);
	json_number(out, "worst_frame",
		    frame_ref_number(latency->worst_frame_ref));
	json_string(out, "worst_file",
		    frame_ref_file(&results->coverages,
				   latency->worst_frame_ref));
	json_begin_array(out, "histogram");
	for (unsigned int i = 0; i < LATENCY_DECADES; i++)
		json_number(out, NULL, latency->decades[i]);
	json_end_array(out);
	json_end_object(out);
}

void latencies_json(struct text *out, const struct results *results)
{
	const struct latencies *all = &results->latencies;

	json_begin_array(out, "latency");
	for (u32 i = 0; i < all->table.count; i++)
		latency_object(out, results, all->sorted[i]);
	json_end_array(out);
	json_number(out, "latency_left_out", all->left_out);
}
