// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/json.h"
#include "decode/summary.h"
#include "report/askers.h"
#include "report/columns.h"
#include "report/traps.h"
#include "track/mad.h"

/*
 * A burst lasts while each second brings this many requests. One that adds up to
 * FLOOD is more than a few hundred nodes ask for as they come up.
 */
#define BURST_RATE 500
#define FLOOD 1500

#define MAX_ROWS BIT(16)
#define MAX_SHARES BIT(17)
#define SHOWN_ROWS 4U

struct asker_row {
	struct table_entry entry;
	u32 lid;
	u32 operation;
	u8 method;
	const char *trap; /* its name, if it is one */
	u64 count;
	struct period when;
};

enum share_kind { BY_ASKER, BY_OPERATION, BY_SUBJECT, NR_SHARE_KINDS };

struct burst_share {
	struct table_entry entry;
	u64 burst; /* the one that @count is of, by its start */
	u64 count;
};

/* The greatest share of one kind, and a request that is part of it. */
struct leader {
	u64 count;
	struct request request;
};

/* The requests that pass a port one way. */
struct burst {
	struct claim claim;
	u64 last;
	u64 count;
	u64 second; /* when the present one began */
	u32 this_second;
	u32 nr_askers;
	struct leader leaders[NR_SHARE_KINDS];
};

struct port_bursts {
	struct burst by_direction[2];
};

void askers_init(struct askers *all, struct findings *findings)
{
	all->findings = findings;
	all->shares = (struct table){ sizeof(struct burst_share), MAX_SHARES,
				      table_evict_any };
	all->rows = (struct table){ sizeof(struct asker_row), MAX_ROWS };
}

void askers_free(struct askers *all)
{
	free(all->rates.slots);
	free(all->sorted);
	table_free(&all->shares);
	table_free(&all->rows);
}

static double percent(const struct burst *b, enum share_kind kind)
{
	return 100.0 * (double)b->leaders[kind].count / (double)b->count;
}

static void describe_flood(struct findings *findings, struct evidence *evidence,
			   const struct burst *b)
{
	const struct request *asked = &b->leaders[BY_OPERATION].request;
	const struct request *about = &b->leaders[BY_SUBJECT].request;
	double seconds = time_seconds(b->last - b->claim.time ?: 1);
	struct text t = {};

	text_printf(
		&t,
		"%s was sent %llu requests in %s (%.0f a second), %.0f%% of them ",
		host_of(findings, &b->claim, asked->lids.dest), b->count,
		figure(seconds, "s").text, (double)b->count / seconds,
		percent(b, BY_OPERATION));
	mad_name(&t, &t, asked->operation);
	if (percent(b, BY_SUBJECT) >= 10) {
		text_printf(&t, " and %.0f%% for ", percent(b, BY_SUBJECT));
		text_gid(&t, about->subject);
	}
	text_printf(&t, "; %s sent %.0f%%",
		    host_of(findings, &b->claim,
			    b->leaders[BY_ASKER].request.lids.source),
		    percent(b, BY_ASKER));
	if (b->nr_askers > 1)
		text_printf(&t, ", the most of %u askers", b->nr_askers);
	evidence_take_words(evidence, &t);
}

static void judge_burst(struct askers *all, struct burst *b)
{
	struct evidence *evidence = NULL;

	b->claim.lids = b->leaders[BY_ASKER].request.lids;
	b->claim.delay = erf_time_to_ns(b->last - b->claim.time);
	b->claim.what = b->leaders[BY_OPERATION].request.operation;
	if (b->count >= FLOOD)
		evidence = findings_add(all->findings, &b->claim);
	if (evidence)
		describe_flood(all->findings, evidence, b);
}

static void end_burst(struct askers *all, struct burst *b)
{
	judge_burst(all, b);
	*b = (struct burst){};
}

static u64 add_share(struct askers *all, struct burst *b,
		     struct packet_info *pi, enum share_kind kind, u64 what)
{
	const struct table_key key = { what, pair(pi->port->index,
						  kind << 1 | pi->inbound) };
	struct burst_share *share = table_get(&all->shares, key);

	if (share->burst != b->claim.time)
		share->count = 0;
	share->burst = b->claim.time;
	if (++share->count > b->leaders[kind].count)
		b->leaders[kind] =
			(struct leader){ share->count, pi->message.request };
	return share->count;
}

