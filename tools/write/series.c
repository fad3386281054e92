// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "write/command.h"
#include "write/create.h"
#include "write/file_names.h"
#include "write/series.h"

struct queued_file {
	STAILQ_ENTRY(queued_file) link;
	char name[];
};

static void enqueue(struct file_queue *queue, const char *name)
{
	struct queued_file *file = xzalloc(sizeof(*file) + strlen(name) + 1);

	memcpy(file->name, name, strlen(name));
	STAILQ_INSERT_TAIL(&queue->head, file, link);
	queue->count++;
}

static struct queued_file *dequeue(struct file_queue *queue)
{
	struct queued_file *file = STAILQ_FIRST(&queue->head);

	STAILQ_REMOVE_HEAD(&queue->head, link);
	queue->count--;
	return file;
}

static void forget_name(struct series *s, const char *name)
{
	char **node = tfind(name, &s->used, compare_strings);
	char *copy = node ? *node : NULL;

	tdelete(name, &s->used, compare_strings);
	free(copy);
}

static void remove_oldest(struct series *s, struct file_queue *queue,
			  const char *why)
{
	struct queued_file *file = dequeue(queue);
	bool earlier = queue == &s->earlier;

	command_wait(s->commands, file->name);
	for (size_t i = 0; i < s->nr_forms; i++) {
		char *path = file_names_form(file->name, i);

		if (remove_file(s->files, path) && (earlier || s->verbose))
			log_msg("removed %s%s, %s", path,
				earlier ? " of an earlier run" : "", why);
		free(path);
	}
	forget_name(s, file->name);
	free(file);
}

static struct file_queue *next_to_go(struct series *s)
{
	return s->earlier.count > s->keep_earlier ? &s->earlier : &s->latest;
}

bool series_shrink(struct series *s)
{
	struct file_queue *queue = next_to_go(s);

	if (queue == &s->latest && queue->count < 2)
		return false;
	remove_oldest(s, queue, "for want of space");
	return true;
}

static void make_room(struct series *s)
{
	char why[48];

	snprintf(why, sizeof(why), "to keep to %llu files", s->keep);
	while (s->earlier.count + s->nr_first + s->latest.count >= s->keep)
		remove_oldest(s, next_to_go(s), why);
}

/* Where a whole ring is taken by what may not be removed, go on past its end. */
static char *take_number(struct series *s, const char *plain)
{
	for (u64 tries = 0;; tries++) {
		u64 number = s->number + tries;
		char *name;

		if (s->wrap)
			number = tries < s->wrap ? number % s->wrap : tries;
		name = file_names_number(plain, number);
		if (!file_names_taken(name, s->nr_forms)) {
			s->number = number + 1;
			return name;
		}
		free(name);
	}
}

const char *series_next(struct series *s, u64 time)
{
	char *plain = file_names_expand(s->files->pattern, s->timed, time);

	if (s->keep)
		make_room(s);
	free(s->name);
	/* Names repeat when summer time ends, and -z may have moved the file. */
	if (s->numbered || file_names_taken(plain, s->nr_forms) ||
	    tfind(plain, &s->used, compare_strings)) {
		s->name = take_number(s, plain);
		free(plain);
	} else {
		s->name = xstrdup(xtsearch(plain, &s->used, compare_strings));
	}

	if (s->nr_first < s->keep_first)
		s->nr_first++;
	else if (s->keep)
		enqueue(&s->latest, s->name);
	return s->name;
}

void series_open(struct series *s)
{
	struct found_file *found;
	size_t count = file_names_find(s->files, s->timed, s->numbered, &found);

	s->nr_forms = count || s->files->command ? FILE_NAMES_NR_FORMS : 1;
	STAILQ_INIT(&s->earlier.head);
	STAILQ_INIT(&s->latest.head);
	for (size_t i = 0; i < count; i++) {
		if (found[i].numbered)
			s->number = found[i].number + 1;
		if (s->files->keep)
			enqueue(&s->earlier, found[i].name);
		free(found[i].name);
	}
	free(found);
}

void series_close(struct series *s)
{
	while (s->earlier.count)
		free(dequeue(&s->earlier));
	while (s->latest.count)
		free(dequeue(&s->latest));
	tdestroy(s->used, free);
	free(s->name);
}
