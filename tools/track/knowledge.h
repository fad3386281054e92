/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that a run has learnt. The learn stage feeds it, and those after that stage
 * read it. It is always as of the item that is passing, and it is bounded: a full
 * table says less, and never something false.
 */
#ifndef TRACK_KNOWLEDGE_H
#define TRACK_KNOWLEDGE_H

#include "stream/per_port.h"
#include "stream/stream.h"
#include "track/connections.h"
#include "track/exchanges.h"
#include "track/flows.h"
#include "track/names.h"
#include "track/owners.h"
#include "track/storage.h"

/**
 * struct knowledge - a run's
 * @names: hosts, by LID
 * @connections: pairs of QPs
 * @owners: who has each QP and user context
 * @exchanges: requests and their replies
 * @flows: RC requests and their acknowledgments
 * @storage: what Lustre, NFS and NVMe need beyond that
 * @dialects: what each job's context speaks
 * @flows_wait: until storage traffic turns up, nobody needs @flows, or a
 *	connection that is for no known service
 * @files: for each port, where its latest packet was read
 */
struct knowledge {
	struct names names;
	struct connections connections;
	struct owners owners;
	struct exchanges exchanges;
	struct flows flows;
	struct storage storage;
	struct table dialects;
	bool flows_wait;
	struct per_port files;
};

struct knowledge *knowledge_create(void);
void knowledge_free(struct knowledge *k);

/* Learn from a packet of @batch, and tell @pi what is known of it. */
void knowledge_learn(struct knowledge *k, struct packet_info *pi,
		     const struct batch *batch);

/* With so many connections, a packet's are not in the cache unless prefetched. */
static inline bool knowledge_is_large(const struct knowledge *k)
{
	u32 connections = k->flows_wait ? k->connections.nr_served :
					  k->connections.by_qp.count;

	return k->flows.table.count >= TABLE_LARGE ||
	       k->owners.by_qp.count >= TABLE_LARGE ||
	       connections >= TABLE_LARGE;
}

/* For a packet that is still to come; see table_prefetch(). */
void knowledge_prefetch(const struct knowledge *k, const struct glimpse *g,
			u32 step);

/* Only what is worth saving, of a packet for which packet_may_teach() holds. */
void knowledge_skim(struct knowledge *k, struct packet_info *pi,
		    const struct batch *batch);

/* Learn from any item but packets. */
void knowledge_take_item(struct knowledge *k, const struct item *item);

#endif /* TRACK_KNOWLEDGE_H */
