// SPDX-License-Identifier: GPL-2.0
/* The lab's guest, as the cases use it. */
#include <arpa/inet.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "live/layout.h"
#include "reader.h"

#define DISCARD_PORT 9
#define UDP_PORTS OPASNC_LOAD(OPASNC_LAYER_IPOIB, 24)

struct module module;
u32 layout[OPASNC_NR_OFFSETS];

static struct opasnc_start adapters;

static void got_adapter(struct nlattr *const *attrs, void *data)
{
	adapters.adapters[adapters.nr_adapters++] =
		nla_get_u32(attrs[OPASNC_A_ID]);
}

static void got_driver(struct nlattr *const *attrs, void *data)
{
	nla_memcpy(layout, attrs[OPASNC_A_LAYOUT], sizeof(layout));
}

/* Reading the kernel's BTF is slow in a guest, so it is done once. */
void find_module(void)
{
	bool known = module.sock;

	if (known)
		module_disconnect(&module);
	require(!module_connect(&module));
	adapters.nr_adapters = 0;
	require(!module_get(&module, OPASNC_CMD_GET_ADAPTER, got_adapter,
			    NULL));
	if (known) {
		require(!module_set_layout(&module, layout));
		return;
	}
	require(!layout_supply(&module, NULL));
	require(!module_get(&module, OPASNC_CMD_GET_DRIVER, got_driver, NULL));
}

int load_module(void)
{
	static size_t size;
	static void *image;

	if (!image) {
		int fd = open(getenv("OPASNC_MODULE"), O_RDONLY);

		size = lseek(fd, 0, SEEK_END);
		image = malloc(size);
		require(image && pread(fd, image, size, 0) == size);
		close(fd);
	}
	return syscall(SYS_init_module, image, size, "");
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "opasnc_tap", O_NONBLOCK);
}

int open_device(void)
{
	int fd = open(DEVICE, O_RDWR);

	require(fd >= 0);
	return fd;
}

int try_start(struct opasnc_start args)
{
	int fd = open(DEVICE, O_RDONLY);
	int error = ioctl(fd, OPASNC_IOC_START, &args) ? errno : 0;

	close(fd);
	return error;
}

struct opasnc_start all_packets(void)
{
	struct opasnc_start args = adapters;

	args.ring_bytes = OPASNC_MIN_RING;
	args.flags = OPASNC_F_USER;
	return args;
}

struct opasnc_start our_datagrams(void)
{
	static const struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, UDP_PORTS),
		BPF_JUMP(BPF_JMP | BPF_JEQ, DISCARD_PORT * 0x10001, 0, 1),
		BPF_STMT(BPF_RET, 1),
		BPF_STMT(BPF_RET, 0),
	};
	struct opasnc_start args = all_packets();

	args.nr_adapters = 1;
	args.flags = 0;
	args.filter = (uintptr_t)filter;
	args.filter_len = ARRAY_SIZE(filter);
	return args;
}

void send_datagram(const char *text, size_t len)
{
	struct sockaddr_in address = { AF_INET, htons(DISCARD_PORT) };
	size_t period = strlen(text);
	static int sock;
	char data[PAGE];

	if (!sock) {
		sock = socket(AF_INET, SOCK_DGRAM, 0);
		require(!bind(sock, (void *)&address, sizeof(address)));
	}
	for (size_t i = 0; i < len; i++)
		data[i] = text[i % period];
	address.sin_addr.s_addr = inet_addr("10.0.0.2");
	require(sendto(sock, data, len, 0, (void *)&address, sizeof(address)) ==
		len);
}

bool write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool written = write(fd, text, strlen(text)) > 0;

	close(fd);
	return written;
}

void run_on_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	require(!sched_setaffinity(0, sizeof(set), &set));
}

pid_t start_child(void (*fn)(void *data), void *data)
{
	pid_t pid;

	random_next(&seed);
	fflush(stdout);
	pid = fork();
	require(pid >= 0);
	if (pid)
		return pid;
	seed = random_next(&seed);
	fn(data);
	exit(0);
}

int wait_child(pid_t pid)
{
	int status;

	require(waitpid(pid, &status, 0) == pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
