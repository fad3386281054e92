// SPDX-License-Identifier: GPL-2.0
#include "report/blame.h"
#include "report/columns.h"
#include "report/requests.h"
#include "track/purpose.h"

static void name_operation(struct evidence *evidence,
			   const struct protocol *protocol, u32 number)
{
	struct text class = {}, operation = {};

	protocol->name(&class, &operation, number);
	evidence_about(evidence, text_cstr(&class), text_cstr(&operation));
	text_free(&class);
	text_free(&operation);
}

/* Add @claim as one about @request. If it is new, begin its words in @t. */
static struct evidence *note(struct findings *findings, struct claim *claim,
			     const struct protocol *protocol,
			     struct request request, struct text *t)
{
	u64 words[sizeof(request) / sizeof(u64)];
	const struct job_id *job =
		protocol->storage ?
			storage_job(&findings->knowledge->storage, &request) :
			NULL;
	struct evidence *evidence;

	if (job)
		claim->whose.job = job->number;
	request.argument = 0;
	if (claim->kind != FINDING_MAD_STATUS && claim->kind != FINDING_REFUSED)
		memset(request.subject, 0, sizeof(request.subject));
	memcpy(words, &request, sizeof(words));
	claim->what = stir(claim->what, (uintptr_t)protocol);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		claim->what = stir2(claim->what, words[i]);
	claim->lids = request.lids;
	evidence = findings_add(findings, claim);
	if (!evidence)
		return NULL;
	name_operation(evidence, protocol, request.operation);
	if (job) {
		text_str(t, "job ");
		text_escaped(t, job->text, LUSTRE_JOB_LEN);
		text_str(t, ": ");
	}
	protocol->describe(t, &request, &findings->knowledge->names,
			   claim->time);
	return evidence;
}

/* Another port's capture shows the answer leaving. */
static bool was_answered_there(const struct findings *findings,
			       const struct exchange *exchange)
{
	const struct exchanges *all = &findings->knowledge->exchanges;

	for (u32 i = 0; !exchange->inbound && i < findings->coverages->count;
	     i++) {
		const struct exchange *there =
			exchange_at_port(all, exchange, i);

		if (!there || there->state != EXCHANGE_DONE)
			continue;
		if (there->inbound ?
			    !memcmp(&there->request, &exchange->request,
				    sizeof(there->request)) :
			    there->stray >= exchange->asked.from)
			return true;
	}
	return false;
}

/* Of storage, the capture can also say how long it has waited, and for whom. */
static void note_waiting(struct findings *findings, struct claim *claim,
			 const struct exchange *exchange, u64 now)
{
	struct evidence *evidence;
	struct text t = {};

	claim->doubt =
		claim->doubt ?:
			storage_doubt(&findings->knowledge->storage, exchange);
	claim->delay = erf_time_to_ns(time_before(now, exchange->asked.from));
	evidence = note(findings, claim, exchange->protocol, exchange->request,
			&t);
	if (evidence) {
		text_printf(&t, " got no answer in %s",
			    ns_figure(claim->delay).text);
		blame_delay(&t, findings, exchange, now);
		evidence_take_words(evidence, &t);
	}
}

static void note_unanswered(struct findings *findings,
			    const struct exchange *exchange)
{
	struct coverage *coverage =
		coverage_of(findings->coverages, exchange->port);
	bool partly = exchange->state == EXCHANGE_ANSWERING;
	struct claim claim = {
		.kind = FINDING_UNANSWERED,
		.what = partly,
		.port = coverage->port,
		.inbound = exchange->inbound,
		.frame_ref = exchange->frame_ref,
		.time = exchange->asked.from,
		.witness = coverage,
		.watched = exchange->asked,
	};
	struct evidence *evidence;
	struct text t = {};

	/* That is the fabric's fault, which lost-in-fabric tells of. */
	if (findings->of_kind[FINDING_LOST][0] &&
	    was_answered_there(findings, exchange))
		return;
	if (partly)
		claim.watched.from = claim.watched.to;
	claim.doubt = coverage_answer(coverage, &claim.watched,
				      exchange->protocol->patience);
	if (!claim.doubt && partly)
		claim.doubt = coverage_doubt(coverage, exchange->asked);
	if (exchange->protocol->storage) {
		note_waiting(findings, &claim, exchange, coverage->last);
		return;
	}
	evidence = note(findings, &claim, exchange->protocol, exchange->request,
			&t);
	if (!evidence)
		return;
	text_str(&t,
		 partly ? " got only part of its answer" : " got no answer");
	evidence_take_words(evidence, &t);
}

