// SPDX-License-Identifier: GPL-2.0
#include "report/traffic.h"

#define MAX_CONVERSATIONS BIT(18)
#define FIRST_BIN_SHIFT 12 /* about a microsecond */

static const struct volume *larger_end(const struct conversation *c)
{
	return &c->ends[c->ends[1].bytes > c->ends[0].bytes];
}

/* No more than half of a full table can have twice their share. */
static bool is_small(void *owner, void *entry)
{
	struct traffic *traffic = owner;
	u64 all = traffic->total[0].bytes + traffic->total[1].bytes;

	traffic->approximate = true;
	return larger_end(entry)->bytes <= all / (MAX_CONVERSATIONS / 2);
}

void traffic_init(struct traffic *traffic)
{
	traffic->bin_shift = FIRST_BIN_SHIFT;
	traffic->conversations = (struct table){ sizeof(struct conversation),
						 MAX_CONVERSATIONS, is_small,
						 traffic };
}

void traffic_free(struct traffic *traffic)
{
	table_free(&traffic->conversations);
}

static void halve(u64 *bins)
{
	for (unsigned int i = 0; i < TRAFFIC_BINS; i++)
		bins[i] = i < TRAFFIC_BINS / 2 ? bins[2 * i] + bins[2 * i + 1] :
						 0;
}

unsigned int traffic_time(struct traffic *traffic, u64 time)
{
	u64 since;

	if (unlikely(!traffic->period.to))
		traffic->period.from = time;
	traffic->period.to = max(traffic->period.to, time);
	since = time_before(time, traffic->period.from);
	while (unlikely(since >> traffic->bin_shift >= TRAFFIC_BINS)) {
		halve(traffic->bins[0]);
		halve(traffic->bins[1]);
		traffic->bin_shift++;
	}
	return since >> traffic->bin_shift;
}

static void count(struct volume *volume, u32 len)
{
	volume->packets++;
	volume->bytes += len;
}

static void converse(struct traffic *traffic, struct packet_info *pi, u32 len)
{
	u32 qp = packet_has(&pi->packet, PART_KDETH) ? 0 : pi->qp;
	const struct table_key key = { pair(pi->lids.source, pi->lids.dest),
				       pair(pi->transport, qp) };
	struct conversation *c = table_get(&traffic->conversations, key);

	c->lids = pi->lids;
	c->qp = qp;
	c->transport = pi->transport;
	count(&c->ends[pi->inbound], len);
}

void traffic_packet(struct traffic *traffic, struct packet_info *pi)
{
	unsigned int bin = traffic_time(traffic, pi->time);
	u32 len = pi->packet.view.len;

	if (!pi->backlog)
		traffic->bins[pi->inbound][bin] += len;
	count(&traffic->total[pi->inbound], len);
	count(&traffic->protocols[pi->transport], len);
	count(&traffic->lanes[packet_field(pi, FIELD_SC) % TRAFFIC_LANES], len);
	if (!pi->damaged)
		converse(traffic, pi, len);
}

static void rank(struct traffic *traffic, const struct conversation *c)
{
	unsigned int at = traffic->nr_busiest;

	for (; at && traffic->busiest[at - 1]->ends->bytes < c->ends->bytes;
	     at--)
		if (at < TRAFFIC_BUSIEST)
			traffic->busiest[at] = traffic->busiest[at - 1];
	if (at < TRAFFIC_BUSIEST)
		traffic->busiest[at] = c;
	traffic->nr_busiest += traffic->nr_busiest < TRAFFIC_BUSIEST;
}

void traffic_finish(struct traffic *traffic)
{
	for (u32 i = 0; i < traffic->conversations.count; i++) {
		struct conversation *c = table_at(&traffic->conversations, i);

		c->ends[0] = *larger_end(c);
		rank(traffic, c);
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
