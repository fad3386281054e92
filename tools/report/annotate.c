// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/search.h"
#include "print/line.h"
#include "report/annotate.h"
#include "report/results.h"

struct annotation {
	u64 frame;
	const char *file;
	const char *kind;
	const char *text;
};

struct annotate {
	struct sink sink;
	struct sink *next;
	const struct annotations *all;
	struct text comment;
};

static void collect(struct annotations *all, const struct results *results,
		    const struct finding *finding,
		    const struct evidence *evidence)
{
	const char *text = intern(&all->strings, evidence->text);

	all->at = xreallocarray(all->at, all->count + evidence->nr_frames,
				sizeof(*all->at));
	for (u32 i = 0; i < evidence->nr_frames; i++) {
		u64 ref = evidence->frame_refs[i];
		const char *file = frame_ref_file(&results->coverages, ref);

		all->at[all->count++] = (struct annotation){
			frame_ref_number(ref),
			intern(&all->strings, file ?: ""),
			finding_kind_name(finding->kind),
			text,
		};
	}
}

static int by_frame(const void *a, const void *b)
{
	const struct annotation *x = a, *y = b;

	if (x->frame != y->frame)
		return x->frame > y->frame ? 1 : -1;
	return strcmp(x->file, y->file) ?: strcmp(x->text, y->text);
}

void annotations_collect(struct annotations *all, const struct results *results)
{
	const struct findings *findings = &results->findings;

	for (u32 i = 0; i < findings->nr_certain; i++) {
		const struct finding *finding = findings->sorted[i];

		for (size_t end = 0; end < ARRAY_SIZE(finding->by_end); end++)
			if (finding->by_end[end].nr_frames)
				collect(all, results, finding,
					&finding->by_end[end]);
	}
	if (all->count)
		qsort(all->at, all->count, sizeof(*all->at), by_frame);
}

void annotations_free(struct annotations *all)
{
	free(all->at);
	strings_free(&all->strings);
}

static bool is_before(const void *a, const void *b)
{
	return by_frame(a, b) < 0;
}

static size_t first_at(const struct annotations *all,
		       const struct annotation *key)
{
	return lower_bound(key, all->at, all->count, sizeof(*key), is_before);
}

static void add_findings(struct text *t, const struct annotations *all,
			 const struct batch *batch)
{
	const struct annotation key = { batch->frame, batch->file ?: "",
					.text = "" };

	for (size_t i = first_at(all, &key);
	     i < all->count && all->at[i].frame == key.frame &&
	     !strcmp(all->at[i].file, key.file);
	     i++) {
		text_printf(t, "\n%s: ", all->at[i].kind);
		text_escaped(t, all->at[i].text, SIZE_MAX);
	}
}

static int annotate_put(struct sink *sink, const struct item *item)
{
	struct annotate *a = container_of(sink, struct annotate, sink);
	static const struct print_config plain;
	struct item copy = *item;

	if (item->kind == ITEM_PACKETS) {
		a->comment.len = 0;
		line_packet(&a->comment, item->packets.info, &plain);
		add_findings(&a->comment, a->all, &item->packets);
		a->comment.len = min(a->comment.len, BATCH_COMMENT_MAX - 1UL);
		copy.packets.comment = text_cstr(&a->comment);
	}
	return a->next->put(a->next, &copy);
}

static int annotate_close(struct sink *sink)
{
	struct annotate *a = container_of(sink, struct annotate, sink);
	int status = a->next->close(a->next);

	text_free(&a->comment);
	free(a);
	return status;
}

struct sink *annotate_open(const struct annotations *all, struct sink *next)
{
	struct annotate *a = xzalloc(sizeof(*a));

	*a = (struct annotate){ { annotate_put, annotate_close }, next, all };
	return &a->sink;
}
