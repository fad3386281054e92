// SPDX-License-Identifier: GPL-2.0
/* Any number of files as one stream, in order of time. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>

#include "batch.h"
#include "counts.h"
#include "file.h"
#include "ledger.h"
#include "paths.h"

/* A file, and what is left of its latest item. */
struct cursor {
	struct item item;
	struct file file;
};

/* Among equal times, the earlier file comes first. */
struct place {
	u64 time;
	struct cursor *cursor;
};

/**
 * struct merge - the source
 * @source: its face
 * @config: what to read
 * @cursors: all the files
 * @nr_cursors: how many
 * @heap: those that have not ended, the earliest first
 * @nr_heap: how many
 * @spent: the earliest has given all of its item
 * @ledger: the ports, with the counts of all their files added up
 * @failed: a file has ended badly
 * @stopped: no more is wanted
 */
struct merge {
	struct source source;
	struct merge_config config;
	struct cursor *cursors;
	size_t nr_cursors;
	struct place *heap;
	size_t nr_heap;
	bool spent;
	struct ledger ledger;
	bool failed;
	volatile sig_atomic_t stopped;
};

static inline bool precedes(const struct place *a, const struct place *b)
{
	return a->time < b->time ||
	       (a->time == b->time && a->cursor < b->cursor);
}

static void sift_down(struct merge *m, size_t at)
{
	struct place *heap = m->heap, moved = heap[at];
	size_t child;

	while ((child = 2 * at + 1) < m->nr_heap) {
		child += child + 1 < m->nr_heap &&
			 precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &moved))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moved;
}

/* A damaged file ends by itself: the others still have their packets to give. */
static void retire(struct merge *m, struct file *f)
{
	if (!m->config.trial) {
		skipped_report(&f->skipped, f->name);
		if (f->failure)
			warnx("%s: %s", f->name, f->failure);
		m->failed |= !!f->failure;
	} else if (f->mixed) {
		/* Shifted apart, its packets would no longer be in order. */
		warnx("%s holds several nodes; give --align the files that it was merged from",
		      f->name);
		m->failed = true;
	}
	input_close(&f->in);
}

static void advance(struct merge *m)
{
	struct cursor *c = m->heap->cursor;

	if (m->spent && file_next(&c->file, &c->item) <= 0) {
		retire(m, &c->file);
		*m->heap = m->heap[--m->nr_heap];
	} else {
		m->heap->time = c->item.time;
	}
	m->spent = false;
	sift_down(m, 0);
}

/* As much of the earliest batch as comes before any other file's turn. */
static void take_packets(struct merge *m, struct item *item)
{
	struct cursor *c = m->heap->cursor;
	struct batch_limit limit = BATCH_ALL;

	for (size_t i = 1; i < m->nr_heap && i <= 2; i++) {
		const struct place *other = &m->heap[i];

		limit.until =
			min(limit.until, other->time - (other->cursor < c));
	}
	batch_take(&c->item, &limit, item);
	m->spent = !c->item.packets.count;
}

/* Each file of a rotation tells of the same ports again. False for that. */
static bool take_event(struct merge *m, struct item *item)
{
	struct standing *known;

	*item = m->heap->cursor->item;
	m->spent = true;
	if (!item->port)
		return true;

	known = ledger_of(&m->ledger, item->port);
	if (item->kind == ITEM_PORT && known->port)
		return false;
	if (item->kind == ITEM_STATE && known->state.port &&
	    port_state_same(known->state.state, item->state))
		return false;
	if (item->kind == ITEM_COUNTS) {
		counts_add(&known->counts, &item->counts);
		item->counts = known->counts;
	}
	ledger_note(&m->ledger, item);
	return true;
}

static int merge_next(struct source *source, struct item *item)
{
	struct merge *m = container_of(source, struct merge, source);

	while (m->nr_heap && !m->stopped) {
		advance(m);
		if (!m->nr_heap)
			break;
		if (likely(m->heap->cursor->item.kind == ITEM_PACKETS)) {
			take_packets(m, item);
			return 1;
		}
		if (take_event(m, item))
			return 1;
	}
	return m->failed ? -1 : 0;
}

static void merge_stop(struct source *source)
{
	container_of(source, struct merge, source)->stopped = true;
}

static void merge_close(struct source *source)
{
	struct merge *m = container_of(source, struct merge, source);

	for (size_t i = 0; i < m->nr_cursors; i++)
		file_close(&m->cursors[i].file);
	ledger_free(&m->ledger);
	free(m->cursors);
	free(m->heap);
	free(m);
}

/* Returns 1 if it is a capture, 0 if it may be passed over, or -1. */
static int add_file(struct merge *m, const struct path *path, size_t share)
{
	struct cursor *c = &m->cursors[m->nr_cursors++];
	struct file *f = &c->file;
	int status;

	if (file_open(f, path->name, share, &m->config))
		return -1;
	do
		status = file_next(f, &c->item);
	while (status > 0 && c->item.kind == ITEM_TICK);

	if (status > 0) {
		m->heap[m->nr_heap++] = (struct place){ c->item.time, c };
		return 1;
	}
	if (status == 0 || input_offset(&f->in) ||
	    (path->listed && f->container.parse)) {
		retire(m, f);
		return 1;
	}
	if (!path->listed || !m->config.trial)
		warnx("%s: %s%s", f->name, f->failure,
		      path->listed ? "; skipped" : "");
	input_close(&f->in);
	return path->listed ? 0 : -1;
}

static bool add_files(struct merge *m, const struct path *paths, size_t count)
{
	bool any = false;

	m->cursors = xzalloc(count * sizeof(*m->cursors));
	m->heap = xzalloc(count * sizeof(*m->heap));
	for (size_t i = 0; i < count; i++) {
		int status = add_file(m, &paths[i], count);

		if (status < 0)
			return false;
		any |= status;
	}
	for (size_t i = m->nr_heap / 2; i--;)
		sift_down(m, i);
	if (!any)
		warnx("there is no capture to read");
	return any;
}

struct source *merge_open(const struct merge_config *config)
{
	struct merge *m = xzalloc(sizeof(*m));
	struct path *paths;
	int count = paths_expand(config, &paths);
	bool good;

	m->source = (struct source){ merge_next, merge_stop, merge_close };
	m->config = *config;
	good = count > 0 && add_files(m, paths, count);
	free(paths);
	if (good)
		return &m->source;
	merge_close(&m->source);
	return NULL;
}

u64 merge_time(const struct source *source)
{
	const struct merge *m = container_of(source, struct merge, source);

	return m->nr_heap ? m->heap->time : 0;
}

u64 merge_progress(const struct source *source, u64 *size)
{
	const struct merge *m = container_of(source, struct merge, source);
	bool known = true;
	u64 done = 0;

	*size = 0;
	for (size_t i = 0; i < m->nr_cursors; i++) {
		const struct input *in = &m->cursors[i].file.in;

		done += in->fetched;
		*size += in->size;
		known &= in->regular;
	}
	if (!known)
		*size = 0;
	return done;
}
