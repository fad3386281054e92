// SPDX-License-Identifier: GPL-2.0
/* Which rows the latest findings are about. */
#include "watch/interval.h"

#define TROUBLE_TIME (30 * ERF_SECOND) /* for which a row is marked */
#define MAX_TROUBLES BIT(13)

/* A LID and a job, with a QP or else a service. All but the LID may be 0. */
struct trouble {
	struct table_entry entry;
	u64 until[NR_FINDING_KINDS];
};

/* The service that carries @protocol, as rows name it. */
static const char *carrier_of(const char *protocol)
{
	static const struct {
		const char *protocol;
		enum transport transport;
	} carriers[] = {
		{ "ARP", TRANSPORT_IPOIB },    { "ICMP", TRANSPORT_IPOIB },
		{ "ICMPv6", TRANSPORT_IPOIB }, { "TCP", TRANSPORT_IPOIB },
		{ "UDP", TRANSPORT_IPOIB },    { "MPI", TRANSPORT_USER },
		{ "PSM2", TRANSPORT_USER },    { "OPX", TRANSPORT_USER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(carriers); i++)
		if (!strcmp(protocol, carriers[i].protocol))
			return transport_name(carriers[i].transport);
	for (enum service s = SERVICE_UNKNOWN + 1; s < NR_SERVICES; s++)
		if (!strcmp(protocol, service_name(s)))
			return service_name(s);
	return transport_name(TRANSPORT_MAD);
}

/* "IPoIB tcp" is IPoIB too. */
static u32 service_hash(const char *service)
{
	return stir_bytes(0, service, strcspn(service, " ")) | 1;
}

static struct table_key key_of(u32 lid, u32 job, u32 qp, u32 service)
{
	return (struct table_key){ pair(job, lid), pair(qp, service) };
}

static void mark(struct table *troubles, const struct finding *finding, u32 lid,
		 u64 now)
{
	const struct evidence *evidence = finding->by_end;
	u32 service = evidence->protocol && !finding->qp ?
			      service_hash(carrier_of(evidence->protocol)) :
			      0;
	struct trouble *trouble =
		table_get(troubles, key_of(lid, evidence->whose.job,
					   finding->qp, service));

	trouble->until[finding->kind] = time_after(now, TROUBLE_TIME);
}

/* The worst come last, and so are the last to make room. */
void troubles_read(struct table *troubles, const struct findings *findings,
		   u64 now)
{
	if (!troubles->size)
		*troubles = (struct table){ sizeof(struct trouble),
					    MAX_TROUBLES, table_evict_any };
	for (u32 i = findings->nr_certain; i--;) {
		const struct finding *finding = findings->sorted[i];

		mark(troubles, finding, finding->lids.source, now);
		mark(troubles, finding, finding->lids.dest, now);
	}
}

static enum finding_kind worst_of(const struct table *troubles,
				  struct table_key key, u64 now,
				  enum finding_kind worst)
{
	const struct trouble *trouble = table_find(troubles, key);

	for (enum finding_kind kind = 0; trouble && kind < worst; kind++)
		if (now < trouble->until[kind])
			return kind;
	return worst;
}

enum finding_kind trouble_of_row(const struct table *troubles,
				 const struct row *row, u64 now)
{
	const u32 jobs[] = { 0, row->job };
	enum finding_kind worst = NO_TROUBLE;

	if (!row->lid || !troubles->count)
		return worst;
	for (int i = 0; i <= !!row->job; i++) {
		const struct table_key keys[] = {
			key_of(row->lid, jobs[i], 0, 0),
			key_of(row->lid, jobs[i], row->qp, 0),
			key_of(row->lid, jobs[i], 0,
			       service_hash(row->service)),
		};

		for (size_t n = 0; n < ARRAY_SIZE(keys); n++)
			worst = worst_of(troubles, keys[n], now, worst);
	}
	return worst;
}
