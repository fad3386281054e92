// SPDX-License-Identifier: GPL-2.0
#include "decode/walk.h"

/* The parts that a field can lie in, and the next field that differs in that. */
static struct {
	u64 parts;
	u16 next;
} runs[NR_FIELDS];

static __attribute__((constructor)) void find_runs(void)
{
	u32 next = NR_FIELDS;

	for (u32 id = NR_FIELDS; id--;) {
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

void packet_walk(struct packet *p, enum field_id first,
		 void (*visit)(void *arg, struct packet *p, enum field_id id),
		 void *arg)
{
	u32 end = packet_has(p, PART_MAD) ? NR_FIELDS : FIRST_MAD_FIELD;

	for (u32 run = first; run < end; run = runs[run].next) {
		if (!has_any(p, runs[run].parts))
			continue;
		for (u32 id = run; id < runs[run].next; id++)
			if (fields[id].name)
				visit(arg, p, id);
	}
}
