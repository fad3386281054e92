// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "report/findings.h"

#define MAX_OF_KIND 2048 /* the rest are folded into one */
#define MAX_FRAMES 1024 /* of one finding */
#define FEW_FRAMES 8 /* of one finding, once all together have ALL_FRAMES */
#define ALL_FRAMES BIT(20)
#define MAX_COUNTED BIT(16)

static const struct {
	const char *name;
	const char *question;
} kinds[NR_FINDING_KINDS] = {
	[FINDING_PORT_DOWN] = { "port-down" },
	[FINDING_PORT_INIT] = { "port-init", "whether a port became Active" },
	[FINDING_LOST] = { "lost-in-fabric", "whether packets arrived" },
	[FINDING_SILENT_PEER] = { "silent-peer", "whether a peer answered" },
	[FINDING_RETRY_EXCEEDED] = { "retry-exceeded",
				     "whether data was acknowledged" },
	[FINDING_UNMATCHED_SEND] = { "unmatched-send",
				     "whether a send was taken" },
	[FINDING_STALLED] = { "stalled", "whether data was acknowledged" },
	[FINDING_RECEIVE_ERROR] = { "receive-error" },
	[FINDING_REFUSED] = { "refused" },
	[FINDING_REQUEST_FLOOD] = { "request-flood" },
	[FINDING_UNANSWERED] = { "unanswered", "whether requests had answers" },
	[FINDING_ERROR_REPLY] = { "error-reply" },
	[FINDING_SLOW_REPLY] = { "slow-reply" },
	[FINDING_STRAGGLER] = { "straggler", "whether a node was late" },
	[FINDING_RECEIVER_OVERFLOW] = { "receiver-overflow" },
	[FINDING_NAK] = { "nak" },
	[FINDING_TRAP] = { "trap" },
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
	[DOUBT_SKEW] = { "skew", "the clocks differ by as much; try --align" },
	[DOUBT_MIDWAY] = { "midway",
			   "the capture may have begun during a wait; start it before the job" },
	[DOUBT_IDLE] = { "idle", "there may have been nothing to send" },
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
		   struct coverages *coverages)
{
	all->knowledge = knowledge;
	all->coverages = coverages;
	all->table.size = sizeof(struct finding);
	all->table.limit = 32 * MAX_OF_KIND;
	all->counted = (struct table){ sizeof(struct table_entry), MAX_COUNTED,
				       table_evict_any };
}

static void free_evidence(struct findings *all)
{
	for (u32 i = 0; i < all->table.count; i++) {
		struct finding *finding = table_at(&all->table, i);

		for (size_t end = 0; end < ARRAY_SIZE(finding->by_end); end++) {
			free(finding->by_end[end].text);
			free(finding->by_end[end].protocol);
			free(finding->by_end[end].operation);
			free(finding->by_end[end].frame_refs);
		}
	}
	free(all->sorted);
}

void findings_free(struct findings *all)
{
	free_evidence(all);
	table_free(&all->table);
	table_free(&all->counted);
}

void findings_forget(struct findings *all)
{
	free_evidence(all);
	table_clear(&all->table);
	memset(all->of_kind, 0, sizeof(all->of_kind));
	all->nr_frames = 0;
	all->sorted = NULL;
	all->nr_certain = 0;
}

void evidence_describe(struct evidence *evidence, const char *format, ...)
{
	va_list args;

	free(evidence->text);
	va_start(args, format);
	evidence->text = xvasprintf(format, args);
	va_end(args);
}

void evidence_take_words(struct evidence *evidence, struct text *words)
{
	free(evidence->text);
	evidence->text = xstrdup(text_cstr(words));
	text_free(words);
}

void evidence_about(struct evidence *evidence, const char *protocol,
		    const char *operation)
{
	free(evidence->protocol);
	free(evidence->operation);
	evidence->protocol = protocol ? xstrdup(protocol) : NULL;
	evidence->operation = operation ? xstrdup(operation) : NULL;
}

u32 evidence_same_file(const struct evidence *evidence, u32 first)
{
	u32 end = first + 1;

	while (end < evidence->nr_frames &&
	       !((evidence->frame_refs[end] ^ evidence->frame_refs[first]) >>
		 FRAME_REF_BITS))
		end++;
	return end - first;
}

