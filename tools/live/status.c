// SPDX-License-Identifier: GPL-2.0
/* The adapters, and the module's state, in words. */
#include "base/address.h"
#include "base/text.h"
#include "decode/lid.h"
#include "decode/value_names.h"
#include "live/census.h"
#include "stream/counts.h"
#include "track/services.h"

static const char *const path_names[OPASNC_NR_PATHS] = {
	[OPASNC_PATH_RX_VERBS] = "rx-verbs",
	[OPASNC_PATH_RX_BYPASS] = "rx-bypass",
	[OPASNC_PATH_RX_ERROR] = "rx-error",
	[OPASNC_PATH_RX_INVALID] = "rx-invalid",
	[OPASNC_PATH_RX_EAGER] = "rx-eager",
	[OPASNC_PATH_RX_EXPECTED] = "rx-expected",
	[OPASNC_PATH_RX_IPOIB] = "rx-ipoib",
	[OPASNC_PATH_RX_VNIC] = "rx-vnic",
	[OPASNC_PATH_RX_USER] = "rx-user",
	[OPASNC_PATH_PIO] = "pio",
	[OPASNC_PATH_PIO_SEGMENTED] = "pio-segmented",
	[OPASNC_PATH_PIO_NESTED] = "pio-nested",
	[OPASNC_PATH_SDMA] = "sdma",
	[OPASNC_PATH_SDMA_AHG_STORE] = "sdma-ahg-store",
	[OPASNC_PATH_SDMA_AHG_UPDATE] = "sdma-ahg-update",
};

struct status {
	FILE *out;
	struct adapters adapters;
	bool has_told_owners;
};

static char *describe(const struct adapter *adapter, char *text, size_t size)
{
	bool renamed = *adapter->alias &&
		       strcmp(adapter->alias, adapter->name) != 0;
	struct port_state state;

	adapter_state(adapter, &state);
	snprintf(text, size, "%s%s%s, LID 0x%x, GUID 0x%016llx, PCI %s",
		 renamed ? adapter->alias : "", renamed ? ", " : "",
		 name_of(&port_state_names, state.logical) ?: "unknown",
		 state.lid, adapter->guid, adapter->bus);
	return text;
}

int live_list(void (*fn)(const char *name, const char *description))
{
	struct adapters all;
	char text[160];

	if (adapters_list(&all))
		return -1;
	for (unsigned int i = 0; i < all.count; i++)
		fn(all.at[i].name, describe(&all.at[i], text, sizeof(text)));
	return (int)all.count;
}

/* A process chooses its own name. */
static void print_process(FILE *out, unsigned long pid, const char *comm)
{
	struct text name = {};

	text_escaped(&name, comm, strlen(comm));
	fprintf(out, "process %lu (%s)", pid, text_cstr(&name));
	text_free(&name);
}

static void print_holder(FILE *out, struct nlattr *const *attrs)
{
	if (attrs[OPASNC_A_PID]) {
		fputs(", ", out);
		print_process(out, nla_get_u32(attrs[OPASNC_A_PID]),
			      nla_get_string(attrs[OPASNC_A_COMM]));
	}
	fputc('\n', out);
}

static void print_problem(FILE *out, struct nlattr *const *attrs)
{
	if (attrs[OPASNC_A_PROBLEM])
		fprintf(out, "  cannot capture: %s\n",
			nla_get_string(attrs[OPASNC_A_PROBLEM]));
}

static void print_driver(struct nlattr *const *attrs, void *data)
{
	const struct status *status = data;

	fprintf(status->out, "module opasnc_tap %s\n",
		nla_get_string(attrs[OPASNC_A_VERSION]));
	print_problem(status->out, attrs);
}

static void print_adapter(struct nlattr *const *attrs, void *data)
{
	const char *name = nla_get_string(attrs[OPASNC_A_NAME]);
	const struct status *status = data;
	const struct adapter *adapter = adapters_find(&status->adapters, name);
	u64 paths[OPASNC_NR_PATHS] = {};
	char text[160];

	fprintf(status->out, "adapter %s (%s)\n", name,
		adapter ? describe(adapter, text, sizeof(text)) :
			  nla_get_string(attrs[OPASNC_A_BUS]));
	print_problem(status->out, attrs);
	nla_memcpy(paths, attrs[OPASNC_A_PATHS], sizeof(paths));
	for (int i = 0; i < OPASNC_NR_PATHS; i++)
		fprintf(status->out, "  %-16s %llu\n", path_names[i], paths[i]);
}

