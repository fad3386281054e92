// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "stream/counts.h"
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

	to->ports.slots = xreallocarray(to->ports.slots, count,
					sizeof(struct ledger_entry));
	to->ports.count = count;
	if (count)
		memcpy(to->ports.slots, from->ports.slots,
		       count * sizeof(struct ledger_entry));
}

void ledger_free(struct ledger *ledger)
{
	free(ledger->ports.slots);
	ledger->ports = (struct per_port){};
}

const struct ledger_entry *ledger_next(const struct ledger *ledger,
				       const struct ledger_entry *after)
{
	const struct ledger_entry *all = (const void *)ledger->ports.slots;

	for (size_t i = after ? after - all + 1 : 0; i < ledger->ports.count;
	     i++)
		if (all[i].port)
			return &all[i];
	return NULL;
}

struct counts ledger_sum(const struct ledger *ledger)
{
	const struct ledger_entry *entry = NULL;
	struct counts sum = {};

	while ((entry = ledger_next(ledger, entry)))
		counts_add(&sum, &entry->counts);
	return sum;
}
