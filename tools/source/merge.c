// SPDX-License-Identifier: GPL-2.0
/* Any number of files as one stream, in order of time. */
#include <search.h>
#include <signal.h>
#include <stdlib.h>

#include "base/log.h"
#include "source/overlap.h"
#include "source/paths.h"
#include "stream/batch.h"

/* A file, and what is left of its latest item. */
struct cursor {
	struct item item;
	struct file file;
	bool ended; /* and @item has the counts that this leaves */
};

struct heap_entry {
	u64 time;
	u64 number; /* its file's */
	struct cursor *cursor;
};

/**
 * struct merge - the source
 * @source: its operations
 * @config: what to read
 * @cursors: all the files
 * @nr_cursors: how many
 * @heap: those that have not ended, the earliest first
 * @nr_heap: how many
 * @spent: the earliest has given all of its item
 * @starts: when each file begins, in order, and then the end of time
 * @next_start: the first of those that is not well in the past
 * @time: of the latest item
 * @known: the ports by name
 * @overlap: what has been passed on
 * @unread: how many files have ended badly
 * @told: that has been passed on
 * @told_masked: the user knows that a file is masked
 * @stopped: no more is wanted
 */
struct merge {
	struct source source;
	struct merge_config config;
	struct cursor *cursors;
	size_t nr_cursors;
	struct heap_entry *heap;
	size_t nr_heap;
	bool spent;
	u64 *starts;
	const u64 *next_start;
	u64 time;
	void *known;
	struct overlap overlap;
	u32 unread;
	bool told;
	bool told_masked;
	volatile sig_atomic_t stopped;
};

/* One comparison, which takes no branch: which file is next cannot be guessed. */
static inline bool precedes(const struct heap_entry *a,
			    const struct heap_entry *b)
{
	return ((__uint128_t)a->time << 64 | a->number) <
	       ((__uint128_t)b->time << 64 | b->number);
}

/* Put @moved at @at, or as far below as it belongs. */
static __always_inline void sift_down(struct merge *m, size_t at,
				      struct heap_entry moved)
{
	struct heap_entry *heap = m->heap;
	size_t child, count = m->nr_heap;

	while ((child = 2 * at + 1) < count) {
		if (likely(child + 1 < count))
			child += precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &moved))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moved;
}

static void check_file(struct file *f)
{
	if (f->failure)
		return;
	if (!f->has_packets && skipped_any(&f->skipped))
		f->failure = xstrdup("it has no Omni-Path packet");
	else if (f->origins.mixed)
		f->failure = xstrdup(
			"it mixes ports that cannot be told apart; read the files that it was merged from");
}

/* A damaged file ends by itself: the others still have their packets to give. */
static void end_file(struct merge *m, struct file *f)
{
	check_file(f);
	if (!m->config.first_pass) {
		skipped_report(&f->skipped, f->name);
		if (f->failure)
			log_msg("%s: %s", f->name, f->failure);
		m->unread += !!f->failure;
	} else if (f->several_nodes) {
		/* Shifted apart, its packets would no longer be in order. */
		log_msg("%s holds several nodes; give --align the files that it was merged from",
			f->name);
		m->unread++;
	}
	input_close(&f->in);
}

static bool refill(struct merge *m, struct cursor *c)
{
	if (likely(!c->ended)) {
		if (likely(file_next(&c->file, &c->item) > 0))
			return true;
		end_file(m, &c->file);
		c->ended = true;
	}
	return overlap_end_of_file(&m->overlap, &c->file, &c->item);
}

/* Returns the earliest file, or NULL. */
static struct cursor *advance(struct merge *m)
{
	struct cursor *c = m->heap->cursor;

	if (m->spent && !refill(m, c)) {
		m->nr_heap--;
		sift_down(m, 0, m->heap[m->nr_heap]);
	} else if (likely(!c->ended)) {
		sift_down(m, 0,
			  (struct heap_entry){ c->item.time, c->file.number,
					       c });
	} else {
		/* The overlap has already taken its counts as passed on. */
		m->heap->time = c->item.time;
	}
	m->spent = false;
	return m->nr_heap ? m->heap->cursor : NULL;
}

/*
 * A file that is about to begin may be a copy, so the packets around its start
 * have to be remembered. True for such a @time; else @until stops short of it.
 */
static bool is_near_start(struct merge *m, u64 time, u64 *until)
{
	if (likely(*m->next_start == UINT64_MAX))
		return false;
	while (time_after(*m->next_start, NEAR_TIME) < time)
		m->next_start++;
	if (time_after(time, NEAR_TIME) < *m->next_start) {
		*until = min(*until, *m->next_start - NEAR_TIME - 1);
		return false;
	}
	*until = min(*until, time_after(*m->next_start, NEAR_TIME));
	return true;
}

/* As much of the earliest batch as comes before any other file's turn. */
static bool take_packets(struct merge *m, struct cursor *c, struct item *item)
{
	struct batch_limit limit = BATCH_ALL;
	bool close, any = true;

	for (size_t i = 1; i < m->nr_heap && i <= 2; i++) {
		const struct heap_entry *other = &m->heap[i];

		limit.until = min(limit.until, other->time - (other->number <
							      m->heap->number));
	}
	close = is_near_start(m, c->item.time, &limit.until);
	if (unlikely(close || m->overlap.compare_all ||
		     c->file.container.joined)) {
		c->item.packets.overlaps = c->file.overlaps;
		any = overlap_packets(&m->overlap, &c->file, &c->item,
				      limit.until, close, item);
	} else {
		batch_take(&c->item, &limit, item);
		/* With many files, its next turn would begin with a wait. */
		__builtin_prefetch(c->item.packets.data + 128);
	}
	m->spent = !c->item.packets.count;
	return any;
}

