// SPDX-License-Identifier: GPL-2.0
/* The offsets of members of hfi1's structures, from its BTF. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "layout.h"

#define MODULE_BTF "/sys/kernel/btf/hfi1"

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
	[OPASNC_OFF_RCD_HDRQ_CNT] = { "hfi1_ctxtdata", "rcvhdrq_cnt", 2 },
	[OPASNC_OFF_RCD_HDRQ_ENTSIZE] = { "hfi1_ctxtdata", "rcvhdrqentsize",
					  1 },
	[OPASNC_OFF_RCD_EGR_TIDS] = { "hfi1_ctxtdata", "egrbufs.rcvtids", 8 },
	[OPASNC_OFF_RCD_EGR_ALLOCED] = { "hfi1_ctxtdata", "egrbufs.alloced",
					 2 },
	[OPASNC_OFF_RCD_EGR_TID_SIZE] = { "hfi1_ctxtdata",
					  "egrbufs.rcvtid_size", 4 },
	[OPASNC_OFF_RCD_CTXT] = { "hfi1_ctxtdata", "ctxt", 1 },
	[OPASNC_OFF_RCD_IN_USE] = { "hfi1_ctxtdata", "in_use_ctxts", 1 },
	[OPASNC_OFF_RCD_TIMEOUT] = { "hfi1_ctxtdata", "rcvavail_timeout", 1 },
	[OPASNC_OFF_DD_RCD] = { "hfi1_devdata", "rcd", 8 },
	[OPASNC_OFF_DD_NUM_RCD] = { "hfi1_devdata", "num_rcv_contexts", 4 },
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

static int layout_read(const char *file, u32 *offsets)
{
	struct btf *base = NULL, *btf;
	int ret = 0;

	libbpf_set_print(NULL);
	if (!file) {
		file = MODULE_BTF;
		base = btf__load_vmlinux_btf();
	}
	btf = btf__parse_split(file, base);
	if (!btf) {
		warnx("%s: %s", file,
		      access(file, R_OK) ?
			      strerror(errno) :
			      "not BTF; make it with pahole --btf_encode_detached");
		ret = -1;
	}
	for (int i = 0; i < OPASNC_NR_OFFSETS && !ret; i++) {
		offsets[i] = member_offset(btf, &members[i]);
		if (i < OPASNC_OFF_USER && offsets[i] == OPASNC_OFF_UNKNOWN) {
			warnx("%s: it describes no %s.%s", file,
			      members[i].type, members[i].path);
			ret = -1;
		}
	}
	btf__free(btf);
	btf__free(base);
	return ret;
}

static bool has_user(const u32 *offsets)
{
	for (int i = OPASNC_OFF_USER; i < OPASNC_NR_OFFSETS; i++)
		if (offsets[i] == OPASNC_OFF_UNKNOWN)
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

int layout_supply(struct module *module, const char *file, const char **no_user)
{
	u32 offsets[OPASNC_NR_OFFSETS];
	struct driver now = {};

	*no_user = NULL;
	if (module_get(module, OPASNC_CMD_GET_DRIVER, got_driver, &now))
		return -1;
	/* The module keeps a supplied layout unless a packet disproves it. */
	if (now.unusable || (!file && has_user(now.offsets)))
		return 0;
	if (!file && access(MODULE_BTF, F_OK)) {
		*no_user = "hfi1 has no BTF; give --layout";
		return 0;
	}
	if (layout_read(file, offsets))
		return -1;

	if (!module_set_layout(module, offsets)) {
		if (!has_user(offsets))
			*no_user =
				"this hfi1 keeps its queues in an unknown way";
		return 0;
	}
	*no_user = module->refusal;
	if (!memcmp(offsets, now.offsets, OPASNC_OFF_USER * sizeof(*offsets)))
		return 0;
	warnx("this hfi1's structures have moved, and the module cannot be told: %s",
	      module->refusal);
	return -1;
}
