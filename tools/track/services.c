// SPDX-License-Identifier: GPL-2.0
#include "track/services.h"

/* rdma_cm's ids are this, then a port space and a port. */
#define ID_RDMA_CM 1ULL
/* Connected IPoIB's are this, then a QP. */
#define ID_IPOIB (0x1000000000000000ULL >> 24)
#define ID_IPOIB_RFC (0x0100000000000000ULL >> 24)

static const struct {
	const char *name;
	u16 ports[2];
	const char *modules[2];
} services[NR_SERVICES] = {
	[SERVICE_LUSTRE] = { "Lustre", { 987 }, { "ko2iblnd" } },
	[SERVICE_NFS] = { "NFS", { 20049 }, { "rpcrdma" } },
	[SERVICE_NVME] = { "NVMe", { 4420 }, { "nvme_rdma", "nvmet_rdma" } },
	[SERVICE_ISER] = { "iSER", { 3260 }, { "ib_iser", "ib_isert" } },
	[SERVICE_SRP] = { "SRP", {}, { "ib_srp", "ib_srpt" } },
	[SERVICE_IPOIB] = { "IPoIB", {}, { "ib_ipoib" } },
	[SERVICE_SMB] = { "SMB", { 445, 5445 }, { "cifs", "ksmbd" } },
	[SERVICE_RDS] = { "RDS", { 18634, 16385 }, { "rds_rdma" } },
	[SERVICE_BEEGFS] = { "BeeGFS", { 8003, 8005 }, { "beegfs" } },
	[SERVICE_GPFS] = { "GPFS", { 1191 } },
};

enum service service_of_port(u16 port)
{
	for (enum service s = 0; port && s < NR_SERVICES; s++)
		if (services[s].ports[0] == port ||
		    services[s].ports[1] == port)
			return s;
	return SERVICE_UNKNOWN;
}

enum service service_of_id(u64 id)
{
	if (id >> 24 == ID_IPOIB || id >> 24 == ID_IPOIB_RFC)
		return SERVICE_IPOIB;
	return id >> 24 == ID_RDMA_CM ? service_of_port(id) : SERVICE_UNKNOWN;
}

static enum service service_of_module(const char *module)
{
	for (enum service s = 0; *module && s < NR_SERVICES; s++)
		for (int i = 0; i < 2 && services[s].modules[i]; i++)
			if (!strcmp(services[s].modules[i], module))
				return s;
	return SERVICE_UNKNOWN;
}

bool ownership_serves(const struct ownership *is)
{
	return is->accepted || (service_of_port(is->local.port) &&
				!service_of_port(is->peer.port));
}

enum service service_of_ownership(const struct ownership *is)
{
	return service_of_module(is->owner.module) ?:
		       service_of_port(ownership_serves(is) ? is->local.port :
							      is->peer.port);
}

const char *service_name(enum service service)
{
	return services[service].name;
}

void text_ip_port(struct text *t, u16 port)
{
	const char *service = service_name(service_of_port(port));

	text_printf(t, "port %u", port);
	if (service)
		text_printf(t, " (%s)", service);
}
