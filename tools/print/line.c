// SPDX-License-Identifier: GPL-2.0
#include "decode/lid.h"
#include "decode/summary.h"
#include "print/line.h"
#include "track/knowledge.h"

static inline void put_host(struct text *t, struct packet_info *pi, u32 lid,
			    enum field_id id)
{
	u64 unused;

	if (likely(lid) || field_get(&pi->packet, id, &unused))
		text_host(t, &pi->knowledge->names, lid, NAMES_NOW);
	else
		text_char(t, '?');
}

static void put_job(struct text *t, u32 job)
{
	if (job)
		clause_dec(t, ", job ", job);
}

/* Returns whether its protocol had anything to say. */
static bool put_meaning(struct text *t, struct packet_info *pi)
{
	size_t len = t->len;

	if (!pi->protocol || !pi->protocol->summary)
		return false;
	text_char(t, ' ');
	pi->protocol->summary(t, pi);
	if (t->len == len + 1) {
		t->len = len;
		return false;
	}
	put_job(t, pi->job);
	text_char(t, ',');
	return true;
}

static void put_link(struct text *t, struct packet *p)
{
	text_str(t, " (lid ");
	text_lid(t, field_value(p, FIELD_SLID));
	text_str(t, " > ");
	text_lid(t, field_value(p, FIELD_DLID));
	clause(t, ", sc ", p, FIELD_SC);
	clause(t, ", sl ", p, FIELD_SL);
	clause(t, ", pkey ", p, FIELD_PKEY);
	clause(t, ", from qp ", p, FIELD_SRCQP);
	text_char(t, ')');
}

static void put_brief(struct text *t, struct packet_info *pi)
{
	if (ipoib_is_plausible(&pi->packet)) {
		ipoib_summary(t, &pi->packet);
	} else {
		text_char(t, ' ');
		text_str(t, transport_name(pi->transport));
	}
	clause_dec(t, ", len ", pi->packet.view.len);
}

u32 line_begin(struct text *t, struct packet_info *pi,
	       const struct print_config *config)
{
	struct packet *p = &pi->packet;

	put_host(t, pi, pi->lids.source, FIELD_SLID);
	text_str(t, " > ");
	put_host(t, pi, pi->lids.dest, FIELD_DLID);
	if (likely(pi->qp))
		clause_hex(t, " qp ", pi->qp);
	else
		clause(t, " qp ", p, FIELD_QP);
	if (unlikely(config->link))
		put_link(t, p);
	if (unlikely(config->brief)) {
		put_brief(t, pi);
		return 0;
	}
	return put_meaning(t, pi) ? 0 : pi->job;
}

void line_end(struct text *t, struct packet *p,
	      const struct print_config *config, u32 job)
{
	if (unlikely(config->brief))
		return;
	summary_transport(t, p);
	put_job(t, job);
	summary_remarks(t, p);
}