/* The claim's own finding, or NULL if it goes with the rest of its kind. */
static struct finding *own_finding(struct findings *all,
				   const struct claim *claim)
{
	u32 *of_kind = &all->of_kind[claim->kind][!!claim->doubt];
	u32 turn = hosts_turn(findings_names(all), claim->lids, claim->time);
	const struct table_key key = {
		stir2(claim->what + GOLDEN_RATIO_64 * turn,
		      pair(claim->lids.source, claim->lids.dest)),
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

static void add_frame(struct findings *all, struct evidence *evidence,
		      u64 frame_ref)
{
	u32 n = evidence->nr_frames;

	if (n >= (all->nr_frames < ALL_FRAMES ? MAX_FRAMES : FEW_FRAMES))
		return;
	if (!(n & (n - 1)))
		evidence->frame_refs = xreallocarray(
			evidence->frame_refs, n ? 2 * n : 1, sizeof(u64));
	evidence->frame_refs[evidence->nr_frames++] = frame_ref;
	all->nr_frames++;
}

static void keep_agreed(struct whose *all, const struct whose *one)
{
	all->has_rank &= one->has_rank && all->rank == one->rank &&
			 all->job == one->job;
	if (all->job != one->job)
		all->job = 0;
}

static void add_claim(struct findings *all, struct evidence *evidence,
		      const struct claim *claim)
{
	bool first = !evidence->count++;

	evidence->port = first || evidence->port == claim->port ? claim->port :
								  NULL;
	evidence->witness = first || evidence->witness == claim->witness ?
				    claim->witness :
				    NULL;
	if (first)
		evidence->whose = claim->whose;
	keep_agreed(&evidence->whose, &claim->whose);
	evidence->amount += claim->amount;
	period_cover(&evidence->when,
		     (struct period){ claim->time, claim->time });
	period_cover(&evidence->watched, claim->watched);
	if (frame_ref_number(claim->frame_ref) && !all->counts_only)
		add_frame(all, evidence, claim->frame_ref);
}

/* A fault that lasts is claimed at every look, and counts only at the first. */
static bool was_counted(struct findings *all, const struct claim *claim)
{
	const struct table_key key = {
		stir2(stir2(claim->time, claim->frame_ref),
		      pair(claim->lids.source, claim->lids.dest)),
		stir2(claim->what,
		      pair(claim->qp, claim->kind << 1 | claim->inbound)),
	};

	if (claim->doubt)
		return all->early;
	if (table_find(&all->counted, key))
		return true;
	if (all->early)
		table_get(&all->counted, key);
	return false;
}

static struct evidence *add_to_finding(struct findings *all,
				       const struct claim *claim)
{
	const struct table_key rest = { 0, claim->doubt << 8 | claim->kind };
	struct finding *own = own_finding(all, claim);
	struct finding *finding = own ?: table_get(&all->table, rest);
	struct evidence *evidence = &finding->by_end[claim->inbound];

	finding->kind = claim->kind;
	finding->doubt = claim->doubt;
	add_claim(all, evidence, claim);
	if (all->counts_only)
		return NULL;
	/* The words have three digits, and are dear to make. */
	if (evidence->text &&
	    claim->delay <= evidence->delay + evidence->delay / 1024)
		return NULL;
	evidence->delay = claim->delay;
	if (own)
		return evidence;
	evidence_describe(evidence, "%s",
			  claim->doubt ? kinds[claim->kind].question :
					 "others, too many to list");
	return NULL;
}

struct evidence *findings_add(struct findings *all, const struct claim *claim)
{
	if (unlikely(all->early || all->counted.count) &&
	    was_counted(all, claim))
		return NULL;
	return add_to_finding(all, claim);
}

/* A verdict is given early to save memory, and loss may be reported late. */
static bool undermined(const struct evidence *evidence, struct period all_late)
{
	return periods_overlap(evidence->watched,
			       evidence->witness ? evidence->witness->late :
						   all_late);
}

static int compare_frames(const void *a, const void *b)
{
	const u64 *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void choose_evidence(struct finding *finding, struct period all_late)
{
	struct evidence *evidence = finding->by_end;

	if (evidence[1].count > evidence[0].count) {
		struct evidence lesser = evidence[0];

		evidence[0] = evidence[1];
		evidence[1] = lesser;
	}
	if (!finding->doubt && undermined(evidence, all_late)) {
		finding->doubt = evidence->witness &&
						 evidence->witness->late_why ==
							 DOUBT_UNCOUNTED ?
					 DOUBT_UNCOUNTED :
					 DOUBT_LOSS;
		evidence_describe(evidence, "%s",
				  kinds[finding->kind].question);
	}
	if (evidence->nr_frames)
		qsort(evidence->frame_refs, evidence->nr_frames, sizeof(u64),
		      compare_frames);
}

static int worst_first(const void *a, const void *b)
{
	const struct finding *x = *(struct finding *const *)a;
	const struct finding *y = *(struct finding *const *)b;

	if (!x->doubt != !y->doubt)
		return x->doubt ? 1 : -1;
	if (x->kind != y->kind)
		return x->kind > y->kind ? 1 : -1;
	if (x->by_end->count != y->by_end->count)
		return x->by_end->count < y->by_end->count ? 1 : -1;
	if (x->by_end->when.from != y->by_end->when.from)
		return x->by_end->when.from > y->by_end->when.from ? 1 : -1;
	return (x > y) - (x < y);
}

void findings_sort(struct findings *all, const struct coverages *coverages)
{
	struct period late = { 0 };

	for (unsigned int i = 0; i < coverages->count; i++)
		period_cover(&late, coverages->at[i]->late);
	for (u32 i = 0; i < all->table.count; i++) {
		struct finding *finding = table_at(&all->table, i);

		choose_evidence(finding, late);
		all->nr_certain += !finding->doubt;
	}
	all->sorted = table_sorted(&all->table, worst_first);
}
