// SPDX-License-Identifier: GPL-2.0
#include "report/traffic.h"
#include "track/knowledge.h"
#include "track/purpose.h"

#define MAX_CONVERSATIONS BIT(18)
#define FEW_SHARES BIT(15)
#define TRANSPORT_SHIFT 24 /* above the QP, in a conversation's key */
#define FIRST_BIN_SHIFT 12 /* about a microsecond */

/* A part of a conversation whose purpose has since changed. */
struct earlier_part {
	struct table_entry entry;
	struct table_key conversation;
	bool inbound;
	struct purpose purpose;
	struct volume volume;
};

/* No more than half of a full table can have twice their share. */
static bool is_small(void *owner, void *entry)
{
	struct traffic *traffic = owner;
	u64 all = traffic->total[0].bytes + traffic->total[1].bytes;

	traffic->approximate = true;
	return conversation_volume(entry)->bytes <=
	       all / (traffic->conversations.limit / 2);
}

void traffic_init(struct traffic *traffic)
{
	traffic->bin_shift = FIRST_BIN_SHIFT;
	traffic->conversations = (struct table){ sizeof(struct conversation),
						 MAX_CONVERSATIONS, is_small,
						 traffic };
	traffic->shares = (struct table){ sizeof(struct earlier_part),
					  MAX_CONVERSATIONS };
	traffic->usages =
		(struct table){ sizeof(struct usage), 2 * MAX_CONVERSATIONS };
}

void traffic_keep_small(struct traffic *traffic)
{
	traffic->no_lanes = true;
	traffic->shares.limit = FEW_SHARES;
}

void traffic_free(struct traffic *traffic)
{
	table_free(&traffic->conversations);
	table_free(&traffic->shares);
	table_free(&traffic->usages);
}

void traffic_forget(struct traffic *traffic)
{
	table_clear(&traffic->conversations);
	table_clear(&traffic->shares);
	memset(traffic->total, 0, sizeof(traffic->total));
}

static void halve(u64 *bins)
{
	for (unsigned int i = 0; i < TRAFFIC_BINS; i++)
		bins[i] = i < TRAFFIC_BINS / 2 ? bins[2 * i] + bins[2 * i + 1] :
						 0;
}

static noinline void widen_bins(struct traffic *traffic, u64 since)
{
	for (; since >> traffic->bin_shift >= TRAFFIC_BINS;
	     traffic->bin_shift++) {
		halve(traffic->bins[0]);
		halve(traffic->bins[1]);
	}
}

static inline unsigned int bin_of(struct traffic *traffic, u64 time)
{
	u64 since;

	if (unlikely(!traffic->period.to))
		traffic->period.from = time;
	traffic->period.to = max(traffic->period.to, time);
	since = time_before(time, traffic->period.from);
	if (unlikely(since >> traffic->bin_shift >= TRAFFIC_BINS))
		widen_bins(traffic, since);
	return since >> traffic->bin_shift;
}

void traffic_time(struct traffic *traffic, u64 time)
{
	bin_of(traffic, time);
}

static u64 purpose_hash(const struct purpose *purpose)
{
	return stir2((uintptr_t)purpose->service,
		     pair(purpose->job, purpose->port));
}

static struct volume latest_volume(const struct view *view)
{
	return (struct volume){ view->volume.packets - view->before.packets,
				view->volume.bytes - view->before.bytes };
}

static void end_purpose(struct traffic *traffic, struct conversation *c,
			bool inbound)
{
	struct view *view = &c->ends[inbound];
	const struct table_key key = {
		stir2(c->entry.key.a, c->entry.key.b),
		purpose_hash(&view->purpose) + inbound,
	};
	struct earlier_part *share = table_get(&traffic->shares, key);

	if (share) {
		share->conversation = c->entry.key;
		share->inbound = inbound;
		share->purpose = view->purpose;
		volume_add(&share->volume, latest_volume(view));
	}
	traffic->approximate |= !share;
	view->before = view->volume;
}