static bool take_event(struct merge *m, struct cursor *c, struct item *item)
{
	if (c->file.origins.masked && !m->told_masked &&
	    !m->config.first_pass) {
		log_msg("%s was written with --mask: its keys and data read as zero",
			c->file.name);
		m->told_masked = true;
	}
	*item = c->item;
	m->spent = true;
	return c->ended || !item->port ||
	       overlap_event(&m->overlap, &c->file, item);
}

static int take_last(struct merge *m, struct item *item)
{
	if (m->nr_heap && overlap_stopped(&m->overlap, m->time, item))
		return 1;
	if (!m->unread || m->told)
		return m->unread ? -1 : 0;
	*item = (struct item){ .kind = ITEM_TICK, .time = m->time };
	item->unread = m->unread;
	m->told = true;
	return 1;
}

static int merge_next(struct source *source, struct item *item)
{
	struct merge *m = container_of(source, struct merge, source);
	struct cursor *c;

	while (m->nr_heap && !m->stopped && (c = advance(m))) {
		m->time = c->item.time;
		if (likely(c->item.kind == ITEM_PACKETS) ?
			    take_packets(m, c, item) :
			    take_event(m, c, item))
			return 1;
	}
	return take_last(m, item);
}

static void merge_stop(struct source *source)
{
	container_of(source, struct merge, source)->stopped = true;
}

static struct progress merge_progress(const struct source *source)
{
	const struct merge *m = container_of(source, struct merge, source);
	struct progress progress = {};
	bool known = true;

	for (size_t i = 0; i < m->nr_cursors; i++) {
		const struct input *in = &m->cursors[i].file.in;

		progress.done += in->fetched;
		progress.total += in->size;
		known &= in->regular;
	}
	if (!known)
		progress.total = 0;
	return progress;
}

static void merge_close(struct source *source)
{
	struct merge *m = container_of(source, struct merge, source);

	for (size_t i = 0; i < m->nr_cursors; i++)
		file_close(&m->cursors[i].file);
	overlap_free(&m->overlap);
	tdestroy(m->known, free);
	free(m->starts);
	free(m->cursors);
	free(m->heap);
	free(m);
}

/* A folder may hold notes and pictures too. All else should be a capture. */
static bool is_something_else(const struct file *f)
{
	const char *name = basename(f->name);

	if (f->in.problem || f->container.parse)
		return false;
	return container_is_text(f->in.data, input_left(&f->in)) ||
	       (strchr(name, '.') && !strcasestr(name, ".erf") &&
		!strcasestr(name, "cap"));
}

/* Returns 1 if it is a capture, 0 if it may be passed over, or -1. */
static int add_file(struct merge *m, const struct input_path *path,
		    size_t nr_files)
{
	struct cursor *c = &m->cursors[m->nr_cursors++];
	struct file *f = &c->file;
	int status;

	if (file_open(f, path->name, nr_files, &m->config))
		return -1;
	f->in.stopped = &m->stopped;
	f->origins.known = &m->known;
	do
		status = file_next(f, &c->item);
	while (status > 0 && c->item.kind == ITEM_TICK);

	if (status > 0) {
		m->heap[m->nr_heap++] =
			(struct heap_entry){ c->item.time, .cursor = c };
		return 1;
	}
	if (status == 0 || input_offset(&f->in) ||
	    (path->listed && !is_something_else(f))) {
		end_file(m, f);
		/* Before any output is replaced, if there is nothing else. */
		return !f->failure || !skipped_any(&f->skipped);
	}
	if (!path->listed || !m->config.first_pass)
		log_msg("%s: %s%s", f->name, f->failure,
			path->listed ? "; skipped" : "");
	input_close(&f->in);
	return path->listed ? 0 : -1;
}

static bool is_nameless(const struct cursor *c)
{
	return c->item.port && c->item.port->nameless;
}

static int compare_starts(const void *a, const void *b)
{
	const struct heap_entry *x = a, *y = b;

	if (x->time != y->time)
		return x->time > y->time ? 1 : -1;
	return (x->cursor > y->cursor) - (x->cursor < y->cursor);
}

/* Of copies, the one that began first is used, unless it names no port. */
static void order_files(struct merge *m)
{
	size_t count = m->nr_heap;

	qsort(m->heap, count, sizeof(*m->heap), compare_starts);
	m->starts = xreallocarray(NULL, count + 1, sizeof(*m->starts));
	m->overlap.several = count > 1;
	for (size_t i = 0; i < count; i++) {
		struct cursor *c = m->heap[i].cursor;

		m->starts[i] = m->heap[i].time;
		c->file.number = i + is_nameless(c) * count;
		m->heap[i].number = c->file.number;
		m->overlap.nameless |= count > 1 && is_nameless(c);
	}
	m->starts[count] = UINT64_MAX;
	m->next_start = m->starts + (count == 1);
	for (size_t i = count / 2; i--;)
		sift_down(m, i, m->heap[i]);
}

static bool add_files(struct merge *m, const struct input_path *paths,
		      size_t count)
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
	order_files(m);
	if (!any)
		log_msg("there is no capture to read");
	return any;
}

struct source *merge_open(const struct merge_config *config)
{
	struct merge *m = xzalloc(sizeof(*m));
	struct input_path *paths;
	int count = paths_expand(config, &paths);
	bool good;

	m->source = (struct source){ merge_next, merge_stop, merge_close,
				     merge_progress };
	m->config = *config;
	config->registry->nr_files = max(count, 0);
	good = count > 0 && add_files(m, paths, count);
	free(paths);
	m->source.start = m->nr_heap ? m->heap->time : 0;
	if (good)
		return &m->source;
	merge_close(&m->source);
	return NULL;
}
