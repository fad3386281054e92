// SPDX-License-Identifier: GPL-2.0
/* Who may do what. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>

#include "reader.h"

#define NOBODY 65534

static void keep_capabilities(u32 mask)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = { { mask, mask } };

	require(!syscall(SYS_capset, &header, data));
}

static void become_nobody(void)
{
	require(!setgid(NOBODY) && !setuid(NOBODY));
}

static void no_reply(struct nlattr *const *attrs, void *data)
{
	errx(1, "the module answered");
}

static void require_no_netlink(void)
{
	static const enum opasnc_cmd commands[] = {
		OPASNC_CMD_GET_DRIVER,
		OPASNC_CMD_GET_ADAPTER,
		OPASNC_CMD_GET_CAPTURE,
		OPASNC_CMD_GET_CONTEXT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		require(module_get(&module, commands[i], no_reply, NULL));
	require(module_set_layout(&module, layout));
}

static void be_stranger(void *in_namespace)
{
	become_nobody();
	if (in_namespace)
		require(!unshare(CLONE_NEWUSER | CLONE_NEWNET));
	refused(open(DEVICE, O_RDONLY), EPERM);
	/* A module that does not serve this namespace is no less safe. */
	if (!module_connect(&module))
		require_no_netlink();
}

/* An ordinary user, with and without all capabilities in a user namespace. */
void case_stranger(u32 count)
{
	struct reader reader;

	reader_start(&reader, all_packets());
	require(!wait_child(start_child(be_stranger, NULL)));
	require(!wait_child(start_child(be_stranger, &reader)));
	reader_finish(&reader);
}

/* What root opened starts nothing. A running capture goes on, as -Z needs. */
void case_passed(u32 count)
{
	struct opasnc_start args = all_packets();
	int fd = open_device();
	struct reader reader;

	reader_start(&reader, args);
	become_nobody();
	refused(ioctl(fd, OPASNC_IOC_START, &args), EPERM);
	refused(mmap(NULL, OPASNC_MIN_RING, PROT_READ, MAP_SHARED, fd, 0),
		ENXIO);
	require_no_netlink();
	reader_finish(&reader);
}

static void lack_net_raw(void *data)
{
	keep_capabilities(~(u32)BIT(CAP_NET_RAW));
	refused(open(DEVICE, O_RDONLY), EPERM);
	require_no_netlink();
}

void case_capabilities(u32 count)
{
	struct opasnc_start args = all_packets();

	require(!wait_child(start_child(lack_net_raw, NULL)));
	keep_capabilities(BIT(CAP_NET_RAW));
	require(!try_start(args));
	args.flags |= OPASNC_F_POLL_CPU;
	require(try_start(args) == EPERM);
	require(module_set_layout(&module, layout));
	require(strstr(module.refusal, "CAP_SYS_RAWIO"));
}

/* This lasts until the guest ends. Packets are no kernel secret. */
void case_lockdown(u32 count)
{
	static const char *const modes[] = { "integrity", "confidentiality" };
	struct reader reader;

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		require(write_file("/sys/kernel/security/lockdown", modes[i]));
		require(module_set_layout(&module, layout));
		require(strstr(module.refusal, "locked down"));
		reader_start(&reader, all_packets());
		reader_finish(&reader);
	}
}