static void add_to_burst(struct askers *all, struct packet_info *pi)
{
	struct burst *b = &per_port(&all->rates, pi->port, struct port_bursts)
				   ->by_direction[pi->inbound];
	const struct request *request = &pi->message.request;
	u64 subject[2];

	if (pi->time - b->second >= ERF_SECOND) {
		if (b->this_second < BURST_RATE ||
		    pi->time - b->last >= ERF_SECOND)
			end_burst(all, b);
		b->second = pi->time;
		b->this_second = 0;
	}
	if (!b->count++)
		b->claim = packet_claim(pi, FINDING_REQUEST_FLOOD, 0);
	b->this_second++;
	b->last = pi->time;
	b->nr_askers += add_share(all, b, pi, BY_ASKER, pi->lids.source) == 1;
	add_share(all, b, pi, BY_OPERATION, request->operation);
	memcpy(subject, request->subject, sizeof(subject));
	if (subject[0] || subject[1])
		add_share(all, b, pi, BY_SUBJECT,
			  stir2(subject[0], subject[1]));
}

static void add_to_row(struct askers *all, struct packet_info *pi,
		       const char *trap)
{
	u32 operation = pi->message.request.operation;
	u8 method = mad_method(&pi->message.request);
	const struct table_key key = {
		pair(pi->port->index, pi->lids.source),
		trap ? (uintptr_t)trap : pair(method, operation),
	};
	struct asker_row *row;

	if (all->findings->running)
		return;
	row = table_get(&all->rows, key);
	if (!row) {
		all->left_out++;
		return;
	}
	row->lid = pi->lids.source;
	row->operation = operation;
	row->method = method;
	row->trap = trap;
	row->count++;
	period_cover(&row->when, (struct period){ pi->time, pi->time });
}

void askers_request(struct askers *all, struct packet_info *pi)
{
	u8 class = mad_class(pi->message.request.operation);

	if (pi->inbound && packet_is_trap(pi))
		add_to_row(all, pi, notice_name(&pi->packet) ?: "unknown");
	/* A report goes the other way: from the manager. */
	if ((class != CLASS_SA && class != CLASS_PA) ||
	    mad_method(&pi->message.request) == METHOD_REPORT)
		return;
	add_to_burst(all, pi);
	if (pi->inbound)
		add_to_row(all, pi, NULL);
}

static int most_first(const void *a, const void *b)
{
	const struct asker_row *x = *(struct asker_row *const *)a;
	const struct asker_row *y = *(struct asker_row *const *)b;

	if (x->count != y->count)
		return x->count < y->count ? 1 : -1;
	return (x > y) - (x < y);
}

void askers_judge(struct askers *all)
{
	struct port_bursts *ports = (struct port_bursts *)all->rates.slots;

	for (unsigned int i = 0; i < 2 * all->rates.count; i++)
		judge_burst(all, &ports[i / 2].by_direction[i % 2]);
}

void askers_sort(struct askers *all)
{
	all->sorted = table_sorted(&all->rows, most_first);
}

static const char *request_of(struct text *t, const struct asker_row *row)
{
	t->len = 0;
	if (row->trap)
		text_printf(t, "trap: %s", row->trap);
	else
		mad_describe_method(t, row->method, row->operation);
	return text_cstr(t);
}

static struct label asker_of(const struct askers *all,
			     const struct asker_row *row)
{
	return host_label(findings_names(all->findings), row->lid,
			  row->when.from);
}

void askers_screen(struct text *out, const struct askers *all)
{
	u32 shown = min(all->rows.count, SHOWN_ROWS);
	struct text t = {};

	if (shown)
		text_printf(out, "\n%-60s %8s %9s\n", "Sent to the manager",
			    "count", "in");
	for (u32 i = 0; i < shown; i++) {
		const struct asker_row *row = all->sorted[i];

		text_printf(out, "  %-20.20s %-37.37s %8llu %9s\n",
			    asker_of(all, row).text, request_of(&t, row),
			    row->count,
			    time_figure(row->when.to - row->when.from).text);
	}
	text_more(out, all->rows.count - shown);
	text_free(&t);
}

void askers_json(struct text *out, const struct askers *all)
{
	struct text t = {};

	json_begin_array(out, "askers");
	for (u32 i = 0; i < all->rows.count; i++) {
		const struct asker_row *row = all->sorted[i];

		json_begin_object(out, NULL);
		json_number(out, "slid", row->lid);
		json_string(out, "from",
			    host_name(findings_names(all->findings), row->lid,
				      row->when.from));
		json_string(out, "request", request_of(&t, row));
		json_number(out, "count", row->count);
		json_seconds(out, "first", erf_time_to_ns(row->when.from));
		json_seconds(out, "last", erf_time_to_ns(row->when.to));
		json_end_object(out);
	}
	json_end_array(out);
	json_number(out, "askers_left_out", all->left_out);
	text_free(&t);
}
