// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "format/meta.h"
#include "source/repeats.h"

#define SLOT_BITS 17
#define SLOTS BIT(SLOT_BITS)

/* A capture reads the counters about this often. */
#define COUNTER_LAG (3 * ERF_SECOND / 2)

/* LRH and BTH, which a cut or masked copy has too. */
#define DIGEST_BYTES 20U

/**
 * struct repeat - equal things, in all files or in one
 * @key: which
 * @time: of the latest
 * @count: how many there have been
 * @at_time: how many of them at @time
 * @generation: of the table, when this was put in
 */
struct repeat {
	u64 key;
	u64 time;
	u64 count;
	u32 at_time;
	u32 generation;
};

static u64 mix(u64 digest, u64 word)
{
	digest = (digest ^ word) * GOLDEN_RATIO_64;
	digest = (digest ^ digest >> 32) * GOLDEN_RATIO_64;
	return digest ^ digest >> 32;
}

static u64 digest_text(const char *text)
{
	u64 digest = 1;

	while (*text)
		digest = mix(digest, (u8)*text++);
	return digest;
}

u64 digest_packet(const struct record *rec)
{
	struct opasnc_packet pkt;
	struct opasnc_span span;
	u64 words[3] = {}, digest;

	record_packet(rec, &span, &pkt);
	memcpy(words, span.data, min(span.len, DIGEST_BYTES));
	digest = mix(mix(pkt.direction + 1, pkt.len), pkt.word);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		digest = mix(digest, words[i]);
	return digest;
}

u64 digest_event(const struct item *item)
{
	char text[META_TEXT_MAX];

	meta_format(item, text);
	return digest_text(text);
}

/* The slot that has @key, or else the one that it would go in. */
static struct repeat *probe(const struct repeats *r, u32 generation, u64 key)
{
	struct repeat *table = r->slots + generation % 2 * SLOTS;
	size_t at = key >> (64 - SLOT_BITS);

	while (table[at].generation == generation && table[at].key != key)
		at = (at + 1) % SLOTS;
	return &table[at];
}

/* The entry is good until the second call after this one. */
static struct repeat *entry(struct repeats *r, u64 key)
{
	struct repeat *slot, *old;

	if (unlikely(!r->slots)) {
		r->slots = xzalloc(2 * SLOTS * sizeof(*r->slots));
		r->generation = 2;
	}
	if (unlikely(r->used == SLOTS / 2)) {
		r->generation++;
		r->used = 0;
	}
	slot = probe(r, r->generation, key);
	if (slot->generation == r->generation)
		return slot;
	old = probe(r, r->generation - 1, key);
	*slot = old->generation == r->generation - 1 ? *old :
						       (struct repeat){ key };
	slot->generation = r->generation;
	r->used++;
	return slot;
}

static bool is_at(const struct repeat *repeat, u64 time, u64 slack)
{
	return repeat->at_time && time_apart(repeat->time, time) <= slack;
}

static void stamp(struct repeat *repeat, u64 time)
{
	if (!is_at(repeat, time, SAME_TIME)) {
		repeat->at_time = 0;
		repeat->time = time;
	}
	repeat->at_time++;
}

bool repeats_has(struct repeats *r, const struct fingerprint *copy)
{
	u64 key = mix(copy->digest, copy->port->index);
	struct repeat *own = entry(r, mix(key, copy->file));
	struct repeat *all = entry(r, key);

	/* A file that comes in late has no claim on what went before. */
	if (!is_at(all, copy->time, copy->slack))
		own->count = all->count;
	else if (!is_at(own, copy->time, copy->slack))
		own->count = max(own->count, all->count - all->at_time);
	stamp(own, copy->time);
	if ((own->at_time - 1) % copy->captures || ++own->count <= all->count)
		return true;
	all->count++;
	stamp(all, copy->time);
	return false;
}

const struct port *repeats_port(struct repeats *r,
				const struct fingerprint *copy)
{
	struct port *const *ports = copy->port->registry->ports;
	struct repeat *any = entry(r, copy->digest);

	if (is_at(any, copy->time, SAME_TIME) &&
	    (copy->port->nameless || ports[any->count]->nameless))
		return ports[any->count];
	any->count = copy->port->index;
	stamp(any, copy->time);
	return copy->port;
}

u64 repeats_rise(struct repeats *r, const struct item *item, u32 file)
{
	u64 key = mix(digest_text(item->counter.name), item->port->index);
	struct repeat *own = entry(r, mix(key, file)), *told = entry(r, key);
	u64 value = item->counter.value, rise = item->counter.rise;

	/* Not so after a clear, which lets a counter reach one value again. */
	if (is_at(told, item->time, COUNTER_LAG) && told->time != own->time &&
	    value >= told->count)
		rise = min(rise, value - told->count);
	told->count = value;
	stamp(told, item->time);
	own->time = told->time;
	return rise;
}

void repeats_free(struct repeats *r)
{
	free(r->slots);
}
