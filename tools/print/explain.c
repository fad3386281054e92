// SPDX-License-Identifier: GPL-2.0
/* --explain: a number from a log, in words. */
#include <strings.h>

#include "base/log.h"
#include "base/spelling.h"
#include "decode/query.h"
#include "decode/summary.h"
#include "print/detail.h"
#include "print/list.h"

#define MODULE_CM 8

/**
 * struct number_kind - a kind of number
 * @name: what it is called
 * @bits: how wide it is
 * @detail: a PBC's or RHF's part, or a status's management class
 * @explain: adds the lines that explain one
 * @names: its names; a PBC or an RHF has fields instead
 * @more: further names, or NULL
 */
struct number_kind {
	const char *name;
	u32 bits;
	u32 detail;
	void (*explain)(struct text *t, const struct number_kind *kind,
			u64 value);
	const struct value_names *names;
	const struct value_names *more;
};

/* clang-format off */
static const struct value_names generic_names = {
	NAME_LIST(
		{ 0, "FSUCCESS" }, { 1, "FERROR" }, { 2, "FINVALID_STATE" },
		{ 3, "FINVALID_OPERATION" }, { 4, "FINVALID_SETTING" },
		{ 5, "FINVALID_PARAMETER" }, { 6, "FINSUFFICIENT_RESOURCES" },
		{ 7, "FINSUFFICIENT_MEMORY" }, { 8, "FCOMPLETED" },
		{ 9, "FNOT_DONE" }, { 10, "FPENDING" }, { 11, "FTIMEOUT" },
		{ 12, "FCANCELED" }, { 13, "FREJECT" }, { 14, "FOVERRUN" },
		{ 15, "FPROTECTION" }, { 16, "FNOT_FOUND" },
		{ 17, "FUNAVAILABLE" }, { 18, "FBUSY" }, { 19, "FDISCONNECT" },
		{ 20, "FDUPLICATE" }, { 21, "FPOLL_NEEDED" })
};

static const struct value_names module_names = {
	NAME_LIST(
		{ 0, "none" }, { 1, "VPI (verbs provider)" },
		{ 2, "VCA (verbs consumer)" }, { 3, "VKA (kernel verbs)" },
		{ 4, "GSA (general services)" },
		{ 5, "SMA (subnet management)" },
		{ 6, "TSL (transport services)" }, { 7, "SM (subnet manager)" },
		{ 8, "CM (connection manager)" })
};

static const struct value_names completion_names = {
	NAME_LIST(
		{ 0, "SUCCESS" },
		{ 1, "LOC_LEN_ERR, a message did not fit its buffer" },
		{ 2, "LOC_QP_OP_ERR, the work request does not suit the QP" },
		{ 3, "LOC_EEC_OP_ERR" },
		{ 4, "LOC_PROT_ERR, a local buffer is not registered for this" },
		{ 5, "WR_FLUSH_ERR, the QP had already failed: find the first error" },
		{ 6, "MW_BIND_ERR, a memory window could not be bound" },
		{ 7, "BAD_RESP_ERR, the peer's response had the wrong opcode" },
		{ 8, "LOC_ACCESS_ERR, a write with immediate data was not allowed" },
		{ 9, "REM_INV_REQ_ERR, the peer's NAK: a bad request, or a packet over its MTU" },
		{ 10, "REM_ACCESS_ERR, the peer's NAK: a wrong R_Key, address or permission" },
		{ 11, "REM_OP_ERR, the peer's NAK: it could not complete the operation" },
		{ 12, "RETRY_EXC_ERR, no answer: the peer, its QP or the path is gone" },
		{ 13, "RNR_RETRY_EXC_ERR, the peer posted no receive buffer in time" },
		{ 14, "LOC_RDD_VIOL_ERR" }, { 15, "REM_INV_RD_REQ_ERR" },
		{ 16, "REM_ABORT_ERR, the peer aborted the operation" },
		{ 17, "INV_EECN_ERR" }, { 18, "INV_EEC_STATE_ERR" },
		{ 19, "FATAL_ERR" },
		{ 20, "RESP_TIMEOUT_ERR, a management request got no answer" },
		{ 21, "GENERAL_ERR" }, { 22, "TM_ERR" },
		{ 23, "TM_RNDV_INCOMPLETE" })
};

/* clang-format on */

