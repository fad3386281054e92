// SPDX-License-Identifier: GPL-2.0
/* The latest findings, and which rows they are about. */
#include "watch/interval.h"

#define TROUBLE_TIME (30 * ERF_SECOND) /* for which a row is marked */

/* A word in the name of the service that carries @protocol. */
static const char *carrier_of(const char *protocol)
{
	static const char *const carriers[][2] = {
		{ "ARP", "IPoIB" }, { "ICMP", "IPoIB" }, { "ICMPv6", "IPoIB" },
		{ "TCP", "IPoIB" }, { "UDP", "IPoIB" },	 { "MPI", "PSM2" },
		{ "PSM2", "PSM2" }, { "OPX", "OPX" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(carriers); i++)
		if (!strcmp(protocol, carriers[i][0]))
			return carriers[i][1];
	for (enum service s = SERVICE_UNKNOWN + 1; s < NR_SERVICES; s++)
		if (!strcmp(protocol, service_name(s)))
			return service_name(s);
	return transport_name(TRANSPORT_MAD);
}

/* The first place, made free by moving its earlier self or the oldest out. */
static struct recent *make_first(struct overview *overview,
				 struct table_key key)
{
	struct recent *all = overview->recent;
	unsigned int at = 0;

	while (at < overview->nr_recent &&
	       memcmp(&all[at].key, &key, sizeof(key)))
		at++;
	at = min(at, NR_RECENT - 1);
	overview->nr_recent = max(overview->nr_recent, at + 1);
	memmove(all + 1, all, at * sizeof(*all));
	return all;
}

/* Of those that come together, the worst ends up first. */
void recent_read(struct overview *overview, const struct findings *findings)
{
	for (u32 i = min(findings->nr_certain, NR_RECENT); i--;) {
		const struct finding *finding = findings->sorted[i];
		const struct evidence *evidence = finding->by_end;
		struct recent *recent =
			make_first(overview, finding->entry.key);

		*recent = (struct recent){
			.key = finding->entry.key,
			.kind = finding->kind,
			.lids = finding->lids,
			.qp = finding->qp,
			.job = evidence->whose.job,
			.time = evidence->when.to,
			.noticed = overview->period.to,
			.count = evidence->count,
		};
		if (evidence->protocol)
			recent->service = carrier_of(evidence->protocol);
		copy_text(recent->text, evidence->text);
	}
}

static bool is_about(const struct recent *recent, const struct row *row)
{
	if (row->lid != recent->lids.source && row->lid != recent->lids.dest)
		return false;
	if (recent->job && recent->job != row->job)
		return false;
	if (recent->qp)
		return recent->qp == row->qp;
	return !recent->service || strstr(row->service, recent->service);
}

enum finding_kind recent_trouble(const struct overview *overview,
				 const struct row *row)
{
	enum finding_kind worst = NO_TROUBLE;

	for (unsigned int i = 0; row->lid && i < overview->nr_recent; i++) {
		const struct recent *recent = &overview->recent[i];

		if (overview->period.to - recent->noticed >= TROUBLE_TIME)
			break;
		if (recent->kind < worst && is_about(recent, row))
			worst = recent->kind;
	}
	return worst;
}
