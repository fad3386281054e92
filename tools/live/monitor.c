// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "live/monitor.h"

#define CHIP "hw_counters/"
#define PORT "ports/1/hw_counters/"

/*
 * The files under counters/ have these names, but they stop at 255 or 65,535,
 * and hfi1 leaves port_xmit_wait at zero there.
 */
static const struct {
	const char *name;
	const char *file;
} error_counters[MONITOR_ERROR_COUNTERS] = {
	{ "port_rcv_errors", CHIP "DcRecvErr" },
	{ "port_rcv_remote_physical_errors", CHIP "DcRmtPhyErr" },
	{ "excessive_buffer_overrun_errors", CHIP "RcvOverflow,32" },
	{ "fm_config_errors", CHIP "DcFmCfgErr" },
	{ "uncorrectable_errors", CHIP "DcUnctblErr" },
	{ "local_link_integrity_errors", CHIP "DcRxReplay" },
	{ "link_error_recovery", CHIP "DcLinkSeqCrc" },
	{ "link_downed", PORT "SwLinkDown,32" },
	{ "port_xmit_discards", PORT "XmitDscd,32" },
	{ "port_xmit_constraint_errors", PORT "XmitCstrErr" },
	{ "port_rcv_constraint_errors", PORT "RcvCstrErr" },
	{ "port_xmit_wait", PORT "TxWait" },
};

/* Unlike those under hw_counters/, these are never served from a cache. */
static const char *const packet_counters[] = {
	[SNC_OUTBOUND] = "ports/1/counters/port_xmit_packets",
	[SNC_INBOUND] = "ports/1/counters/port_rcv_packets",
};

/* InfiniBand counts these in words of 4 bytes, but hfi1 in flits of 8. */
#define FLIT 8

static const char *const data_counters[] = {
	[SNC_OUTBOUND] = "ports/1/counters/port_xmit_data",
	[SNC_INBOUND] = "ports/1/counters/port_rcv_data",
};

/* Add how far it has risen to *@rise. Someone else may have cleared it. */
static bool counter_read(struct watched_counter *counter, u64 *rise)
{
	char text[32] = "", *end;
	u64 value;

	if (pread(counter->fd, text, sizeof(text) - 1, 0) <= 0)
		return false;
	value = strtoull(text, &end, 10);
	if (end == text)
		return false;
	*rise += value < counter->value ? value : value - counter->value;
	counter->value = value;
	return true;
}

static void counter_open(struct watched_counter *counter,
			 const struct adapter *adapter, const char *file)
{
	u64 rise = 0;

	counter->fd = adapter_open(adapter, file);
	if (counter->fd >= 0 && !counter_read(counter, &rise)) {
		close(counter->fd);
		counter->fd = -1;
	}
}

static bool drops_read(const struct monitor *monitor,
		       struct drop_counter *drops, u64 *rise)
{
	struct watched_counter counter = {
		openat(monitor->drops_folder, drops->name,
		       O_RDONLY | O_CLOEXEC),
		drops->value,
	};
	bool found = counter_read(&counter, rise);

	close(counter.fd);
	drops->value = counter.value;
	return found;
}

static void drops_open(struct monitor *monitor)
{
	monitor->drops_folder = adapter_open(&monitor->adapter, PORT);
	for (; monitor->nr_drops < MONITOR_CONTEXTS; monitor->nr_drops++) {
		struct drop_counter *drops = &monitor->drops[monitor->nr_drops];
		u64 rise = 0;

		snprintf(drops->name, sizeof(drops->name), "RcvHdrOvr%u",
			 monitor->nr_drops);
		if (!drops_read(monitor, drops, &rise))
			break;
	}
}

static void drops_update(struct monitor *monitor)
{
	for (unsigned int i = 0; i < monitor->nr_drops; i++) {
		u64 rise = 0;

		drops_read(monitor, &monitor->drops[i], &rise);
		monitor->drops[i].unreported += rise;
		monitor->dropped += rise;
	}
}

void monitor_open(struct monitor *monitor, const struct adapter *adapter,
		  const struct port *port)
{
	*monitor = (struct monitor){ .adapter = *adapter, .port = port };
	for (size_t i = 0; i < ARRAY_SIZE(packet_counters); i++) {
		counter_open(&monitor->packets[i], adapter, packet_counters[i]);
		counter_open(&monitor->data[i], adapter, data_counters[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(error_counters); i++)
		counter_open(&monitor->errors[i], adapter,
			     error_counters[i].file);
	drops_open(monitor);
}

void monitor_close(struct monitor *monitor)
{
	for (size_t i = 0; i < ARRAY_SIZE(packet_counters); i++) {
		close(monitor->packets[i].fd);
		close(monitor->data[i].fd);
	}
	for (size_t i = 0; i < ARRAY_SIZE(error_counters); i++)
		close(monitor->errors[i].fd);
	close(monitor->drops_folder);
}

unsigned int monitor_state(struct monitor *monitor, struct item *items)
{
	struct port_state now;

	if (adapter_state(&monitor->adapter, &now) ||
	    port_state_same(now, monitor->state))
		return 0;
	monitor->state = now;
	*items = (struct item){
		.kind = ITEM_STATE,
		.port = monitor->port,
		.state = now,
	};
	return 1;
}

static struct item rise_item(const struct monitor *monitor, const char *name,
			     u64 value, u64 rise)
{
	return (struct item){
		.kind = ITEM_COUNTER,
		.port = monitor->port,
		.counter = { name, value, rise },
	};
}

unsigned int monitor_errors(struct monitor *monitor, struct item *items)
{
	unsigned int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(error_counters); i++) {
		struct watched_counter *counter = &monitor->errors[i];
		u64 rise = 0;

		if (counter_read(counter, &rise) && rise)
			items[count++] = rise_item(monitor,
						   error_counters[i].name,
						   counter->value, rise);
	}
	for (unsigned int i = 0; i < monitor->nr_drops; i++) {
		struct drop_counter *drops = &monitor->drops[i];

		if (drops->unreported)
			items[count++] = rise_item(monitor, drops->name,
						   drops->value,
						   drops->unreported);
		drops->unreported = 0;
	}
	return count;
}

bool monitor_packets(struct monitor *monitor)
{
	return counter_read(&monitor->packets[0], &monitor->crossed[0]) &&
	       counter_read(&monitor->packets[1], &monitor->crossed[1]);
}

bool monitor_traffic(struct monitor *monitor, struct crossed *sum)
{
	if (!monitor_packets(monitor))
		return false;
	for (int way = 0; way < 2; way++) {
		if (!counter_read(&monitor->data[way], &monitor->flits[way]))
			return false;
		sum->packets[way] += monitor->crossed[way];
		sum->bytes[way] += monitor->flits[way] * FLIT;
	}
	return true;
}

/*
 * There is a file for each context, so read them only when more packets are
 * missing. The kernel caches them for some milliseconds, so read them once more.
 */
void monitor_drops(struct monitor *monitor, u64 seen, bool last)
{
	s64 missing = (s64)(monitor->crossed[SNC_INBOUND] - seen);
	bool more = missing > monitor->missing;

	if (more || monitor->were_more || last)
		drops_update(monitor);
	monitor->missing = missing;
	monitor->were_more = more;
}
