/* SPDX-License-Identifier: GPL-2.0 */
/* The latest that is known of each port at one point of a stream. */
#ifndef STREAM_LEDGER_H
#define STREAM_LEDGER_H

#include "stream/per_port.h"
#include "stream/stream.h"

/**
 * struct ledger_entry - one port
 * @port: NULL until its ITEM_PORT has passed
 * @state: its last ITEM_STATE, if that has a port
 * @counts: its last counts
 * @counted: there have been any
 */
struct ledger_entry {
	const struct port *port;
	struct item state;
	struct counts counts;
	bool counted;
};

struct ledger {
	struct per_port ports;
};

void ledger_note(struct ledger *ledger, const struct item *item);
void ledger_copy(struct ledger *to, const struct ledger *from);
void ledger_free(struct ledger *ledger);

/* The first port's entry if @after is NULL, else the next; then NULL. */
const struct ledger_entry *ledger_next(const struct ledger *ledger,
				       const struct ledger_entry *after);

/* The sum of all ports' counts. */
struct counts ledger_sum(const struct ledger *ledger);

static inline struct ledger_entry *ledger_of(struct ledger *ledger,
					     const struct port *port)
{
	return per_port(&ledger->ports, port, struct ledger_entry);
}

#endif /* STREAM_LEDGER_H */
