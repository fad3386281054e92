// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "decode/proto/kdeth.h"
#include "print/detail.h"
#include "print/line.h"
#include "print/page.h"
#include "track/knowledge.h"

/**
 * struct draft - a line. Its words follow it, and then a packet's record.
 * @stamp: how it begins
 * @label: where the port's name ends in the words
 * @summary: where what line_begin() said ends. Learnt fields follow.
 * @len: of the words
 * @job: for line_end()
 * @libraries: as in struct packet
 * @explained: the same
 * @opx: its context has shown it to be OPX's
 * @is_event: the words are the whole line, and no record follows
 */
struct draft {
	struct stamp stamp;
	u32 label;
	u32 summary;
	u32 len;
	u32 job;
	u8 libraries;
	bool explained;
	bool opx;
	bool is_event;
} __packed;

static void put_time(struct text *t, enum time_style style, u64 ns, u64 since)
{
	switch (style) {
	case TIME_NONE:
		return;
	case TIME_EPOCH:
		text_seconds(t, ns);
		break;
	case TIME_DATE:
		text_date(t, ns);
		text_char(t, ' ');
		fallthrough;
	case TIME_OF_DAY:
		text_clock(t, ns);
		break;
	default:
		text_char(t, ns < since ? '-' : ' ');
		text_duration(t, time_apart(ns, since));
	}
	text_char(t, ' ');
}

static void put_frame(struct text *t, u64 frame)
{
	for (u64 limit = 10000; limit > frame && limit > 1; limit /= 10)
		text_char(t, ' ');
	if (frame)
		text_dec(t, frame);
	text_str(t, frame ? "  " : "   ");
}

static void put_stamp(struct text *t, const struct print_config *config,
		      const struct stamp *stamp)
{
	if (config->numbers)
		put_frame(t, stamp->frame);
	put_time(t, config->time_style, stamp->ns, stamp->since);
}

static void begin_json(struct text *t, const char *type,
		       const struct stamp *stamp)
{
	json_begin_line(t);
	json_begin_string(t, "type");
	text_str(t, type);
	json_end_string(t);
	json_seconds(t, "time", stamp->ns);
	if (stamp->frame)
		json_number(t, "frame", stamp->frame);
}

/* Returns where its words begin. */
static size_t begin_draft(struct text *t)
{
	text_room(t, sizeof(struct draft));
	t->len += sizeof(struct draft);
	return t->len;
}

static struct draft *draft_before(const struct text *t, size_t words)
{
	return (struct draft *)(t->data + words) - 1;
}

static void put_direction(struct text *t, u32 direction)
{
	static const char words[][5] = {
		[SNC_OUTBOUND] = "out ",
		[SNC_INBOUND] = "in  ",
	};

	text_bytes(t, direction < ARRAY_SIZE(words) ? words[direction] : "?   ",
		   4);
}

void page_add_packet(struct page *page, const struct print_config *config,
		     const struct stamp *stamp, const struct text *label,
		     struct packet_info *pi)
{
	const struct packet *p = &pi->packet;
	struct text *t = &page->drafts;
	size_t words = begin_draft(t), summary;
	u32 job;

	text_bytes(t, label->data, label->len);
	if (!config->json)
		put_direction(t, p->view.direction);
	job = line_begin(t, pi, config);
	summary = t->len;
	if (config->json) {
		json_hosts(t, &pi->knowledge->names, pi->lids, NAMES_NOW);
		json_number(t, "captured", p->view.known);
	}
	if (config->json || config->verbose)
		detail_learnt(t, pi, config);
	*draft_before(t, words) = (struct draft){
		.stamp = *stamp,
		.label = label->len,
		.summary = summary - words,
		.len = t->len - words,
		.job = job,
		.libraries = p->libraries,
		.explained = p->explained,
		.opx = packet_is_taken_for_opx(p),
	};
	text_bytes(t, p->rec, record_size(p->rec));
}

void page_add_event(struct page *page, const struct print_config *config,
		    const struct stamp *stamp, const struct text *label,
		    const char *type, struct text *summary,
		    struct text *members)
{
	struct text *t = &page->drafts;
	size_t words = begin_draft(t);

	if (config->json)
		begin_json(t, type, stamp);
	else
		put_stamp(t, config, stamp);
	if (label)
		text_bytes(t, label->data, label->len);
	if (config->json) {
		json_string(t, "summary", text_cstr(summary));
		text_str(t, text_cstr(members));
		json_end_line(t);
	} else {
		text_printf(t, "*** %s\n", text_cstr(summary));
	}
	*draft_before(t, words) =
		(struct draft){ .len = t->len - words, .is_event = true };
}

static void finish_json(struct text *t, const struct print_config *config,
			const struct draft *d, struct packet *p,
			struct text *summary)
{
	const char *words = (const char *)(d + 1);
	const struct stamp stamp = d->stamp;

	begin_json(t, "packet", &stamp);
	text_bytes(t, words, d->label);
	summary->len = 0;
	text_bytes(summary, words + d->label, d->summary - d->label);
	line_end(summary, p, config, d->job);
	json_string(t, "summary", text_cstr(summary));
}

static void finish_text(struct text *t, const struct print_config *config,
			const struct draft *d, struct packet *p)
{
	const struct stamp stamp = d->stamp;

	put_stamp(t, config, &stamp);
	text_bytes(t, d + 1, d->summary);
	line_end(t, p, config, d->job);
	text_char(t, '\n');
}

/* Returns the size of its record. @scratch is for any use. */
static u32 finish_packet(struct text *t, const struct print_config *config,
			 const struct draft *d, struct text *scratch)
{
	const u8 *words = (const u8 *)(d + 1);
	const struct record *rec = record_at(words + d->len);
	struct packet p;

	packet_init(&p, rec);
	p.libraries = d->libraries;
	p.explained = d->explained;
	if (d->opx)
		packet_take_for_opx(&p);
	if (config->json)
		finish_json(t, config, d, &p, scratch);
	else
		finish_text(t, config, d, &p);
	if (config->json || config->verbose) {
		text_bytes(t, words + d->summary, d->len - d->summary);
		detail_fields(t, rec, config);
	}
	if (print_has_bytes(config))
		detail_bytes(t, rec, config);
	if (config->json)
		json_end_line(t);
	return record_size(rec);
}

void page_finish(struct page *page, const struct print_config *config)
{
	struct text scratch = {};

	for (size_t at = 0; at < page->drafts.len;) {
		const struct draft *d = (const void *)(page->drafts.data + at);

		at += sizeof(*d) + d->len;
		if (unlikely(d->is_event))
			text_bytes(&page->lines, d + 1, d->len);
		else
			at += finish_packet(&page->lines, config, d, &scratch);
	}
	page->drafts.len = 0;
	text_free(&scratch);
}

void page_free(struct page *page)
{
	text_free(&page->drafts);
	text_free(&page->lines);
}
