// SPDX-License-Identifier: GPL-2.0
/* Each allocation and user copy fails in turn. */
#include "reader.h"

#define NEVER 1000000
/* The module's own start is the end of a load, and makes fewer than this. */
#define LOAD_TAIL 200

static int fail_nth;
static u32 nr_left;

/* The failure that is still to come may strike this very write. */
static void fail_after(u32 nth)
{
	static char text[16];

	while (write(fail_nth, text, sprintf(text, "%u", nth)) < 0)
		require(errno == EFAULT || errno == ENOMEM);
}

/* Did the failure come? Either way, none is to come any more. */
static bool has_failed(void)
{
	char left[16] = {};

	nr_left = pread(fail_nth, left, sizeof(left) - 1, 0) < 0 ? 1 :
								   atoi(left);
	fail_after(0);
	return !nr_left;
}

static void ignore_reply(struct nlattr *const *attrs, void *data)
{
}

/* Each of these makes the @nth allocation or user copy fail. */
static bool fail_in_capture(u32 nth)
{
	struct opasnc_start args = our_datagrams();
	void *ring = MAP_FAILED;
	bool failed;
	int fd;

	args.flags = OPASNC_F_USER;
	fail_after(nth);
	fd = open(DEVICE, O_RDONLY);
	if (fd >= 0 && !ioctl(fd, OPASNC_IOC_START, &args))
		ring = mmap(NULL, args.ring_bytes, PROT_READ, MAP_SHARED, fd,
			    0);
	failed = has_failed();
	require(failed || ring != MAP_FAILED);
	if (ring != MAP_FAILED)
		munmap(ring, args.ring_bytes);
	close(fd);
	return failed;
}

static bool fail_in_netlink(u32 nth)
{
	bool failed;

	fail_after(nth);
	if (!module_get(&module, OPASNC_CMD_GET_DRIVER, ignore_reply, NULL))
		module_get(&module, OPASNC_CMD_GET_ADAPTER, ignore_reply, NULL);
	failed = has_failed();
	find_module();
	return failed;
}

static bool fail_in_load(u32 nth)
{
	bool loaded, failed;

	fail_after(nth);
	loaded = !load_module();
	failed = has_failed();
	require(failed || loaded);
	require(!loaded || !unload_module());
	return failed;
}

static void fail_each(const char *what, bool (*attempt)(u32 nth), u32 first)
{
	u32 nth = first;

	while (attempt(nth))
		nth++;
	printf("%s: %u failures\n", what, nth - first);
	fflush(stdout);
	require(nth > first);
}

void case_no_memory(u32 count)
{
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	require(fail_nth >= 0);
	fail_each("capture", fail_in_capture, 1);
	fail_each("netlink", fail_in_netlink, 1);
	require(!unload_module() && !load_module() && !unload_module());
	require(!fail_in_load(NEVER) && NEVER - nr_left > LOAD_TAIL);
	fail_each("load", fail_in_load, NEVER - nr_left - LOAD_TAIL);
	require(!load_module());
	find_module();
}
