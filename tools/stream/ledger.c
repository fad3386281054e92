// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "stream/ledger.h"

void ledger_note(struct ledger *ledger, const struct item *item)
{
	if (item->kind == ITEM_PORT) {
		ledger_of(ledger, item->port)->port = item->port;
	} else if (item->kind == ITEM_STATE) {
		ledger_of(ledger, item->port)->state = *item;
	} else if (item->kind == ITEM_COUNTS) {
		ledger_of(ledger, item->port)->counts = item->counts;
		ledger_of(ledger, item->port)->counted = true;
	}
}

void ledger_copy(struct ledger *to, const struct ledger *from)
{
	unsigned int count = from->ports.count;

	to->ports.slots =
		xreallocarray(to->ports.slots, count, sizeof(struct standing));
	to->ports.count = count;
	if (count)
		memcpy(to->ports.slots, from->ports.slots,
		       count * sizeof(struct standing));
}

void ledger_free(struct ledger *ledger)
{
	free(ledger->ports.slots);
	ledger->ports = (struct per_port){};
}

const struct standing *ledger_next(const struct ledger *ledger,
				   const struct standing *after)
{
	const struct standing *all = (const void *)ledger->ports.slots;

	for (size_t i = after ? after - all + 1 : 0; i < ledger->ports.count;
	     i++)
		if (all[i].port)
			return &all[i];
	return NULL;
}