static void explain_word(struct text *t, const struct number_kind *kind,
			 u64 value)
{
	bool inbound = kind->detail == PART_RHF;
	struct {
		struct record rec;
		struct snc_header snc;
	} empty = {
		.rec.erf.rlen = __cpu_to_be16(sizeof(empty)),
		.rec.erf.wlen = __cpu_to_be16(sizeof(empty.snc)),
		.snc = { .direction = inbound, .word = __cpu_to_le64(value) },
	};
	struct packet p;

	packet_init(&p, &empty.rec);
	text_printf(t, "%s packet of %u bytes",
		    snc_is_bypass(inbound, value) ? "bypass" : "9B",
		    inbound ? rhf_packet_len(value) : pbc_packet_len(value));
	summary_errors(t, &p);
	text_char(t, '\n');
	for (enum field_id id = FIRST_LONG_FIELD; id < NR_FIELDS; id++)
		if (fields[id].part == kind->detail)
			detail_line(t, &p, id);
}

static void explain_status(struct text *t, const struct number_kind *kind,
			   u64 value)
{
	const char *name = mad_status_name(kind->detail, value);

	if (name)
		text_printf(t, "%s\n", name);
	else if (value & 0x1c)
		text_printf(t, "reserved code %llu\n", value >> 2 & 7);
	else if (value >> 8 && (!kind->detail || value & 0xff))
		text_printf(t, "class-specific code %#llx\n", value >> 8);
	else
		text_str(t, "unknown\n");
}

static void put_name(struct text *t, const struct value_names *names, u64 value)
{
	const char *name = name_of(names, value);

	if (name)
		text_str(t, name);
	else
		text_printf(t, "%llu (unknown)", value);
}

static void explain_fstatus(struct text *t, const struct number_kind *kind,
			    u64 value)
{
	put_name(t, &generic_names, value & 0xff);
	text_str(t, ", module ");
	put_name(t, &module_names, value >> 8 & 0xff);
	clause_dec(t, ", module code ", value >> 16);
	text_str(t, value >> 8 == (1 << 8 | MODULE_CM) ?
			    " (not initialised)\n" :
			    "\n");
}

static void explain_name(struct text *t, const struct number_kind *kind,
			 u64 value)
{
	text_printf(t, "%s\n", name_of(kind->names, value) ?: "unknown");
}

static const struct number_kind kinds[] = {
	{ "rhf", 64, PART_RHF, explain_word },
	{ "pbc", 64, PART_PBC, explain_word },
	{ "mad-status", 16, 0, explain_status, &common_status_names },
	{ "sa-status", 16, CLASS_SA, explain_status, &common_status_names,
	  &sa_status_names },
	{ "fstatus", 32, 0, explain_fstatus, &generic_names, &module_names },
	{ "sa-input", 32, 0, explain_name, &query_input_names },
	{ "sa-result", 32, 0, explain_name, &query_result_names },
	{ "fabric-op", 32, 0, explain_name, &fabric_operation_names },
	{ "cm-reject", 16, 0, explain_name, &cm_reject_names },
	{ "wc-status", 32, 0, explain_name, &completion_names },
	{ "trap", 16, 0, explain_name, &trap_names },
};

static void list_names(struct text *t, const struct value_names *names)
{
	bool decimal = names != &common_status_names;

	for (u32 i = 0; names && i < names->count; i++) {
		const struct value_name *name = &names->list[i];

		text_str(t, names == &module_names ? "module " : "");
		text_printf(t,
			    decimal && name->value < 256 ? "%u %s\n" :
							   "%#x %s\n",
			    name->value, name->text);
	}
}

static void list_kind(struct text *t, const struct number_kind *kind)
{
	list_names(t, kind->names);
	list_names(t, kind->more);
	for (enum field_id id = FIRST_LONG_FIELD; id < NR_FIELDS; id++)
		if (!kind->names && fields[id].part == kind->detail)
			list_field(t, id);
}

static const struct number_kind *find_kind(const char *name)
{
	struct text t = {};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcasecmp(name, kinds[i].name))
			return &kinds[i];
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		text_printf(&t, "%s %s", i ? "," : "", kinds[i].name);
	log_msg("--explain: unknown kind \"%.64s\"; the kinds are%s", name,
		text_cstr(&t));
	text_free(&t);
	return NULL;
}

int decode_explain(const char *name, const char *value)
{
	const struct number_kind *kind = find_kind(name);
	struct text t = {};
	u64 number;

	if (!kind)
		return 2;
	if (!value) {
		list_kind(&t, kind);
		return list_print(&t);
	}
	if (!spelling_number(value, &number) ||
	    number >> 1 >> (kind->bits - 1)) {
		log_msg("--explain %s takes a decimal or 0x number of up to %u bits",
			kind->name, kind->bits);
		return 2;
	}
	text_printf(&t, "%s %#llx: ", kind->name, number);
	kind->explain(&t, kind, number);
	return list_print(&t);
}