static void print_capture(struct nlattr *const *attrs, void *data)
{
	const struct status *status = data;
	struct counts counts = {};
	FILE *out = status->out;

	nla_memcpy(&counts.tap, attrs[OPASNC_A_COUNTS], sizeof(counts.tap));
	fprintf(out, "capture %u on %s, %llu KiB",
		nla_get_u32(attrs[OPASNC_A_ID]),
		nla_get_string(attrs[OPASNC_A_NAME]),
		(u64)nla_get_u64(attrs[OPASNC_A_RING_BYTES]) >> 10);
	print_holder(out, attrs);
	fprintf(out, "  %llu captured, %llu filtered out, %llu lost\n",
		counts.tap.captured, counts.tap.filtered, counts_lost(&counts));
	for (unsigned int i = 0; i < OPASNC_NR_LOSSES; i++)
		if (counts.tap.lost[i])
			fprintf(out, "  %llu lost: %s\n", counts.tap.lost[i],
				counts_loss_reason(i));
}

static void put_name(struct text *t, const char *before, const char *name)
{
	text_str(t, before);
	text_escaped(t, name, strlen(name));
}

static void put_owner(struct text *t, const struct owner *owner)
{
	if (*owner->module)
		put_name(t, ", module ", owner->module);
	if (!owner->pid)
		return;
	text_printf(t, ", process %u", owner->pid);
	put_name(t, " (", owner->command);
	put_name(t, "), user ", owner->user);
	if (owner->job)
		text_printf(t, ", job %u", owner->job);
	if (owner->has_rank)
		text_printf(t, ", rank %u", owner->rank);
}

static void put_peer(struct text *t, const struct ownership *is)
{
	const char *service = service_name(service_of_ownership(is));
	char address[INET6_ADDRSTRLEN];

	if (service)
		text_printf(t, ", %s", service);
	if (!is->peer.qp)
		return;
	text_str(t, ", peer LID ");
	text_lid(t, is->peer.lid);
	text_printf(t, " qp 0x%x", is->peer.qp);
	if (!is->peer.port)
		return;
	text_printf(t, ", %s", address_format(&is->peer.address, address));
	text_printf(t, is->accepted ? " to port %u here" : " port %u",
		    is->accepted ? is->local.port : is->peer.port);
}

static void print_ownership(FILE *out, const char *adapter,
			    const struct ownership *is)
{
	u32 qp = is->local.qp, subcontext = qp >> 8 & (SUBCONTEXTS - 1);
	struct text t = {};

	if (!qp_is_context(qp))
		text_printf(&t, "qp 0x%x", qp);
	else if (subcontext)
		text_printf(&t, "context %u.%u", (u8)qp, subcontext);
	else
		text_printf(&t, "context %u", (u8)qp);
	text_printf(&t, " on %s", adapter);
	put_owner(&t, &is->owner);
	put_peer(&t, is);
	fprintf(out, "%s\n", text_cstr(&t));
	text_free(&t);
}

static void print_owners(FILE *out, const struct capture *capture)
{
	struct census *census = census_open(capture);
	struct ownership is;
	u32 slot;

	census_catch_up(census, CENSUS_ALL);
	while (!census_next_time(census))
		if (census_next(census, &slot, &is) &&
		    (is.owner.pid || !qp_is_context(is.local.qp)))
			print_ownership(out, capture->names[slot], &is);
	census_close(census);
}

static void print_context(struct nlattr *const *attrs, void *data)
{
	const struct status *status = data;

	if (status->has_told_owners && attrs[OPASNC_A_PID])
		return;
	fprintf(status->out, "context %u on %s",
		nla_get_u32(attrs[OPASNC_A_ID]),
		nla_get_string(attrs[OPASNC_A_NAME]));
	print_holder(status->out, attrs);
}

/* A context may have no process, and a container may lack the device. */
static int print_holders(struct status *status, struct module *module)
{
	struct capture capture;

	status->has_told_owners = !capture_open_idle(&capture, module);
	if (status->has_told_owners) {
		print_owners(status->out, &capture);
		capture_close(&capture);
	}
	return module_get(module, OPASNC_CMD_GET_CONTEXT, print_context,
			  status);
}

int live_status(FILE *out)
{
	struct status status = { .out = out };
	struct module module;
	bool failed;

	if (module_connect(&module))
		return -1;
	failed = adapters_list(&status.adapters) ||
		 module_get(&module, OPASNC_CMD_GET_DRIVER, print_driver,
			    &status) ||
		 module_get(&module, OPASNC_CMD_GET_ADAPTER, print_adapter,
			    &status) ||
		 module_get(&module, OPASNC_CMD_GET_CAPTURE, print_capture,
			    &status) ||
		 print_holders(&status, &module);
	module_disconnect(&module);
	return failed ? -1 : 0;
}
