// SPDX-License-Identifier: GPL-2.0
/* The stage that changes packets: -s on a file, --headers and --mask. */
#include <endian.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "decode/mask.h"
#include "stage/stage.h"
#include "stream/batch.h"
#include "track/storage.h"

#define EDIT_BUFFER (256 << 10)

struct edit {
	struct sink sink;
	struct sink *next;
	struct edit_config config;
	struct packet_info info;
	u8 buffer[EDIT_BUFFER];
};

/* The storage headers that have been read of a packet, or NULL. */
static const struct storage_header *storage_of(const struct packet_info *pi)
{
	if (!pi || !pi->storage || !pi->storage->header.reach)
		return NULL;
	/* To look like storage is not enough. */
	return pi->service || !pi->storage->channel ? &pi->storage->header :
						      NULL;
}

/* The size of the record with @keep bytes of its packet, which is @span. */
static u32 cut_size(const struct record *rec, const struct opasnc_span *span,
		    u32 keep)
{
	keep = round_up(keep, 8);
	if (keep >= span->len)
		return record_size(rec);
	return span->data + keep - (const u8 *)rec;
}

static void keep_storage(struct record *copy, u32 size,
			 const struct storage_header *storage, bool keys)
{
	const u8 *packet = (const u8 *)(record_snc(copy) + 1);
	u32 at = packet - (const u8 *)copy + storage->start;

	if (at < size)
		header_copy(storage, (u8 *)copy + at, size - at, keys);
}

static u32 copy_cut(struct record *copy, const struct record *rec, u32 snaplen)
{
	struct opasnc_packet pkt;
	struct opasnc_span span;
	u32 size;

	record_packet(rec, &span, &pkt);
	size = cut_size(rec, &span, snaplen);
	memcpy(copy, rec, size);
	copy->erf.rlen = htobe16(size);
	return size;
}

/* The module has cut no closer than this does. */
static u32 copy_known(struct record *copy, const struct record *rec,
		      const struct edit_config *config,
		      const struct storage_header *storage)
{
	struct packet p;
	u32 keep, size;

	packet_init(&p, rec);
	keep = config->snaplen ?: p.view.known;
	if (config->headers)
		keep = min(keep,
			   max(opasnc_headers_len(&p.view, &p.layers),
			       storage ? storage->start + storage->reach : 0));
	size = cut_size(rec, &p.span, keep);
	if (config->mask)
		mask_copy(copy, &p, size);
	else
		mask_copy_headers(copy, &p, size);
	if (storage)
		keep_storage(copy, size, storage, !config->mask);
	return size;
}

static int put_copy(struct edit *e, struct item *item)
{
	struct batch *batch = &item->packets;
	const struct storage_header *storage = storage_of(batch->info);
	u8 *to = e->buffer;

	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec)) {
		struct record *copy = (struct record *)to;

		if (e->config.mask || e->config.headers)
			to += copy_known(copy, rec, &e->config, storage);
		else
			to += copy_cut(copy, rec, e->config.snaplen);
	}
	if (batch->info) {
		packet_info_edited(&e->info, batch->info, record_at(e->buffer));
		batch->info = &e->info;
	}
	batch->data = e->buffer;
	batch->size = to - e->buffer;
	return e->next->put(e->next, item);
}

static int edit_put(struct sink *sink, const struct item *item)
{
	struct edit *e = container_of(sink, struct edit, sink);
	struct batch_limit limit = BATCH_ALL;
	struct item rest, head;
	int status = 0;

	if (item->kind != ITEM_PACKETS)
		return e->next->put(e->next, item);

	rest = *item;
	limit.bytes = sizeof(e->buffer);
	while (batch_take(&rest, &limit, &head))
		status = put_copy(e, &head) ?: status;
	return status;
}

static int edit_close(struct sink *sink)
{
	struct edit *e = container_of(sink, struct edit, sink);
	int status = e->next->close(e->next);

	free(e);
	return status;
}

struct sink *edit_open(const struct edit_config *config, struct sink *next)
{
	struct edit *e = xzalloc(sizeof(*e));

	e->sink = (struct sink){ edit_put, edit_close };
	e->next = next;
	e->config = *config;
	return &e->sink;
}
