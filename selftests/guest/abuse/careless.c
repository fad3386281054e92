// SPDX-License-Identifier: GPL-2.0
/* A broken reader: threads make random calls on the same few descriptors. */
#include <linux/genetlink.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include "reader.h"

#define THREADS 4
#define DEVICES 3
#define ROOM (16 * PAGE)

static int devices[DEVICES];
static u32 nr_calls;
static u64 nr_started, nr_taken, nr_mapped, nr_answered;

static __thread u64 state;
static __thread u8 *room; /* with an unmapped page after it */
static __thread int sock;

static u32 below(u32 limit)
{
	return random_below(&state, limit);
}

static void tally(u64 *counter, u64 amount)
{
	__atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

static u64 any_number(void)
{
	switch (below(4)) {
	case 0:
		return random_next(&state);
	case 1:
		return BIT_ULL(below(64)) + below(3) - 1;
	default:
		return below(4);
	}
}

/* Mostly @good; else a place that is wholly or partly out of bounds. */
static u64 any_pointer(const void *good)
{
	switch (below(24)) {
	case 0:
		return 0;
	case 1:
		return UINT64_MAX - below(PAGE);
	case 2:
		return (uintptr_t)room + ROOM - below(32);
	case 3:
		return (uintptr_t)DEVICE;
	default:
		return (uintptr_t)good;
	}
}

static void scribble(void *data, size_t size)
{
	for (u32 *word = data; !below(3);)
		word[below(size / 4)] = any_number();
}

static struct sock_filter any_instruction(u32 left)
{
	static const u32 kinds[] = { 0, 0, OPASNC_LOAD_LE };
	u32 layer = below(OPASNC_NR_LAYERS), k = any_number();

	switch (below(7)) {
	case 0:
		return (struct sock_filter){ BPF_ALU | BPF_X | below(10) << 4 };
	case 1:
		return (struct sock_filter){ BPF_JMP | (1 + below(4)) << 4,
					     below(left), below(left), k };
	case 2:
		k = OPASNC_LAYER_LEN(layer);
		break;
	case 3:
		k = OPASNC_LOAD_META | 4 * below(5);
		break;
	default:
		k = OPASNC_LOAD(layer, 4 * below(1 << below(11))) |
		    kinds[below(3)];
	}
	return (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, k);
}

static void do_start(int fd)
{
	struct opasnc_start args = all_packets();
	struct sock_filter program[16];
	u32 len = below(ARRAY_SIZE(program));

	for (u32 i = 0; i < len; i++)
		program[i] = any_instruction(len - i);
	program[len] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_A, 0);
	scribble(program, sizeof(program));
	args.filter_len = len + !!len;
	args.flags = below(2) | (below(2) ? OPASNC_F_USER | below(16) : 0);
	args.snaplen = any_number();
	scribble(&args, sizeof(args));
	args.filter = any_pointer(program);
	/* Filling the guest's memory would only take long. */
	if (args.ring_bytes >> 22 && !(args.ring_bytes >> 32))
		args.ring_bytes = 1 << 22;
	tally(&nr_started, !ioctl(fd, OPASNC_IOC_START, any_pointer(&args)));
}

static void do_exchange(int fd)
{
	u32 give[] = { below(3), any_number() };
	struct opasnc_exchange args = { .nr_give = below(2) };

	scribble(&args, sizeof(args));
	args.give = any_pointer(give);
	args.take = any_pointer(room);
	if (!ioctl(fd, OPASNC_IOC_EXCHANGE, any_pointer(&args)) && args.take)
		tally(&nr_taken, args.nr_take);
}

static void do_ask(int fd)
{
	struct pollfd waiter = { fd, any_number() };

	memset(room, 0, 8);
	scribble(room, 8);
	ioctl(fd, below(2) ? OPASNC_IOC_COUNTS : OPASNC_IOC_REASON,
	      any_pointer(room));
	poll(&waiter, 1, below(3));
}

static void do_unknown(int fd)
{
	refused(ioctl(fd,
		      _IOC(below(4), OPASNC_IOC_MAGIC, below(256),
			   1 + 2 * below(200)),
		      room),
		ENOTTY);
	refused(read(fd, room, PAGE), EINVAL);
	refused(write(fd, room, PAGE), EINVAL);
}

/* The kernel does the touching, so that a hole is an error and no signal. */
static void do_map(int fd)
{
	size_t size = below(4) ? OPASNC_MIN_RING : any_number();
	u8 *ring = mmap(NULL, size, below(2) ? PROT_READ : below(8),
			below(2) ? MAP_SHARED : MAP_PRIVATE, fd,
			below(8) ? 0 : any_number() * PAGE);
	u8 *page = ring + PAGE * below(OPASNC_MIN_RING / PAGE);

	if (ring == MAP_FAILED)
		return;
	tally(&nr_mapped, 1);
	mprotect(page, PAGE, below(8));
	madvise(page, PAGE, below(26));
	mlock(ring, size);
	refused(getcwd((char *)page, PAGE) ? 0 : -1, EFAULT);
	access((char *)page, F_OK);
	munmap(ring, size);
}

static void do_netlink(int fd)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr genl;
		struct nlattr attr;
		u32 offsets[OPASNC_NR_OFFSETS];
	} request = {
		{ sizeof(request), module.family, NLM_F_REQUEST },
		{ below(OPASNC_CMD_GET_CONTEXT + 2), OPASNC_GENL_VERSION },
		{ NLA_HDRLEN + sizeof(layout), OPASNC_A_LAYOUT },
	};

	memcpy(request.offsets, layout, sizeof(layout));
	scribble(&request.genl, 8);
	scribble(request.offsets, sizeof(layout));
	if (below(2))
		request.header.nlmsg_flags |= NLM_F_DUMP;
	if (below(2))
		request.header.nlmsg_len = NLMSG_HDRLEN + 4 * below(3);
	send(sock, &request, request.header.nlmsg_len, 0);
	/* Some dumps are left unfinished. */
	while (below(16) && recv(sock, room, below(ROOM), MSG_DONTWAIT) > 0)
		tally(&nr_answered,
		      ((struct nlmsghdr *)room)->nlmsg_type == module.family);
}

/* Ending a capture is slow, so it is rare. */
static void do_end(int fd)
{
	int fresh;

	if (!below(32))
		ioctl(fd, OPASNC_IOC_STOP);
	if (below(12))
		return;
	fresh = open_device();
	dup2(fresh, fd);
	close(fresh);
}

static void *flail(void *number)
{
	static void (*const calls[])(int fd) = {
		do_start,   do_exchange, do_exchange, do_ask,
		do_unknown, do_map,	 do_netlink,  do_end,
	};

	state = seed * THREADS + (uintptr_t)number;
	sock = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	room = mmap(NULL, ROOM + PAGE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(!mprotect(room + ROOM, PAGE, PROT_NONE));
	for (u32 i = 0; i < nr_calls / THREADS; i++)
		calls[below(ARRAY_SIZE(calls))](devices[below(DEVICES)]);
	return NULL;
}

/* A capture runs throughout, so that the layout cannot be changed. */
void case_careless(u32 count)
{
	pthread_t threads[THREADS];
	struct reader reader;

	reader_start(&reader, all_packets());
	nr_calls = count;
	for (int i = 0; i < DEVICES; i++)
		devices[i] = open_device();
	for (uintptr_t i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, flail, (void *)i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	reader_finish(&reader);
	printf("%u calls: %llu starts, %llu blocks, %llu mappings, %llu answers\n",
	       count, nr_started, nr_taken, nr_mapped, nr_answered);
	require(nr_started && nr_mapped && nr_answered);
}
