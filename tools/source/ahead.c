// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/threads.h"
#include "source/ahead.h"

#define PIECE (256UL << 10)
#define ROOM (16UL << 10) /* enough for any packet */

/**
 * struct piece - of the file, decompressed
 * @buffer: ROOM for a record that the piece before has cut, and then the piece
 * @len: of the piece
 * @after: the file once it was read
 */
struct piece {
	u8 *buffer;
	size_t len;
	struct input after;
};

/**
 * struct ahead - one input's
 * @workers: each job reads a piece
 * @file: the input as the jobs see it
 * @pieces: by slot
 */
struct ahead {
	struct workers *workers;
	struct input file;
	struct piece pieces[WORKERS_SLOTS];
};

static void read_piece(void *ahead, u32 slot)
{
	struct ahead *a = ahead;
	struct piece *piece = &a->pieces[slot];

	if (!piece->buffer)
		piece->buffer = xreallocarray(NULL, ROOM + PIECE, 1);
	piece->len = 0;
	while (piece->len < PIECE && !a->file.ended)
		piece->len += input_read(&a->file,
					 piece->buffer + ROOM + piece->len,
					 PIECE - piece->len);
	piece->after = a->file;
}

void ahead_start(struct input *in)
{
	static const volatile sig_atomic_t never;
	struct ahead *a = xzalloc(sizeof(*a));

	a->file = *in;
	a->file.stopped = &never;
	a->workers = workers_create(WORKERS_IN_TURN, read_piece, a);
	while (!workers_full(a->workers))
		workers_add(a->workers);
	in->ahead = a;
}

/* The piece's buffer becomes the input's, and the input's is filled in its turn. */
static void exchange(struct input *in, struct piece *piece)
{
	size_t left = input_left(in);
	u8 *data = memcpy(piece->buffer + ROOM - left, in->data, left);
	u8 *used = in->buffer;

	in->base = input_offset(in) - (data - piece->buffer);
	in->buffer = piece->buffer;
	in->data = data;
	in->end = data + left + piece->len;
	piece->buffer = xreallocarray(used, ROOM + PIECE, 1);
	in->capacity = ROOM + PIECE;
}

void ahead_read(struct input *in)
{
	struct ahead *a = in->ahead;
	struct piece *piece = &a->pieces[workers_take(a->workers, true)];

	if (likely(input_left(in) <= ROOM)) {
		exchange(in, piece);
	} else {
		input_make_room(in, input_left(in) + piece->len);
		in->end = mempcpy(in->end, piece->buffer + ROOM, piece->len);
	}
	in->fetched = piece->after.fetched;
	in->ended = piece->after.ended;
	in->problem = piece->after.problem;
	workers_add(a->workers);
}

void ahead_free(struct ahead *a)
{
	if (!a)
		return;
	workers_free(a->workers);
	for (size_t i = 0; i < ARRAY_SIZE(a->pieces); i++)
		free(a->pieces[i].buffer);
	free(a);
}
