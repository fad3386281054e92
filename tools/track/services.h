/* SPDX-License-Identifier: GPL-2.0 */
/* What a connection is for, by its port or by the kernel module that made it. */
#ifndef TRACK_SERVICES_H
#define TRACK_SERVICES_H

#include "base/text.h"
#include "stream/owner.h"

/* From here on, Linux gives IP ports to clients. */
#define FIRST_EPHEMERAL_PORT 32768

enum service {
	SERVICE_UNKNOWN,
	SERVICE_LUSTRE,
	SERVICE_NFS,
	SERVICE_NVME,
	SERVICE_ISER,
	SERVICE_SRP,
	SERVICE_IPOIB,
	SERVICE_SMB,
	SERVICE_RDS,
	SERVICE_BEEGFS,
	SERVICE_GPFS,
	NR_SERVICES
};

/* What packets are for. @port is the server's, if @service is only a transport. */
struct purpose {
	const char *service;
	u32 job;
	u16 port;
};

enum service service_of_port(u16 port);
enum service service_of_id(u64 id); /* the service id in the CM's REQ */
enum service service_of_ownership(const struct ownership *is);

/* Did this end accept the connection? False if that cannot be told. */
bool ownership_serves(const struct ownership *is);

/* As in "Lustre"; NULL for SERVICE_UNKNOWN. */
const char *service_name(enum service service);

/* As in "port 987 (Lustre)". */
void text_ip_port(struct text *t, u16 port);

#endif /* TRACK_SERVICES_H */
