// SPDX-License-Identifier: GPL-2.0
#include "track/knowledge.h"

static struct table_key key_of(const struct packet_info *pi,
			       struct mark_key key)
{
	u64 where = stir(pair(key.lids.source, key.lids.dest),
			 (u64)pi->port->index << 24);

	return (struct table_key){ key.value,
				   stir(where, pair(key.kind, key.key)) };
}

struct transfer *mark_get(struct knowledge *k, const struct packet_info *pi,
			  struct mark_key key)
{
	struct mark *mark = table_get(&k->storage.marks, key_of(pi, key));

	return &mark->transfer;
}

struct transfer *mark_find(struct knowledge *k, const struct packet_info *pi,
			   struct mark_key key)
{
	struct mark *mark = table_find(&k->storage.marks, key_of(pi, key));

	return mark ? &mark->transfer : NULL;
}

bool mark_take(struct knowledge *k, const struct packet_info *pi,
	       struct mark_key key, struct transfer *transfer)
{
	struct mark *mark = table_find(&k->storage.marks, key_of(pi, key));

	if (!mark)
		return false;
	*transfer = mark->transfer;
	table_remove(&k->storage.marks, mark);
	return true;
}

/* Under --mask every key is 0, and the address has to do. */
void transfers_offer(struct knowledge *k, const struct packet_info *pi,
		     struct request_key request)
{
	const struct storage_header *h = &pi->storage->header;

	for (u32 i = 0; i < h->nr_regions; i++) {
		const struct region *r = &h->regions[i];
		const struct mark_key key = { MARK_MEMORY, lids_back(pi->lids),
					      r->address, r->key };

		*mark_get(k, pi, key) = (struct transfer){ request, r->address,
							   r->key, r->len,
							   r->holds_message };
	}
}

/* A long transfer is cut into several, of which only the first has a mark. */
static struct transfer take_rdma(struct knowledge *k, struct packet_info *pi)
{
	struct transfer *latest = &pi->storage->channel->transfer;
	struct mark_key key = { MARK_MEMORY, pi->lids };
	s32 at = pi->packet.layers.bth + OPA_BTH_LEN;
	u32 high, low;

	if (!packet_word(&pi->packet, at + 8, &key.key) ||
	    !packet_word(&pi->packet, at + 4, &low) ||
	    !packet_word(&pi->packet, at, &high))
		return (struct transfer){};
	key.value = pair(high, low);
	if (!pi->resent && mark_take(k, pi, key, latest))
		return *latest;
	if (key.key != latest->key ||
	    key.value - latest->address >= latest->len)
		return (struct transfer){};
	return (struct transfer){ latest->request };
}

struct request_key transfers_take(struct knowledge *k, struct packet_info *pi,
				  bool *holds_message)
{
	struct channel *channel = pi->storage->channel;
	struct mark_key read = { MARK_READ, pi->lids, pi->psn & PSN_MASK };
	struct transfer transfer = {};

	switch (pi->opcode) {
	case OP_WRITE_FIRST:
	case OP_WRITE_ONLY:
		transfer = take_rdma(k, pi);
		channel->sending = transfer.request;
		break;
	case OP_READ_REQUEST:
		transfer = take_rdma(k, pi);
		read.lids = lids_back(pi->lids);
		if (transfer.request.scope)
			*mark_get(k, pi, read) = transfer;
		return transfer.request;
	case OP_READ_FIRST:
	case OP_READ_ONLY:
		mark_take(k, pi, read, &transfer);
		channel->responding = transfer.request;
		break;
	case OP_READ_MIDDLE:
	case OP_READ_LAST:
		return channel->responding;
	default:
		return channel->sending;
	}
	*holds_message = transfer.holds_message;
	return transfer.request;
}
