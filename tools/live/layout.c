// SPDX-License-Identifier: GPL-2.0
/* The offsets of members of hfi1's structures, from its BTF. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "live/layout.h"

#define MODULE_BTF "/sys/kernel/btf/hfi1"
#define NOT_BTF \
	"not BTF that this libbpf can read; make it with pahole --skip_encoding_btf_enum64 --btf_encode_detached"

/* @size is how much of the member the module reads. */
static const struct member {
	const char *type;
	const char *path;
	u32 size;
} members[OPASNC_NR_OFFSETS] = {
	[OPASNC_OFF_PACKET_EBUF] = { "hfi1_packet", "ebuf", 8 },
	[OPASNC_OFF_PACKET_RCD] = { "hfi1_packet", "rcd", 8 },
	[OPASNC_OFF_PACKET_RHF_ADDR] = { "hfi1_packet", "rhf_addr", 8 },
	[OPASNC_OFF_PACKET_RSIZE] = { "hfi1_packet", "rsize", 1 },
	[OPASNC_OFF_RCD_DD] = { "hfi1_ctxtdata", "dd", 8 },
	[OPASNC_OFF_SDE_DD] = { "sdma_engine", "dd", 8 },
	[OPASNC_OFF_PBUF_SC] = { "pio_buf", "sc", 8 },
	[OPASNC_OFF_SC_DD] = { "send_context", "dd", 8 },
	[OPASNC_OFF_RCD_HDRQ] = { "hfi1_ctxtdata", "rcvhdrq", 8 },
	[OPASNC_OFF_RCD_EGR_TIDS] = { "hfi1_ctxtdata", "egrbufs.rcvtids", 8 },
	[OPASNC_OFF_RCD_EGR_ALLOCED] = { "hfi1_ctxtdata", "egrbufs.alloced",
					 2 },
	[OPASNC_OFF_RCD_EGR_TID_SIZE] = { "hfi1_ctxtdata",
					  "egrbufs.rcvtid_size", 4 },
	[OPASNC_OFF_DD_RCD] = { "hfi1_devdata", "rcd", 8 },
};

/* Step from the structure *@id into its member, and add that to *@offset. */
static bool enter_member(const struct btf *btf, const char *name, size_t len,
			 int *id, u32 *offset)
{
	const struct btf_type *type = btf__type_by_id(btf, *id);

	if (!type || !btf_is_composite(type))
		return false;
	for (u32 i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *found = btf__name_by_offset(btf, member->name_off);

		if (!found || strncmp(found, name, len) != 0 || found[len])
			continue;
		*id = btf__resolve_type(btf, member->type);
		*offset += btf_member_bit_offset(type, i) / 8;
		return !btf_member_bitfield_size(type, i);
	}
	return false;
}

static u32 member_offset(const struct btf *btf, const struct member *member)
{
	int id = btf__find_by_name_kind(btf, member->type, BTF_KIND_STRUCT);
	const char *name = member->path;
	u32 offset = 0;

	while (*name) {
		size_t len = strcspn(name, ".");

		if (id < 0 || !enter_member(btf, name, len, &id, &offset))
			return OPASNC_OFF_UNKNOWN;
		name += len + !!name[len];
	}
	return btf__resolve_size(btf, id) < member->size ? OPASNC_OFF_UNKNOWN :
							   offset;
}

/* Returns a member that no capture can do without and @btf lacks, or NULL. */
static const struct member *describe(const struct btf *btf, u32 *offsets)
{
	for (int i = 0; i < OPASNC_NR_OFFSETS; i++) {
		offsets[i] = members[i].type ? member_offset(btf, &members[i]) :
					       OPASNC_OFF_UNKNOWN;
		if (i < OPASNC_OFF_USER && offsets[i] == OPASNC_OFF_UNKNOWN)
			return &members[i];
	}
	return NULL;
}

/* Returns 1 if the kernel has no BTF for hfi1 that this libbpf can read. */
static int layout_read(const char *file, u32 *offsets)
{
	const char *path = file ?: MODULE_BTF;
	const struct member *missing;
	struct btf *base, *btf;
	int ret = 0;

	libbpf_set_print(NULL);
	/* Before 1.0, a failure otherwise gives an error pointer, not NULL. */
	libbpf_set_strict_mode(LIBBPF_STRICT_CLEAN_PTRS);
	base = file ? NULL : btf__load_vmlinux_btf();
	btf = file || base ? btf__parse_split(path, base) : NULL;
	missing = btf ? describe(btf, offsets) : NULL;
	if (missing) {
		log_msg("%s: it describes no %s.%s", path, missing->type,
			missing->path);
		ret = -1;
	} else if (!btf && file) {
		log_msg("%s: %s", file,
			access(file, R_OK) ? strerror(errno) : NOT_BTF);
		ret = -1;
	} else if (!btf) {
		ret = 1;
	}
	btf__free(btf);
	btf__free(base);
	return ret;
}

static bool has_user(const u32 *offsets)
{
	for (int i = OPASNC_OFF_USER; i < OPASNC_NR_OFFSETS; i++)
		if (members[i].type && offsets[i] == OPASNC_OFF_UNKNOWN)
			return false;
	return true;
}

struct driver {
	u32 offsets[OPASNC_NR_OFFSETS];
	bool unusable;
};

static void got_driver(struct nlattr *const *attrs, void *data)
{
	struct driver *driver = data;

	nla_memcpy(driver->offsets, attrs[OPASNC_A_LAYOUT],
		   sizeof(driver->offsets));
	driver->unusable = attrs[OPASNC_A_PROBLEM];
}

int layout_supply(struct module *module, const char *file)
{
	u32 offsets[OPASNC_NR_OFFSETS];
	struct driver now = {};
	int ret;

	if (module_get(module, OPASNC_CMD_GET_DRIVER, got_driver, &now))
		return -1;
	/* The module keeps a supplied layout unless it is disproved. */
	if (now.unusable ||
	    (!file && (has_user(now.offsets) || access(MODULE_BTF, F_OK))))
		return 0;
	ret = layout_read(file, offsets);
	if (ret)
		return ret < 0 ? -1 : 0;
	if (!module_set_layout(module, offsets))
		return 0;

	if (memcmp(offsets, now.offsets, OPASNC_OFF_USER * sizeof(*offsets)) !=
	    0) {
		log_msg("this hfi1's structures have moved, and the module cannot be told: %s",
			module->refusal);
		return -1;
	}
	if (file)
		log_msg("%s is not used: %s", file, module->refusal);
	return 0;
}