/* @answer is NULL if it was stamped before the request. */
static noinline void count(struct results *results,
			   const struct exchange *exchange,
			   struct packet_info *answer)
{
	enum service storage = exchange->protocol->storage;
	bool failed = answer && answer->message.failure;

	if (exchange->protocol->incidental)
		return;
	if (results->findings.running)
		operations_add_for(
			&results->operations,
			answer ? purpose_of(answer) :
				 (struct purpose){ service_name(storage) },
			exchange, failed);
	else if (storage)
		operations_add(&results->operations,
			       &results->findings.knowledge->storage, exchange,
			       failed);
	else
		latencies_add(&results->latencies, exchange);
}

/* One that is done had its answer filtered out, and so is left in doubt. */
static noinline void judge(struct results *results,
			   const struct exchange *exchange)
{
	struct findings *findings = &results->findings;

	if (!exchange->frame_ref)
		return;
	if (exchange->state != EXCHANGE_ANSWERED)
		note_unanswered(findings, exchange);
	else if (exchange->overtaken && exchange->protocol->storage &&
		 !findings->early)
		count(results, exchange, NULL);
}

void requests_judge(struct results *results)
{
	const struct exchanges *all = &results->findings.knowledge->exchanges;
	const struct exchange *exchange = NULL;

	while ((exchange = exchanges_next(all, exchange)))
		judge(results, exchange);
}

static noinline void note_retry(struct findings *findings,
				struct packet_info *pi)
{
	struct claim claim = packet_claim(pi, FINDING_RETRIED, 0);
	struct text t = {};
	struct evidence *evidence =
		note(findings, &claim, pi->protocol, pi->message.request, &t);

	if (!evidence)
		return;
	text_str(&t, " was sent again");
	if (pi->protocol->storage)
		blame_retry(&t, pi);
	evidence_take_words(evidence, &t);
}

static noinline void note_slow(struct findings *findings,
			       const struct exchange *exchange)
{
	struct claim claim = {
		.kind = FINDING_SLOW_REPLY,
		.port = exchange->port,
		.inbound = exchange->inbound,
		.frame_ref = exchange->frame_ref,
		.time = exchange->asked.from,
		.delay = exchange_ns(exchange),
	};
	struct text t = {};
	struct evidence *evidence = note(findings, &claim, exchange->protocol,
					 exchange->request, &t);

	if (!evidence)
		return;
	text_printf(&t, " was answered after %s",
		    ns_figure(exchange_ns(exchange)).text);
	if (exchange->protocol->storage)
		blame_delay(&t, findings, exchange, exchange->asked.to);
	evidence_take_words(evidence, &t);
}

static noinline void note_failure(struct findings *findings,
				  struct packet_info *pi)
{
	static const enum finding_kind kinds[] = {
		[FAILURE_STATUS] = FINDING_MAD_STATUS,
		[FAILURE_REFUSED] = FINDING_REFUSED,
		[FAILURE_ERROR] = FINDING_ERROR_REPLY,
	};
	const struct message *message = &pi->message;
	struct claim claim =
		packet_claim(pi, kinds[message->failure], message->status);
	struct text t = {};
	struct evidence *evidence =
		note(findings, &claim, pi->protocol, message->request, &t);

	if (!evidence)
		return;
	text_char(&t, ' ');
	pi->protocol->explain(&t, pi);
	if (pi->protocol->storage)
		blame_error(&t, pi);
	evidence_take_words(evidence, &t);
}

void requests_packet(struct results *results, struct packet_info *pi)
{
	struct findings *findings = &results->findings;

	if (unlikely(pi->retried) && !pi->protocol->incidental)
		note_retry(findings, pi);
	if (unlikely(pi->message.failure))
		note_failure(findings, pi);
	if (unlikely(pi->abandoned))
		judge(results, pi->abandoned);
	if (pi->begins)
		pi->exchange->frame_ref = pi->frame_ref;
	if (!pi->exchange || pi->exchange->state != EXCHANGE_DONE)
		return;
	if (pi->answers && pi->exchange->frame_ref) {
		count(results, pi->exchange, pi);
		if (unlikely(exchange_was_slow(pi->exchange)))
			note_slow(findings, pi->exchange);
	}
	pi->exchange->frame_ref = 0;
}
