// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "report/findings.h"

#define MAX_OF_KIND 2048 /* the rest are folded into one */
#define MAX_PLACES 1024 /* of one finding */
#define FEW_PLACES 8 /* of one finding, once all together have ALL_PLACES */
#define ALL_PLACES BIT(20)

static const struct {
	const char *name;
	const char *question;
} kinds[NR_FINDING_KINDS] = {
	[FINDING_PORT_DOWN] = { "port-down" },
	[FINDING_PORT_INIT] = { "port-init", "whether a port became Active" },
	[FINDING_LOST] = { "lost-in-fabric", "whether packets arrived" },
	[FINDING_SILENT_PEER] = { "silent-peer", "whether a peer answered" },
	[FINDING_STALLED] = { "stalled", "whether data was acknowledged" },
	[FINDING_RECEIVE_ERROR] = { "receive-error" },
	[FINDING_REFUSED] = { "refused" },
	[FINDING_UNANSWERED] = { "unanswered", "whether requests had answers" },
	[FINDING_NAK] = { "nak" },
	[FINDING_MAD_STATUS] = { "mad-status" },
	[FINDING_RETRANSMISSION] = { "retransmission" },
	[FINDING_RNR] = { "rnr" },
	[FINDING_RETRIED] = { "retried" },
	[FINDING_PORT_COUNTER] = { "port-counter" },
	[FINDING_CONGESTION] = { "congestion" },
};

static const struct {
	const char *name;
	const char *words;
} doubts[] = {
	[DOUBT_EDGE] = { "edge", "too near the start or end of a capture" },
	[DOUBT_FILTER] = { "filter", "the capture was filtered" },
	[DOUBT_LOSS] = { "capture-loss", "the capture lost packets then" },
	[DOUBT_SNAP] = { "snap-length", "the snap length cut headers short" },
	[DOUBT_BREAK] = { "between-files", "it fell between two files" },
	[DOUBT_UNSEEN] = { "unseen", "the tap cannot see all such packets" },
	[DOUBT_AMBIGUOUS] = { "ambiguous", "too many packets look alike" },
	[DOUBT_CLOCKS] = { "clocks",
			   "too much traffic came between the two ends' records; try --align" },
	[DOUBT_LIMIT] = { "limit", "there was too much to keep in memory" },
	[DOUBT_UNCOUNTED] = { "uncounted",
			      "the file lacks its counts, or some of its packets" },
	[DOUBT_IDLE] = { "idle", "it may have had nothing to send" },
};

void text_time(struct text *text, u64 time)
{
	text_clock(text, erf_time_to_ns(time));
	text->len -= 6;
}

const char *finding_kind_name(enum finding_kind kind)
{
	return kinds[kind].name;
}

const char *doubt_name(enum doubt doubt)
{
	return doubts[doubt].name;
}

const char *doubt_words(enum doubt doubt)
{
	return doubts[doubt].words;
}

void findings_init(struct findings *all, const struct knowledge *knowledge,
		   struct vantages *vantages)
{
	all->knowledge = knowledge;
	all->vantages = vantages;
	all->table.size = sizeof(struct finding);
	all->table.limit = 32 * MAX_OF_KIND;
}

void findings_free(struct findings *all)
{
	for (u32 i = 0; i < all->table.count; i++) {
		struct finding *finding = table_at(&all->table, i);

		for (size_t end = 0; end < ARRAY_SIZE(finding->views); end++) {
			free(finding->views[end].text);
			free(finding->views[end].places);
		}
	}
	free(all->sorted);
	table_free(&all->table);
}

void view_describe(struct view *view, const char *format, ...)
{
	va_list args;

	free(view->text);
	va_start(args, format);
	view->text = xvasprintf(format, args);
	va_end(args);
}

u32 view_same_file(const struct view *view, u32 first)
{
	u32 end = first + 1;

	while (end < view->nr_places &&
	       !((view->places[end] ^ view->places[first]) >> PLACE_FRAME_BITS))
		end++;
	return end - first;
}

