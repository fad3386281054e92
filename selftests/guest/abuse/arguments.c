// SPDX-License-Identifier: GPL-2.0
/* Every size at its edges, and every call out of turn. */
#include <poll.h>

#include "reader.h"

#define LOAD(address) \
	((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, address))

#define start_with(member, value)                          \
	({                                                 \
		struct opasnc_start _args = all_packets(); \
		_args.member = (value);                    \
		try_start(_args);                          \
	})

static void sizes(void)
{
	static const u64 rings[] = {
		0,
		1,
		OPASNC_MIN_RING - 1,
		OPASNC_MAX_RING + 1,
		BIT_ULL(47) + OPASNC_MIN_RING,
		UINT64_MAX,
	};
	static const u32 snaplens[] = { 1, 9, UINT32_MAX - 6, UINT32_MAX };
	struct opasnc_start args = our_datagrams();
	struct reader reader;

	for (size_t i = 0; i < ARRAY_SIZE(rings); i++)
		require(start_with(ring_bytes, rings[i]) == EINVAL);
	require(start_with(ring_bytes, OPASNC_MAX_RING) == ENOMEM);
	require(start_with(ring_bytes, BIT_ULL(32)) == ENOMEM);
	require(start_with(nr_adapters, 0) == EINVAL);
	require(start_with(nr_adapters, OPASNC_MAX_ADAPTERS) == ENODEV);
	require(start_with(nr_adapters, OPASNC_MAX_ADAPTERS + 1) == EINVAL);
	require(start_with(nr_adapters, UINT32_MAX) == EINVAL);

	args.ring_bytes = OPASNC_MIN_RING + 1;
	for (size_t i = 0; i < ARRAY_SIZE(snaplens); i++) {
		args.snaplen = snaplens[i];
		reader_start(&reader, args);
		require(reader_size(&reader) == OPASNC_MIN_RING);
		send_datagram("x", 100);
		reader_await(&reader, 1);
		reader_exchange(&reader);
		require(reader.records == 1);
		require((reader.taken->len > 100) == (args.snaplen > 100));
		reader_finish(&reader);
	}
}

static void members(void)
{
	struct opasnc_start args = all_packets();

	require(start_with(adapters[1], args.adapters[0]) == EINVAL);
	require(start_with(adapters[1], UINT32_MAX) == ENODEV);
	require(start_with(reserved, 1) == EINVAL);
	require(start_with(host_id, BIT_ULL(48)) == EINVAL);
	require(start_with(flags, BIT(31)) == EINVAL);
	require(start_with(flags, OPASNC_F_BACKLOG) == EINVAL);
	args.flags |= OPASNC_F_POLL_CPU;
	args.poll_cpu = UINT32_MAX;
	require(try_start(args) == EINVAL);
}

static void before_start(int fd)
{
	struct opasnc_start *args = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct pollfd waiter = { fd, POLLIN };

	refused(ioctl(fd, OPASNC_IOC_EXCHANGE, args), ENXIO);
	refused(ioctl(fd, OPASNC_IOC_COUNTS, args), ENXIO);
	refused(ioctl(fd, OPASNC_IOC_STOP), ENXIO);
	refused(ioctl(fd, OPASNC_IOC_NEXT_OWNER, args), ENXIO);
	refused(ioctl(fd, OPASNC_IOC_OWNER, args), ENODEV);
	refused(ioctl(fd, OPASNC_IOC_OWNER, NULL), EFAULT);
	refused(ioctl(fd, _IO(OPASNC_IOC_MAGIC, 0)), ENOTTY);
	refused(ioctl(fd, OPASNC_IOC_START, NULL), EFAULT);
	refused(mmap(NULL, OPASNC_MIN_RING, PROT_READ, MAP_SHARED, fd, 0),
		ENXIO);
	require(poll(&waiter, 1, 0) == 1 && waiter.revents == POLLERR);

	/* This start goes live, and is undone when it cannot answer. */
	*args = all_packets();
	mprotect(args, PAGE, PROT_READ);
	refused(ioctl(fd, OPASNC_IOC_START, args), EFAULT);
}

