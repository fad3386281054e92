/* SPDX-License-Identifier: GPL-2.0 */
/* How each port stands at one point of a stream. */
#ifndef STREAM_LEDGER_H
#define STREAM_LEDGER_H

#include "stream/per_port.h"
#include "stream/stream.h"

/**
 * struct standing - one port
 * @port: NULL until its ITEM_PORT has passed
 * @state: its last ITEM_STATE, if that has a port
 * @counts: its last counts
 * @counted: there have been any
 */
struct standing {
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

/* The first port's standing if @after is NULL, else the next; then NULL. */
const struct standing *ledger_next(const struct ledger *ledger,
				   const struct standing *after);

static inline struct standing *ledger_of(struct ledger *ledger,
					 const struct port *port)
{
	return per_port(&ledger->ports, port, struct standing);
}

#endif /* STREAM_LEDGER_H */
