// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/log.h"
#include "live/capture.h"
#include "live/layout.h"

#define DEVICE "/dev/" OPASNC_DEVICE

static int no_such_adapter(const struct adapters *all, const char *name)
{
	char known[ARRAY_SIZE(all->at) * sizeof(*all->at)], *end = known;

	if (!all->count) {
		log_msg("there is no Omni-Path adapter; is the hfi1 driver loaded?");
		return -1;
	}
	for (unsigned int i = 0; i < all->count; i++) {
		const struct adapter *adapter = &all->at[i];

		end += sprintf(end, "%s", adapter->name);
		if (*adapter->alias &&
		    strcmp(adapter->alias, adapter->name) != 0)
			end += sprintf(end, " (%s)", adapter->alias);
		end += sprintf(end, ", ");
	}
	log_msg("%s: no such adapter; choose %sor any", name, known);
	return -1;
}

static int choose(struct capture *capture, const struct adapter *adapter,
		  const char *name)
{
	u32 slot = capture->args.nr_adapters;

	for (u32 i = 0; i < slot; i++)
		if (capture->adapters[i].index == adapter->index)
			return 0;
	if (slot == OPASNC_MAX_ADAPTERS) {
		log_msg("a capture takes at most %d adapters",
			OPASNC_MAX_ADAPTERS);
		return -1;
	}
	capture->adapters[slot] = *adapter;
	snprintf(capture->names[slot], sizeof(*capture->names), "%s", name);
	capture->args.nr_adapters++;
	return 0;
}

static int choose_named(struct capture *capture, const struct adapters *all,
			const char *name)
{
	const struct adapter *adapter = adapters_find(all, name);
	int ret = 0;

	if (adapter)
		return choose(capture, adapter, name);
	adapter = adapters_find_indirect(all, name);
	if (adapter)
		return choose(capture, adapter, adapter->name);
	if (strcmp(name, "any") != 0 || !all->count)
		return no_such_adapter(all, name);
	for (unsigned int i = 0; i < all->count && !ret; i++)
		ret = choose(capture, &all->at[i], all->at[i].name);
	return ret;
}

static int choose_adapters(struct capture *capture,
			   const struct live_config *config)
{
	struct adapters all;
	int ret = adapters_list(&all);

	if (!ret && !config->nr_names)
		return choose_named(capture, &all, "any");
	for (unsigned int i = 0; i < config->nr_names && !ret; i++)
		ret = choose_named(capture, &all, config->names[i]);
	return ret;
}

/* A name can change at any moment, so go by the PCI address. */
static void got_adapter(struct nlattr *const *attrs, void *data)
{
	struct capture *capture = data;

	for (u32 i = 0; i < capture->args.nr_adapters; i++)
		if (!nla_strcmp(attrs[OPASNC_A_BUS], capture->adapters[i].bus))
			capture->args.adapters[i] =
				nla_get_u32(attrs[OPASNC_A_ID]);
}

static int find_ids(struct capture *capture, struct module *module)
{
	if (module_get(module, OPASNC_CMD_GET_ADAPTER, got_adapter, capture))
		return -1;
	for (u32 i = 0; i < capture->args.nr_adapters; i++) {
		if (capture->args.adapters[i])
			continue;
		log_msg("%s: the module does not know this adapter; load it again",
			capture->names[i]);
		return -1;
	}
	return 0;
}

static void choose_flags(struct opasnc_start *args,
			 const struct live_config *config)
{
	args->flags =
		config->headers ? OPASNC_F_HEADERS | OPASNC_F_MESSAGE_START : 0;
	if (config->no_user)
		return;
	args->flags |= OPASNC_F_USER | (config->backlog ? OPASNC_F_BACKLOG : 0);
	if (config->poll_cpu >= 0) {
		args->flags |= OPASNC_F_POLL_CPU;
		args->poll_cpu = config->poll_cpu;
	}
}