static noinline void begin_purpose(struct traffic *traffic,
				   struct conversation *c,
				   const struct waiting_packet *a)
{
	struct view *view = &c->ends[a->inbound];

	if (view->volume.packets)
		end_purpose(traffic, c, a->inbound);
	view->purpose = a->purpose;
	memcpy(view->command, a->command, sizeof(view->command));
	c->lids = (struct lids){ a->key.a >> 32, a->key.a };
	c->qp = a->key.b % BIT(TRANSPORT_SHIFT);
	c->transport = (u8)(a->key.b >> TRANSPORT_SHIFT);
}

static void converse(struct traffic *traffic, const struct waiting_packet *a)
{
	struct conversation *c = table_get(&traffic->conversations, a->key);
	struct view *view = &c->ends[a->inbound];

	if (unlikely(a->purpose.service != view->purpose.service ||
		     a->purpose.job != view->purpose.job ||
		     a->purpose.port != view->purpose.port))
		begin_purpose(traffic, c, a);
	c->last = a->time;
	view->job_bytes += a->purpose.job ? a->volume.bytes : 0;
	volume_add(&view->volume, a->volume);
}

/* The loads for many packets overlap, where each alone would wait for memory. */
noinline void traffic_catch_up(struct traffic *traffic)
{
	const struct table *table = &traffic->conversations;
	u32 count = traffic->nr_waiting;

	for (u32 step = 0; table->count >= TABLE_LARGE && step < PREFETCH_STEPS;
	     step++)
		for (u32 i = 0; i < count; i++)
			table_prefetch(table, traffic->waiting[i].key, step);
	for (u32 i = 0; i < count; i++)
		converse(traffic, &traffic->waiting[i]);
	traffic->nr_waiting = 0;
}

static void enqueue(struct traffic *traffic, struct packet_info *pi,
		    struct volume volume)
{
	static const struct owner nobody;
	struct waiting_packet *a = &traffic->waiting[traffic->nr_waiting];
	bool many_qps = pi->packet.layers.present & LAYER(KDETH);

	a->volume = volume;
	a->time = pi->time;
	a->inbound = pi->inbound;
	memcpy(a->command, (pi->owner ?: &nobody)->command, sizeof(a->command));
	a->key.a = pair(pi->lids.source, pi->lids.dest);
	a->key.b = pair(hosts_turn(&pi->knowledge->names, pi->lids, pi->time),
			pi->transport << TRANSPORT_SHIFT |
				(many_qps ? 0 : pi->qp));
	a->purpose = purpose_of(pi);
	if (++traffic->nr_waiting == ARRAY_SIZE(traffic->waiting))
		traffic_catch_up(traffic);
}

inline void traffic_bin(struct traffic *traffic, const struct packet_info *pi,
			u64 time)
{
	unsigned int bin = bin_of(traffic, time);

	if (!pi->backlog)
		traffic->bins[pi->inbound][bin] += pi->packet.view.len;
}

void traffic_packets(struct traffic *traffic, struct packet_info *pi, u64 count)
{
	const struct volume volume = { count, count * pi->packet.view.len };

	traffic_bin(traffic, pi, pi->time);
	volume_add(&traffic->total[pi->inbound], volume);
	volume_add(&traffic->protocols[pi->transport], volume);
	if (!traffic->no_lanes)
		volume_add(&traffic->lanes[packet_field(pi, FIELD_SC) %
					   TRAFFIC_LANES],
			   volume);
	if (!pi->damaged)
		enqueue(traffic, pi, volume);
}

static void yield_conversation(const struct conversation *c, bool inbound,
			       traffic_part_fn *fn, void *arg)
{
	const struct view *view = &c->ends[inbound];

	if (view->volume.packets)
		fn(arg, &(struct traffic_part){ c, inbound, view->purpose,
						view->command,
						latest_volume(view) });
}

