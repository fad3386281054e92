// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <opasnc/version.h>

#include "base/log.h"
#include "base/spelling.h"
#include "live/rdma.h"

#define CLASS "/sys/class/infiniband/"

char *read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, (int)size, file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

static char *adapter_path(char path[PATH_MAX], const struct adapter *adapter,
			  const char *file)
{
	snprintf(path, PATH_MAX, CLASS "%s/%s", adapter->name, file);
	return path;
}

int adapter_open(const struct adapter *adapter, const char *file)
{
	char path[PATH_MAX];

	return open(adapter_path(path, adapter, file), O_RDONLY | O_CLOEXEC);
}

/* The last part of where a link leads, or "". */
static void link_name(const struct adapter *adapter, const char *link,
		      char *name, size_t size)
{
	char path[PATH_MAX], target[PATH_MAX] = "";

	if (!realpath(adapter_path(path, adapter, link), target))
		*target = '\0';
	snprintf(name, size, "%s", basename(target));
}

/* Only its interrupts keep the driver's name for a renamed adapter. */
static void find_alias(struct adapter *adapter)
{
	char path[PATH_MAX];
	glob_t irqs;

	if (glob(adapter_path(path, adapter, "device/msi_irqs/*"), GLOB_NOSORT,
		 NULL, &irqs))
		return;
	for (size_t i = 0; i < irqs.gl_pathc && !*adapter->alias; i++) {
		snprintf(path, sizeof(path), "/sys/kernel/irq/%s/actions",
			 basename(irqs.gl_pathv[i]));
		read_line(path, adapter->alias, sizeof(adapter->alias));
	}
	adapter->alias[strcspn(adapter->alias, " ")] = '\0';
	globfree(&irqs);
}

/* Dump the devices, or with @adapter, get its port. Sets errno. */
static int rdma_request(const struct adapter *adapter, mnl_cb_t cb, void *data)
{
	struct mnl_socket *sock =
		rdma_ask(adapter ? RDMA_NLDEV_CMD_PORT_GET : RDMA_NLDEV_CMD_GET,
			 adapter);
	int ret;

	if (!sock)
		return -1;
	do
		ret = rdma_read(sock, cb, data);
	while (ret > 0);
	mnl_socket_close(sock);
	return ret;
}

static int device_attribute(const struct nlattr *attr, void *data)
{
	struct adapter *adapter = data;

	switch (mnl_attr_get_type(attr)) {
	case RDMA_NLDEV_ATTR_DEV_INDEX:
		adapter->index = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_NODE_GUID:
		adapter->guid = mnl_attr_get_u64(attr);
		break;
	case RDMA_NLDEV_ATTR_DEV_NAME:
		snprintf(adapter->name, sizeof(adapter->name), "%s",
			 mnl_attr_get_str(attr));
		break;
	case RDMA_NLDEV_ATTR_FW_VERSION:
		snprintf(adapter->firmware, sizeof(adapter->firmware), "%s",
			 mnl_attr_get_str(attr));
		break;
	}
	return MNL_CB_OK;
}

/* hfi2's adapters are listed too, so that the module can say why it refuses. */
static int device_message(const struct nlmsghdr *message, void *data)
{
	struct adapter adapter = {};
	struct adapters *all = data;
	char driver[sizeof("hfi")];

	mnl_attr_parse(message, 0, device_attribute, &adapter);
	link_name(&adapter, "device/driver", driver, sizeof(driver));
	if (strcmp(driver, "hfi") != 0 || all->count == ARRAY_SIZE(all->at))
		return MNL_CB_OK;
	link_name(&adapter, "device", adapter.bus, sizeof(adapter.bus));
	find_alias(&adapter);
	all->at[all->count++] = adapter;
	return MNL_CB_OK;
}

int adapters_list(struct adapters *all)
{
	all->count = 0;
	/* Without the RDMA core there is no adapter, and no need to load it. */
	if (access(CLASS, F_OK) || !rdma_request(NULL, device_message, all))
		return 0;
	log_errno("cannot list the RDMA devices");
	return -1;
}

const struct adapter *adapters_find(const struct adapters *all,
				    const char *name)
{
	const struct adapter *found = NULL;

	for (unsigned int i = 0; i < all->count; i++) {
		if (!strcmp(all->at[i].name, name))
			return &all->at[i];
		if (*name && !strcmp(all->at[i].alias, name))
			found = &all->at[i];
	}
	return found;
}

const struct adapter *adapters_find_indirect(const struct adapters *all,
					     const char *name)
{
	char path[PATH_MAX], device[PATH_MAX];
	u64 number;

	if (spelling_number(name, &number))
		return number - 1 < all->count ? &all->at[number - 1] : NULL;
	snprintf(path, sizeof(path), "/sys/class/net/%s/device", name);
	if (strchr(name, '/') || !realpath(path, device))
		return NULL;
	for (unsigned int i = 0; i < all->count; i++)
		if (!strcmp(all->at[i].bus, basename(device)))
			return &all->at[i];
	return NULL;
}

static int port_attribute(const struct nlattr *attr, void *data)
{
	struct port_state *state = data;

	switch (mnl_attr_get_type(attr)) {
	case RDMA_NLDEV_ATTR_PORT_STATE:
		state->logical = mnl_attr_get_u8(attr);
		break;
	case RDMA_NLDEV_ATTR_PORT_PHYS_STATE:
		state->physical = mnl_attr_get_u8(attr);
		break;
	case RDMA_NLDEV_ATTR_LID:
		state->lid = mnl_attr_get_u32(attr);
		break;
	}
	return MNL_CB_OK;
}

static int port_message(const struct nlmsghdr *message, void *data)
{
	return mnl_attr_parse(message, 0, port_attribute, data);
}

int adapter_state(const struct adapter *adapter, struct port_state *state)
{
	*state = (struct port_state){};
	return rdma_request(adapter, port_message, state);
}

void adapter_describe(const struct adapter *adapter, struct port *port)
{
	char path[PATH_MAX], rate[64];
	struct port_state state;
	struct utsname host;

	uname(&host);
	snprintf(port->host, sizeof(port->host), "%s", host.nodename);
	snprintf(port->kernel, sizeof(port->kernel), "%s %s", host.sysname,
		 host.release);
	/* The kernel's own driver has no version but the kernel's. */
	if (!*read_line("/sys/module/hfi1/version", port->driver,
			sizeof(port->driver)))
		snprintf(port->driver, sizeof(port->driver), "%.63s",
			 host.release);
	snprintf(port->firmware, sizeof(port->firmware), "%s",
		 adapter->firmware);
	snprintf(port->program, sizeof(port->program), OPASNC_VERSION);

	adapter_state(adapter, &state);
	port->lid = state.lid;
	port->guid = adapter->guid;
	read_line(adapter_path(path, adapter, "ports/1/rate"), rate,
		  sizeof(rate));
	port->speed = strtoull(rate, NULL, 10) * 1000000000;
}