static int open_device(struct capture *capture)
{
	char number[32];

	capture->fd = open(DEVICE, O_RDONLY | O_CLOEXEC);
	if (capture->fd >= 0)
		return 0;
	if (errno != ENOENT) {
		log_errno(DEVICE);
		return -1;
	}
	read_line("/sys/class/misc/" OPASNC_DEVICE "/dev", number,
		  sizeof(number));
	log_msg("the module is loaded, but there is no " DEVICE
		" (character device %s): pass it into the container, or make it with mknod",
		number);
	return -1;
}

static size_t ring_size(const struct capture *capture)
{
	return (size_t)capture->args.nr_blocks * capture->args.block_size;
}

/* Go without jobs' queues that cannot be found, unless an option is about them. */
static int start_module(struct capture *capture,
			const struct live_config *config)
{
	int ret = ioctl(capture->fd, OPASNC_IOC_START, &capture->args);
	struct opasnc_reason reason;

	if (!ret || errno != ENODATA || config->backlog ||
	    config->poll_cpu >= 0)
		return ret;
	if (!config->quiet)
		log_msg("cannot capture what MPI jobs receive: %s",
			capture_reason(capture, &reason));
	capture->args.flags &= ~OPASNC_F_USER;
	return ioctl(capture->fd, OPASNC_IOC_START, &capture->args);
}

static int start(struct capture *capture, const struct live_config *config)
{
	struct opasnc_reason reason;

	if (start_module(capture, config)) {
		const char *cause = strerror(errno);

		log_msg("cannot capture: %s",
			*capture_reason(capture, &reason) ? reason.text :
							    cause);
		return -1;
	}
	capture->ring = mmap(NULL, ring_size(capture), PROT_READ, MAP_SHARED,
			     capture->fd, 0);
	if (capture->ring != MAP_FAILED)
		return 0;
	log_errno("cannot map the buffer");
	return -1;
}

static int prepare(struct capture *capture, const struct live_config *config)
{
	struct module module;
	int ret;

	if (module_connect(&module))
		return -1;
	ret = choose_adapters(capture, config) || find_ids(capture, &module) ||
	      layout_supply(&module, config->layout);
	module_disconnect(&module);
	return ret;
}

/*
 * Each capture numbers its adapters from 0, and hosts may share a name. With the
 * GUIDs in it, the id keeps ports apart even where their provenance is lost.
 */
static u64 host_id(const struct capture *capture)
{
	struct utsname host;
	u64 guids = 0;

	uname(&host);
	for (u32 i = 0; i < capture->args.nr_adapters; i++)
		guids = (guids + capture->adapters[i].guid) * GOLDEN_RATIO_64;
	return port_host_id(host.nodename) ^ guids >> 16;
}

int capture_open_idle(struct capture *capture, struct module *module)
{
	struct adapters all;

	*capture = (struct capture){ .fd = open(DEVICE, O_RDONLY | O_CLOEXEC) };
	if (capture->fd < 0)
		return -1;
	if (!adapters_list(&all) && all.count &&
	    !choose_named(capture, &all, "any") && !find_ids(capture, module))
		return 0;
	close(capture->fd);
	return -1;
}

int capture_open(struct capture *capture, const struct live_config *config)
{
	capture->args = (struct opasnc_start){
		.ring_bytes = config->ring_bytes,
		.filter = (uintptr_t)config->insns,
		.filter_len = config->nr_insns,
		.snaplen = config->snaplen,
	};
	choose_flags(&capture->args, config);
	if (prepare(capture, config) || open_device(capture))
		return -1;
	capture->args.host_id = host_id(capture);
	if (!start(capture, config))
		return 0;
	close(capture->fd);
	return -1;
}

void capture_close(struct capture *capture)
{
	if (capture->ring)
		munmap(capture->ring, ring_size(capture));
	close(capture->fd);
}

u64 capture_time(const struct capture *capture)
{
	return erf_time_from_ns(clock_ns(CLOCK_MONOTONIC) +
				capture->args.clock_offset);
}

const char *capture_reason(const struct capture *capture,
			   struct opasnc_reason *reason)
{
	*reason->text = '\0';
	ioctl(capture->fd, OPASNC_IOC_REASON, reason);
	return reason->text;
}
