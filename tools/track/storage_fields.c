// SPDX-License-Identifier: GPL-2.0
/* Storage's words and fields for filters. */
#include "track/knowledge.h"

/* RC, TID RDMA and the handshake: all that storage is, or is learnt from. */
#define CARRIERS "opcode < 0x20 or opcode in {0xe0..0xe7} or cm"

static enum service service_of(const struct packet_info *pi,
			       struct learnt_value *value)
{
	value->number = 1;
	return packet_service(pi);
}

static bool get_storage(struct packet_info *pi, struct learnt_value *value)
{
	return service_is_storage(service_of(pi, value));
}

static bool get_lustre(struct packet_info *pi, struct learnt_value *value)
{
	return service_of(pi, value) == SERVICE_LUSTRE;
}

static bool get_nfs(struct packet_info *pi, struct learnt_value *value)
{
	return service_of(pi, value) == SERVICE_NFS;
}

static bool get_nvme(struct packet_info *pi, struct learnt_value *value)
{
	return service_of(pi, value) == SERVICE_NVME;
}

static bool get_value(const struct packet_info *pi, enum storage_field id,
		      struct learnt_value *value)
{
	if (!pi->service || !header_has(&pi->storage->header, id))
		return false;
	value->number = pi->storage->header.values[id];
	return true;
}

#define STORAGE_FIELD(id, ...)                           \
	static bool get_##id(struct packet_info *pi,     \
			     struct learnt_value *value) \
	{                                                \
		return get_value(pi, id, value);         \
	}
#include "decode/storage.def"

static bool get_job_id(struct packet_info *pi, struct learnt_value *value)
{
	if (!pi->service)
		return false;
	value->text = pi->storage->header.job;
	return *value->text;
}

#define IN_STORAGE(function) \
	.only_in = CARRIERS, .taught_by = CARRIERS, .get = (function)

const struct learnt_field storage_fields[] = {
	{ LEARNT("storage", DEC, 1), IN_STORAGE(get_storage), .heads = true,
	  .unprinted = true },
	{ LEARNT("lustre", DEC, 1), IN_STORAGE(get_lustre), .unprinted = true },
	{ LEARNT("nfs", DEC, 1), IN_STORAGE(get_nfs), .unprinted = true },
	{ LEARNT("nvme", DEC, 1), IN_STORAGE(get_nvme), .unprinted = true },
#define STORAGE_FIELD(id, name, format, bits, value_names)    \
	{ LEARNT(name, format, bits, .names = (value_names)), \
	  IN_STORAGE(get_##id) },
#include "decode/storage.def"
	{ LEARNT("lustre.ptlrpc_body.pb_jobid", TEXT, 32),
	  IN_STORAGE(get_job_id) },
	{}
};
