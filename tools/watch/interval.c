// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "watch/interval.h"

static void add_port(struct overview *overview, const struct coverage *coverage)
{
	const struct port *port = coverage->port;
	size_t len = strlen(overview->adapter);

	if (!overview->nr_ports++)
		copy_text(overview->host, port->host);
	else if (strncmp(overview->host, port->host,
			 sizeof(overview->host) - 1))
		*overview->host = 0;
	snprintf(overview->adapter + len, sizeof(overview->adapter) - len,
		 "%s%s", len && *port->name ? "," : "", port->name);
	overview->speed += port->speed;
	overview->filtered |= coverage_is_filtered(coverage);
}

static void read_ports(struct overview *overview, const struct results *results)
{
	const struct coverages *all = &results->coverages;
	u64 lost = max(results_lost(results), overview->all_lost);

	overview->lost_before = overview->lost;
	overview->lost = lost - overview->all_lost;
	overview->all_lost = lost;
	overview->nr_ports = 0;
	overview->speed = 0;
	*overview->adapter = 0;
	for (unsigned int i = 0; i < all->count; i++)
		if (all->at[i]->announced)
			add_port(overview, all->at[i]);
}

/*
 * The counters are read a moment before the ring is, so the rows can be a few
 * packets ahead of them; the next interval makes up for that. They round each
 * packet up to a whole flit, so bytes are unseen only together with packets.
 */
static struct volume unaccounted(const struct interval *interval,
				 const struct crossed *crossed, int way)
{
	const struct volume *accounted = &interval->accounted[way];
	u64 packets = crossed->packets[way], bytes = crossed->bytes[way];

	return (struct volume){
		packets - min(packets, accounted->packets),
		bytes - min(bytes, accounted->bytes),
	};
}

/*
 * An inbound packet may still wait in a receive queue, so it is called unseen
 * only if the next interval does not bring it either. The counters do not tell it
 * from one that a filter left out or the capture lost, so those wait too.
 */
static struct volume find_unseen(struct interval *interval,
				 const struct crossed *crossed, int way)
{
	struct volume rest = unaccounted(interval, crossed, way);

	if (way && !crossed->final) {
		rest.packets = min(rest.packets, interval->awaited.packets);
		rest.bytes = min(rest.bytes, interval->awaited.bytes);
	}
	volume_add(&interval->accounted[way], rest);
	if (way)
		interval->awaited = unaccounted(interval, crossed, way);
	rest.bytes = min(rest.bytes, rest.packets * OPA_MAX_LEN);
	return rest;
}

void interval_read(struct interval *interval, const struct results *results,
		   struct period period, const struct crossed *crossed)
{
	struct overview *overview = &interval->overview;

	interval->results = results;
	overview->period = period;
	overview->has_unseen = crossed;
	read_ports(overview, results);
	for (int way = 0; way < 2; way++) {
		overview->seen[way] = results->traffic.total[way];
		volume_add(&interval->accounted[way], overview->seen[way]);
		overview->unseen[way] =
			crossed ? find_unseen(interval, crossed, way) :
				  (struct volume){};
	}
	rows_read(interval);
}

void interval_describe(struct interval *interval)
{
	const struct findings *findings = &interval->results->findings;
	u64 now = interval->overview.period.to;

	recent_read(&interval->overview, findings);
	troubles_read(&interval->troubles, findings, now);
	rows_describe(interval);
}

void interval_free(struct interval *interval)
{
	free(interval->rows.at);
	table_free(&interval->troubles);
}