/* The claim's own finding, or NULL if it goes with the rest of its kind. */
static struct finding *own_finding(struct findings *all,
				   const struct claim *claim)
{
	u32 *of_kind = &all->of_kind[claim->kind][!!claim->doubt];
	const struct table_key key = {
		stir2(claim->what, pair(claim->lids.source, claim->lids.dest)),
		pair(claim->qp, 1 << 16 | claim->doubt << 8 | claim->kind),
	};
	struct finding *finding;

	if (claim->doubt && claim->doubt != DOUBT_IDLE)
		return NULL;
	finding = table_find(&all->table, key);
	if (finding || *of_kind == MAX_OF_KIND)
		return finding;
	++*of_kind;
	finding = table_get(&all->table, key);
	finding->lids = claim->lids;
	finding->qp = claim->qp;
	return finding;
}

static void add_place(struct findings *all, struct view *view, u64 place)
{
	u32 n = view->nr_places;

	if (n >= (all->nr_places < ALL_PLACES ? MAX_PLACES : FEW_PLACES))
		return;
	if (!(n & (n - 1)))
		view->places =
			xreallocarray(view->places, n ? 2 * n : 1, sizeof(u64));
	view->places[view->nr_places++] = place;
	all->nr_places++;
}

static void add_claim(struct findings *all, struct view *view,
		      const struct claim *claim)
{
	bool first = !view->count++;

	view->port = first || view->port == claim->port ? claim->port : NULL;
	view->witness = first || view->witness == claim->witness ?
				claim->witness :
				NULL;
	view->amount += claim->amount;
	period_cover(&view->when, (struct period){ claim->time, claim->time });
	period_cover(&view->watched, claim->watched);
	if (place_frame(claim->place))
		add_place(all, view, claim->place);
}

struct view *findings_add(struct findings *all, const struct claim *claim)
{
	const struct table_key rest = { 0, claim->doubt << 8 | claim->kind };
	struct finding *own = own_finding(all, claim);
	struct finding *finding = own ?: table_get(&all->table, rest);
	struct view *view = &finding->views[claim->inbound];

	finding->kind = claim->kind;
	finding->doubt = claim->doubt;
	add_claim(all, view, claim);
	if (view->text)
		return NULL;
	if (own)
		return view;
	view_describe(view, "%s",
		      claim->doubt ? kinds[claim->kind].question :
				     "others, too many to list");
	return NULL;
}

/* A verdict is given early to save memory, and loss may be reported late. */
static bool undermined(const struct view *view, struct period all_late)
{
	return periods_overlap(view->watched,
			       view->witness ? view->witness->late : all_late);
}

static int compare_places(const void *a, const void *b)
{
	const u64 *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void choose_view(struct finding *finding, struct period all_late)
{
	struct view *view = finding->views;

	if (view[1].count > view[0].count) {
		struct view lesser = view[0];

		view[0] = view[1];
		view[1] = lesser;
	}
	if (!finding->doubt && undermined(view, all_late)) {
		finding->doubt = view->witness && view->witness->late_why ==
							  DOUBT_UNCOUNTED ?
					 DOUBT_UNCOUNTED :
					 DOUBT_LOSS;
		view_describe(view, "%s", kinds[finding->kind].question);
	}
	if (view->nr_places)
		qsort(view->places, view->nr_places, sizeof(u64),
		      compare_places);
}

static int worst_first(const void *a, const void *b)
{
	const struct finding *x = *(struct finding *const *)a;
	const struct finding *y = *(struct finding *const *)b;

	if (!x->doubt != !y->doubt)
		return x->doubt ? 1 : -1;
	if (x->kind != y->kind)
		return x->kind > y->kind ? 1 : -1;
	if (x->views->count != y->views->count)
		return x->views->count < y->views->count ? 1 : -1;
	if (x->views->when.from != y->views->when.from)
		return x->views->when.from > y->views->when.from ? 1 : -1;
	return (x > y) - (x < y);
}

void findings_sort(struct findings *all, const struct vantages *vantages)
{
	u32 count = all->table.count;
	struct period late = { 0 };

	for (unsigned int i = 0; i < vantages->count; i++)
		period_cover(&late, vantages->at[i]->late);
	all->sorted = xreallocarray(NULL, count + 1, sizeof(struct finding *));
	for (u32 i = 0; i < count; i++) {
		all->sorted[i] = table_at(&all->table, i);
		choose_view(all->sorted[i], late);
		all->nr_certain += !all->sorted[i]->doubt;
	}
	qsort(all->sorted, count, sizeof(struct finding *), worst_first);
}