void traffic_parts(const struct traffic *traffic, traffic_part_fn *fn,
		   void *arg)
{
	for (u32 i = 0; i < 2 * traffic->conversations.count; i++)
		yield_conversation(table_at(&traffic->conversations, i / 2),
				   i % 2, fn, arg);
	for (u32 i = 0; i < traffic->shares.count; i++) {
		const struct earlier_part *share =
			table_at(&traffic->shares, i);
		const struct conversation *c = table_find(
			&traffic->conversations, share->conversation);

		if (c)
			fn(arg, &(struct traffic_part){ c, share->inbound,
							share->purpose, "",
							share->volume });
	}
}

static void rank(struct ranking *ranking, const void *entry, u64 bytes)
{
	unsigned int at = ranking->count;

	for (; at && ranking->bytes[at - 1] < bytes; at--) {
		if (at == TRAFFIC_BUSIEST)
			continue;
		ranking->at[at] = ranking->at[at - 1];
		ranking->bytes[at] = ranking->bytes[at - 1];
	}
	if (at < TRAFFIC_BUSIEST) {
		ranking->at[at] = entry;
		ranking->bytes[at] = bytes;
	}
	ranking->count += ranking->count < TRAFFIC_BUSIEST;
}

/* Of two ends that saw about as much, the one that knew the jobs. */
static bool inbound_speaks(const struct conversation *c)
{
	return c->ends[1].volume.bytes + c->ends[1].job_bytes / 8 >
	       c->ends[0].volume.bytes + c->ends[0].job_bytes / 8;
}

static void add_usage(void *arg, const struct traffic_part *part)
{
	const struct conversation *c = part->conversation;
	const struct table_key key = {
		c->entry.key.a,
		stir(purpose_hash(&part->purpose), c->entry.key.b >> 32),
	};
	struct traffic *traffic = arg;
	struct usage *usage;

	if (part->inbound != inbound_speaks(c))
		return;
	usage = table_get(&traffic->usages, key);
	usage->lids = c->lids;
	usage->purpose = part->purpose;
	usage->last = max(usage->last, c->last);
	volume_add(&usage->volume, part->volume);
}

void traffic_finish(struct traffic *traffic)
{
	traffic_catch_up(traffic);
	traffic_parts(traffic, add_usage, traffic);
	for (u32 i = 0; i < traffic->conversations.count; i++) {
		const struct conversation *c =
			table_at(&traffic->conversations, i);

		rank(&traffic->busiest, c, conversation_volume(c)->bytes);
	}
	for (u32 i = 0; i < traffic->usages.count; i++) {
		const struct usage *usage = table_at(&traffic->usages, i);

		rank(&traffic->greatest, usage, usage->volume.bytes);
	}
}

static u64 span_of(const struct traffic *traffic)
{
	return traffic->period.to - traffic->period.from;
}

unsigned int traffic_nr_bins(const struct traffic *traffic)
{
	return (span_of(traffic) >> traffic->bin_shift) + 1;
}

double traffic_rate(const struct traffic *traffic, bool inbound)
{
	u64 live = time_before(span_of(traffic), traffic->paused);
	double bytes = 0;

	for (unsigned int i = 0; i < TRAFFIC_BINS; i++)
		bytes += traffic->bins[inbound][i];
	return live ? 8 * bytes * ERF_SECOND / live : 0;
}

double traffic_peak(const struct traffic *traffic, bool inbound)
{
	double peak;
	u64 bytes = 0;

	for (unsigned int i = 0; i < TRAFFIC_BINS; i++)
		bytes = max(bytes, traffic->bins[inbound][i]);
	peak = 8.0 * bytes / time_seconds(BIT_ULL(traffic->bin_shift));
	return span_of(traffic) ? max(peak, traffic_rate(traffic, inbound)) : 0;
}
