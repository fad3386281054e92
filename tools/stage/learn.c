// SPDX-License-Identifier: GPL-2.0
/*
 * The stage that feeds a run's knowledge. It passes packets on one at a time, so
 * that each meets what was true when it passed, and none is decoded twice.
 */
#include <stdlib.h>

#include "stage/stage.h"
#include "stream/batch.h"
#include "track/knowledge.h"

struct learn {
	struct sink sink;
	struct sink *next;
	struct knowledge *knowledge;
	u64 packets;
};

static int put_packets(struct learn *l, const struct batch *batch)
{
	const struct record *rec = batch_first(batch);
	struct packet_info pi;
	struct item one;
	int status = 0;

	for (u64 nth = 0; nth < batch->count; nth++, rec = record_next(rec)) {
		packet_info_init(&pi, rec, port_of(batch->registry, rec));
		l->packets++;
		pi.frame = batch->frame ? batch->frame + nth : l->packets;
		knowledge_learn(l->knowledge, &pi, batch);
		batch_part(batch, rec, rec, nth, 1, &one);
		one.packets.info = &pi;
		status = status_worse(status, l->next->put(l->next, &one));
	}
	return status;
}

static int learn_put(struct sink *sink, const struct item *item)
{
	struct learn *l = container_of(sink, struct learn, sink);

	if (item->kind == ITEM_PACKETS)
		return put_packets(l, &item->packets);
	return l->next->put(l->next, item);
}

static int learn_close(struct sink *sink)
{
	struct learn *l = container_of(sink, struct learn, sink);
	int status = l->next->close(l->next);

	free(l);
	return status;
}

struct sink *learn_open(struct knowledge *knowledge, struct sink *next)
{
	struct learn *l = xzalloc(sizeof(*l));

	*l = (struct learn){ { learn_put, learn_close }, next, knowledge };
	return &l->sink;
}
