// SPDX-License-Identifier: GPL-2.0
/*
 * The tables that the protocols' rows make, and the code that follows them. That
 * is inlined for each row, and the compiler leaves only the row's own loads and
 * tests: a tenth of what it takes to interpret it.
 */
#include "decode/field.h"

#include "decode/field_notation.def"

#define FIELD ROW_AS_FIELD
#define ALSO ROW_AS_ALSO

/* A row with an empty name ends the last field. */
const struct field fields[NR_FIELDS + 1] = {
#include "decode/protocols.def"
	{ .name = "" }
};

#define LAYER_PART ROW_AS_LAYER
#define PART ROW_AS_PART

const struct packet_part parts[NR_PARTS] = {
	[PART_SNC] = { "snc" },
#include "decode/protocols.def"
};

static __always_inline u32 load_meta(const struct packet *p, u32 address)
{
	if (address == LOAD_PORT)
		return record_snc(p->rec)->port;
	return opasnc_load(&p->view, &p->layers, address | OPASNC_LOAD_META);
}

/* A layer can be read whichever record is in hand. What is not there is 0. */
static __always_inline u32 load_from_layer(struct packet *p, u32 address)
{
	u32 layer = address >> OPASNC_LOAD_LAYER_SHIFT & OPA_LAYER_BITS;
	s32 offset = address & OPASNC_LOAD_OFFSET;

	if (!packet_has(p, layer) || p->at[layer] + offset + 4 > p->end)
		return 0;
	return packet_be32(p, p->at[layer] + offset);
}

/* @base is where the part begins. */
static __always_inline bool read_bits(struct packet *p, s32 base,
				      const struct bit_range *bits, u32 *value)
{
	u32 word;

	if (bits->address & OPASNC_LOAD_META)
		word = load_meta(p, bits->address);
	else if (!(bits->address & IN_PART))
		word = load_from_layer(p, bits->address);
	else if (!packet_word(p, base + (bits->address & OPASNC_LOAD_OFFSET),
			      &word))
		return false;
	if (bits->address & OPASNC_LOAD_LE)
		word = __builtin_bswap32(word);
	*value = word >> bits->shift & (BIT_ULL(bits->width) - 1);
	return true;
}

static __always_inline bool passes(struct packet *p, s32 base,
				   const struct condition *test)
{
	u32 value = 0;

	if (!test->bits.width || (test->soft && p->lax))
		return true;
	read_bits(p, base, &test->bits, &value);
	return (value >= test->low && value <= test->high) != test->negated;
}

bool packet_passes(struct packet *p, const struct condition *test)
{
	return passes(p, 0, test);
}

static __always_inline bool all_pass(struct packet *p, s32 base,
				     const struct condition *tests,
				     size_t count)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		if (!passes(p, base, &tests[i]))
			return false;
	return true;
}

static __always_inline bool seek(struct packet *p, enum part_id part,
				 size_t nr_positions)
{
#pragma GCC unroll 32
	for (size_t i = 0; i < nr_positions; i++) {
		const struct position *at = &parts[part].positions[i];

		if (!at->ahead && packet_has(p, at->parent) &&
		    all_pass(p, p->at[at->parent], at->tests,
			     ARRAY_SIZE(at->tests)))
			return packet_found(p, part,
					    p->at[at->parent] + at->offset);
	}
	p->state[part] = PART_IS_ABSENT;
	return false;
}

#define PART ROW_AS_SEEK_FUNCTION
#include "decode/protocols.def"

typedef bool seek_function(struct packet *p);

static seek_function *const seekers[NR_PARTS] = {
#define PART ROW_AS_SEEKER
#include "decode/protocols.def"
};

noinline bool packet_seek(struct packet *p, enum part_id part)
{
	return part < PART_SNC ? packet_seek_layer(p, part) : seekers[part](p);
}

/* False if the row does not fit, and the field has another to try. */
static __always_inline bool read_row(struct packet *p, u32 index,
				     struct field_reading *reading)
{
	const struct field *row = &fields[index];
	u32 upper, lower = 0;

	if (!packet_has(p, row->part) ||
	    !all_pass(p, p->at[row->part], row->when, ARRAY_SIZE(row->when)))
		return !field_next_row(row);
	reading->row = index;
	reading->whole =
		read_bits(p, p->at[row->part], &row->bits[0], &upper) &&
		(!row->bits[1].width ||
		 read_bits(p, p->at[row->part], &row->bits[1], &lower));
	if (reading->whole)
		reading->value = (u64)upper << row->bits[1].width | lower;
	return true;
}

enum { BEFORE_ROWS = __COUNTER__ };

struct field_reading field_read(struct packet *p, enum field_id id)
{
	struct field_reading reading = { .row = NR_FIELDS };

	switch ((u32)id) {
#define FIELD(...) ROW_AS_CASE(__COUNTER__ - BEFORE_ROWS - 1)
#define ALSO FIELD
#include "decode/protocols.def"
	default:
		return reading;
	}
}
