// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/holders.h"

#define MAX_LIDS BIT(16)
#define MAX_HOLDERS 4
#define MAX_MOVES 16
#define HEARD_BITS 8192
#define PERMISSIVE_LID 0xffff
#define STATE_LAG ERF_SECOND /* a change of LID is recorded within this time */

struct lid_holders {
	struct table_entry entry;
	u32 count;
	const struct port *ports[MAX_HOLDERS];
};

/* The latest LIDs of a port, and the LIDs that it has heard from, folded. */
struct port_lids {
	u32 count;
	struct {
		u64 since;
		u32 lid;
	} moves[MAX_MOVES];
	u8 heard[HEARD_BITS / 8];
};

void holders_init(struct holders *all)
{
	all->by_lid = (struct table){ sizeof(struct lid_holders), MAX_LIDS };
}

void holders_free(struct holders *all)
{
	table_free(&all->by_lid);
	free(all->ports.slots);
}

static void add_holder(struct holders *all, const struct port *port, u32 lid)
{
	struct lid_holders *holders =
		table_get(&all->by_lid, (struct table_key){ lid });

	if (!holders || holders->count > MAX_HOLDERS)
		return;
	for (u32 i = 0; i < holders->count; i++)
		if (holders->ports[i]->index == port->index)
			return;
	if (holders->count < MAX_HOLDERS)
		holders->ports[holders->count] = port;
	holders->count++;
}

void holders_set(struct holders *all, const struct port *port, u32 lid,
		 u64 time)
{
	struct port_lids *lids = per_port(&all->ports, port, struct port_lids);

	if (!lid || (lids->count && lids->moves[lids->count - 1].lid == lid))
		return;
	if (lids->count == MAX_MOVES)
		memmove(lids->moves, lids->moves + 1,
			--lids->count * sizeof(*lids->moves));
	lids->moves[lids->count].since = time;
	lids->moves[lids->count++].lid = lid;
	add_holder(all, port, lid);
}

void holders_packet(struct holders *all, const struct packet_info *pi)
{
	struct port_lids *lids =
		per_port(&all->ports, pi->port, struct port_lids);
	u32 own = pi->inbound ? pi->lids.dest : pi->lids.source;
	u32 bit = pi->lids.source % HEARD_BITS;

	if (pi->inbound)
		lids->heard[bit / 8] |= BIT(bit % 8);
	/* Not every file states a LID. */
	if (unlikely(!lids->count) && (u16)own != PERMISSIVE_LID &&
	    !pi->damaged)
		holders_set(all, pi->port, own, 0);
}

const struct port *holders_nth(const struct holders *all, u32 lid, u32 nth)
{
	const struct lid_holders *holders =
		table_find(&all->by_lid, (struct table_key){ lid });

	if (!holders || holders->count > MAX_HOLDERS || nth >= holders->count)
		return NULL;
	return holders->ports[nth];
}

bool holders_alone(const struct holders *all, u32 lid, const struct port *port)
{
	const struct port *first = holders_nth(all, lid, 0);

	return first && first->index == port->index &&
	       !holders_nth(all, lid, 1);
}

/* How many of the port's moves had been made by @time. */
static u32 moves_by(const struct port_lids *lids, u64 time)
{
	u32 count = lids->count;

	while (count && lids->moves[count - 1].since > time)
		count--;
	return count;
}

bool holders_had(struct holders *all, const struct port *port, u32 lid,
		 struct period period, u64 proved)
{
	const struct port_lids *lids =
		per_port(&all->ports, port, struct port_lids);
	u32 moves = moves_by(lids, period.from);

	if (moves != moves_by(lids, time_after(period.to, STATE_LAG)))
		return false;
	if (moves && lids->moves[moves - 1].lid == lid)
		return true;
	for (u32 i = 0; i < lids->count; i++)
		if (lids->moves[i].lid == lid)
			return false;
	return proved && moves == moves_by(lids, proved);
}

bool holders_heard(struct holders *all, const struct port *port, u32 lid)
{
	const struct port_lids *lids =
		per_port(&all->ports, port, struct port_lids);

	return lids->heard[lid % HEARD_BITS / 8] & BIT(lid % 8);
}