void case_arguments(u32 count)
{
	struct opasnc_start args = all_packets();
	struct opasnc_get_counts counts = { .slot = args.nr_adapters };
	int fd = open_device();

	before_start(fd);
	require(!ioctl(fd, OPASNC_IOC_START, &args));
	refused(ioctl(fd, OPASNC_IOC_START, &args), EBUSY);
	refused(ioctl(fd, OPASNC_IOC_COUNTS, &counts), EINVAL);
	refused(ioctl(fd, OPASNC_IOC_COUNTS, NULL), EFAULT);
	refused(ioctl(fd, OPASNC_IOC_EXCHANGE, NULL), EFAULT);
	refused(ioctl(fd, OPASNC_IOC_REASON, NULL), EFAULT);
	sizes();
	members();
}

static struct sock_filter program[OPASNC_MAX_INSNS + 1];

/* Start with the first @len of program[], the last being made a return. */
static int try_program(u32 len)
{
	struct opasnc_start args = all_packets();

	program[len - 1] = (struct sock_filter)BPF_STMT(BPF_RET, 1);
	args.filter = (uintptr_t)program;
	args.filter_len = len;
	return try_start(args);
}

static int try_loads(u32 len, u32 addresses)
{
	for (u32 i = 0; i < len; i++)
		program[i] = LOAD(i % addresses * 4);
	return try_program(len);
}

/* No load may reach past the words that the module gathers. */
void case_filters(u32 count)
{
	const struct sock_filter bad[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 0),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 0),
		BPF_STMT(BPF_LD | BPF_W | BPF_IND, 0),
		BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
		BPF_STMT(BPF_LDX | BPF_W | BPF_LEN, 0),
		BPF_STMT(BPF_LDX | BPF_W | BPF_ABS, 0),
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
		BPF_STMT(BPF_LD | BPF_MEM, 0),
		BPF_STMT(BPF_ALU | BPF_DIV, 0),
		BPF_STMT(BPF_JMP | BPF_JA, -1),
		LOAD(2),
		LOAD(SKF_AD_OFF + SKF_AD_CPU),
		LOAD(OPASNC_LOAD(OPASNC_NR_LAYERS, 0)),
		LOAD(OPASNC_LAYER_LEN(0) + 4),
		LOAD(OPASNC_META_WORD_HIGH + 4),
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		program[0] = bad[i];
		require(try_program(2) == EINVAL);
	}
	require(try_loads(OPASNC_MAX_INSNS + 1, 1) == E2BIG);
	require(try_loads(200, OPASNC_MAX_LOADS + 1) == E2BIG);
	require(!try_loads(OPASNC_MAX_INSNS, OPASNC_MAX_LOADS));
	require(start_with(filter_len, 1) == EINVAL);
	require(start_with(filter_len, 0x10001) == E2BIG);
}

static int give(const struct reader *reader, const u32 *blocks, u32 count)
{
	struct opasnc_exchange args = { (uintptr_t)blocks, 0, count };

	return ioctl(reader->fd, OPASNC_IOC_EXCHANGE, &args);
}

void case_blocks(u32 count)
{
	struct reader reader;
	u32 held;

	reader_start(&reader, our_datagrams());
	send_datagram("x", 100);
	reader_await(&reader, 1);
	for (u32 i = 0; i <= reader.args.nr_blocks; i++)
		refused(give(&reader, &i, 1), EINVAL);
	refused(give(&reader, (u32[]){ UINT32_MAX }, 1), EINVAL);
	refused(give(&reader, NULL, UINT32_MAX), EFAULT);

	reader_exchange(&reader);
	require(reader.nr_held-- == 1);
	held = *reader.held;
	refused(give(&reader, (u32[]){ held, held }, 2), EINVAL);
	refused(give(&reader, &held, 1), EINVAL);

	/* The block is in the pool once: both are filled, and with no overlap. */
	for (int i = 0; i < 100; i++)
		send_datagram("x", 1000);
	reader_await(&reader, 101);
	reader_exchange(&reader);
	require(reader.nr_held == 2 && reader.held[0] != reader.held[1]);
	reader_finish(&reader);
}

void case_captures(u32 count)
{
	struct reader readers[OPASNC_MAX_CAPTURES];

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		reader_start(&readers[i], our_datagrams());
	require(try_start(all_packets()) == EUSERS);
	send_datagram("x", 1000);

	/* A capture that has ended still holds a ring. */
	reader_await(readers, 1);
	require(!ioctl(readers->fd, OPASNC_IOC_STOP));
	require(try_start(all_packets()) == EUSERS);
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		reader_finish(&readers[i]);
		require(readers[i].records == 1);
		require(i || !try_start(all_packets()));
	}
}
