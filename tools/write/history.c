// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "base/log.h"
#include "stream/batch.h"
#include "write/history.h"
#include "write/space.h"

#define BLOCK_SIZE (128 << 10) /* the largest record fits */
#define MIN_BLOCKS 2ULL

struct history_block {
	u64 used;
	u8 data[BLOCK_SIZE - sizeof(u64)];
};

/* Packets; or, if @count is 0, the start of a struct item and its text or fact. */
struct chunk {
	u32 size;
	u32 count;
	u64 last_time;
	u8 data[];
};

int history_init(struct history *h, u64 bytes, struct registry *registry)
{
	*h = (struct history){
		.nr_blocks = max(bytes / BLOCK_SIZE, MIN_BLOCKS),
		.registry = registry,
	};
	if (bytes > space_memory()) {
		log_msg("this node has no %llu MiB free for the history; give a smaller --memory",
			bytes >> 20);
		return -1;
	}
	h->blocks = mmap(NULL, h->nr_blocks * BLOCK_SIZE,
			 PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (h->blocks != MAP_FAILED)
		return 0;
	log_errno("cannot have %llu MiB of history", bytes >> 20);
	return -1;
}

void history_destroy(struct history *h)
{
	munmap(h->blocks, h->nr_blocks * BLOCK_SIZE);
	ledger_free(&h->before);
	facts_free(&h->facts);
}

static size_t event_size(enum item_kind kind)
{
	const struct item *item;

	return offsetof(struct item, counts) + (kind == ITEM_COUNTS ?
							sizeof(item->counts) :
							sizeof(item->counter));
}

static const char **event_text(struct item *item)
{
	if (item->kind == ITEM_COUNTER)
		return &item->counter.name;
	return item->kind == ITEM_NOTE ? &item->note : NULL;
}

static void read_chunk(const struct chunk *chunk, struct item *item)
{
	if (chunk->count) {
		*item = (struct item){
			.kind = ITEM_PACKETS,
			.time = record_time(record_at(chunk->data)),
			.packets = { chunk->data, chunk->size, chunk->count,
				     chunk->last_time },
		};
		return;
	}
	memcpy(&item->kind, chunk->data, sizeof(item->kind));
	memcpy(item, chunk->data, event_size(item->kind));
	if (item_is_fact(item))
		item->fact =
			(const void *)(chunk->data + event_size(item->kind));
	if (event_text(item))
		*event_text(item) =
			(const char *)chunk->data + event_size(item->kind);
}

static bool next_in_block(const struct history_block *block, size_t *offset,
			  struct item *item)
{
	const struct chunk *chunk = (const void *)(block->data + *offset);

	if (*offset >= block->used)
		return false;
	read_chunk(chunk, item);
	*offset += round_up(sizeof(*chunk) + chunk->size, 8);
	return true;
}

bool history_next(const struct history *h, struct history_cursor *at,
		  struct item *item)
{
	while (!next_in_block(&h->blocks[at->block], &at->offset, item)) {
		if (at->block == h->newest)
			return false;
		at->block = (at->block + 1) % h->nr_blocks;
		at->offset = 0;
	}
	if (item->kind == ITEM_PACKETS)
		item->packets.registry = h->registry;
	return true;
}

static void forget_oldest(struct history *h)
{
	size_t offset = 0;
	struct item item;

	while (next_in_block(&h->blocks[h->oldest], &offset, &item)) {
		ledger_note(&h->before, &item);
		if (item_is_fact(&item))
			facts_note(&h->facts, &item, NULL);
		if (item.kind != ITEM_PACKETS)
			continue;
		h->packets -= item.packets.count;
		h->forgotten += item.packets.count;
		h->forgotten_time = item.packets.last_time;
	}
	h->oldest = (h->oldest + 1) % h->nr_blocks;
}

static size_t room(const struct history *h)
{
	return sizeof(h->blocks->data) - h->blocks[h->newest].used;
}

/* Begin a chunk that has room for @size bytes. */
static void open_chunk(struct history *h, size_t size)
{
	struct history_block *block = &h->blocks[h->newest];

	block->used = (block->used + 7) & ~7ULL;
	if (sizeof(struct chunk) + size > room(h)) {
		h->newest = (h->newest + 1) % h->nr_blocks;
		if (h->newest == h->oldest)
			forget_oldest(h);
		block = &h->blocks[h->newest];
		block->used = 0;
	}
	h->last = (struct chunk *)(block->data + block->used);
	*h->last = (struct chunk){};
	block->used += sizeof(struct chunk);
}

static void append(struct history *h, const void *data, size_t size)
{
	memcpy(h->last->data + h->last->size, data, size);
	h->last->size += size;
	h->blocks[h->newest].used += size;
}

/* A chunk is filled up, so packets take the same room however slow they come. */
static void add_packets(struct history *h, struct item rest)
{
	struct batch_limit limit = BATCH_ALL;
	struct item head;

	while (rest.packets.count) {
		size_t first = record_size(batch_first(&rest.packets));

		if (!h->last || !h->last->count || first > room(h))
			open_chunk(h, first);
		limit.bytes = room(h);
		batch_take(&rest, &limit, &head);
		append(h, head.packets.data, head.packets.size);
		h->last->count += head.packets.count;
		h->last->last_time = head.packets.last_time;
		h->packets += head.packets.count;
	}
}

static void add_event(struct history *h, struct item item)
{
	const char *text = event_text(&item) ? *event_text(&item) : "";
	const void *more = item_is_fact(&item) ? (const void *)item.fact : text;
	size_t size = item_is_fact(&item) ? sizeof(*item.fact) :
					    strlen(text) + 1;

	open_chunk(h, event_size(item.kind) + size);
	append(h, &item, event_size(item.kind));
	append(h, more, size);
}

void history_add(struct history *h, const struct item *item)
{
	if (item->kind == ITEM_PACKETS)
		add_packets(h, *item);
	else if (item->kind == ITEM_PORT)
		ledger_note(&h->before, item);
	else if (item->kind != ITEM_TICK)
		add_event(h, *item);
}
