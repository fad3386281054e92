// SPDX-License-Identifier: GPL-2.0
#include "decode/walk.h"

/*
 * The parts that a field can lie in; the next field that differs in that; and,
 * for each secrecy, the first field from this one on that has at least as much.
 */
static struct {
	u64 parts;
	u16 next;
	u16 first[SECRECY_SECRET + 1];
} runs[NR_FIELDS + 1];

static void find_firsts(u32 id)
{
	for (u32 least = 0; least <= SECRECY_SECRET; least++) {
		bool fits = fields[id].name && fields[id].secrecy >= least;

		runs[id].first[least] = fits || id == NR_FIELDS ?
						id :
						runs[id + 1].first[least];
	}
}

static __attribute__((constructor)) void find_runs(void)
{
	u32 next = NR_FIELDS;

	find_firsts(NR_FIELDS);
	for (u32 id = NR_FIELDS; id--;) {
		find_firsts(id);
		if (!fields[id].name)
			continue;
		for (const struct field *row = &fields[id]; row;
		     row = field_next_row(row))
			runs[id].parts |= BIT_ULL(row->part);
		runs[id].next = next;
		if (next < NR_FIELDS && runs[next].parts == runs[id].parts)
			runs[id].next = runs[next].next;
		next = id;
	}
}

static bool has_any(struct packet *p, u64 wanted)
{
	for (; wanted; wanted &= wanted - 1)
		if (packet_has(p, __builtin_ctzll(wanted)))
			return true;
	return false;
}

void packet_walk(struct packet *p, enum field_id first, enum secrecy least,
		 void (*visit)(void *arg, struct packet *p, enum field_id id),
		 void *arg)
{
	u32 end = packet_has(p, PART_MAD) ? NR_FIELDS : FIRST_MAD_FIELD;

	for (u32 id = runs[first].first[least]; id < end;) {
		u32 next = runs[id].next;

		if (has_any(p, runs[id].parts))
			for (; id < next; id = runs[id + 1].first[least])
				visit(arg, p, id);
		id = runs[next].first[least];
	}
}
