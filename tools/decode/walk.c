// SPDX-License-Identifier: GPL-2.0
/* Most fields are not in a given packet, so they are passed over in runs. */
#include <assert.h>

#include "decode/walk.h"

/* A part's roots are a bit for each layer that it can lie in, and these. */
#define ROOT_SNC BIT(PART_SNC)
#define ROOT_RECORD BIT(PART_SNC + 1)

_Static_assert(NR_FIELDS <= UINT16_MAX, "a field's id is kept in 16 bits");

/**
 * struct field_run - the fields from one on
 * @roots: those of its parts
 * @other_parts: the next field that lies in other parts
 * @other_roots: the next that has a root which this one lacks
 * @first: for each secrecy, the first that has at least as much
 */
struct field_run {
	u32 roots;
	u16 other_parts;
	u16 other_roots;
	u16 first[SECRECY_SECRET + 1];
};

static struct field_run runs[NR_FIELDS + 1];
static u32 first_record_field;

static void find_roots(u32 *roots)
{
	roots[PART_AGGREGATE] = ROOT_RECORD;
	roots[PART_SA_RECORD] = ROOT_RECORD;
	for (u32 part = 0; part < NR_PARTS; part++) {
		const struct position *position = parts[part].positions;

		if (!position)
			roots[part] = BIT(part);
		for (; position && position->tests[0].bits.width; position++) {
			assert(position->parent < part);
			roots[part] |= roots[position->parent];
		}
	}
}

static void find_firsts(u32 id)
{
	for (u32 least = 0; least <= SECRECY_SECRET; least++) {
		bool fits = fields[id].name && fields[id].secrecy >= least;

		runs[id].first[least] = fits || id == NR_FIELDS ?
						id :
						runs[id + 1].first[least];
	}
}

/* Each part of @field is one of @other's too. */
static bool lies_within(const struct field *field, const struct field *other)
{
	for (; field; field = field_next_row(field)) {
		const struct field *row = other;

		while (row && row->part != field->part)
			row = field_next_row(row);
		if (!row)
			return false;
	}
	return true;
}

static void find_ends(u32 id, u32 next)
{
	struct field_run *run = &runs[id];

	run->other_parts = next;
	if (next < NR_FIELDS && lies_within(&fields[id], &fields[next]) &&
	    lies_within(&fields[next], &fields[id]))
		run->other_parts = runs[next].other_parts;
	while (next < NR_FIELDS && !(runs[next].roots & ~run->roots))
		next = runs[next].other_roots;
	run->other_roots = next;
}

static __attribute__((constructor)) void find_runs(void)
{
	u32 roots[NR_PARTS] = {}, next = NR_FIELDS;

	find_roots(roots);
	find_firsts(NR_FIELDS);
	for (u32 id = NR_FIELDS; id--;) {
		find_firsts(id);
		if (!fields[id].name)
			continue;
		for (const struct field *row = &fields[id]; row;
		     row = field_next_row(row))
			runs[id].roots |= roots[row->part];
		if (runs[id].roots & ROOT_RECORD)
			first_record_field = id;
		find_ends(id, next);
		next = id;
	}
}

static bool has_part_of(struct packet *p, const struct field *row)
{
	for (; row; row = field_next_row(row))
		if (packet_has(p, row->part))
			return true;
	return false;
}

static void walk(struct packet *p, u32 id, u32 roots, enum secrecy least,
		 field_visitor *visit, void *arg)
{
	while ((id = runs[id].first[least]) < NR_FIELDS) {
		u32 end = runs[id].other_parts;

		if (!(runs[id].roots & roots))
			end = runs[id].other_roots;
		else if (has_part_of(p, &fields[id]))
			for (; id < end; id = runs[id + 1].first[least])
				visit(arg, p, id);
		id = end;
	}
}

void packet_walk(struct packet *p, enum secrecy least, field_visitor *visit,
		 void *arg)
{
	walk(p, 0, p->layers.present | ROOT_SNC, least, visit, arg);
}

void packet_walk_record(struct packet *p, enum secrecy least,
			field_visitor *visit, void *arg)
{
	walk(p, first_record_field, ROOT_RECORD, least, visit, arg);
}
