// SPDX-License-Identifier: GPL-2.0
/* The ring's mapping: never writable, and safe to split, move and copy. */
#include <signal.h>

#include "reader.h"

static void start_with_packet(struct reader *reader)
{
	reader_start(reader, our_datagrams());
	send_datagram("mapped", 100);
	reader_await(reader, 1);
	reader_exchange(reader);
	require(!*reader->held);
}

static void find_packet(void *ring)
{
	require(memmem(ring, PAGE, "mapped", 6));
}

void case_protection(u32 count)
{
	const int writable = PROT_READ | PROT_WRITE;
	int memory = open("/proc/self/mem", O_RDWR);
	int zero = open("/dev/zero", O_RDONLY);
	struct reader reader;
	size_t size;
	int fd;

	start_with_packet(&reader);
	size = reader_size(&reader);
	fd = reader.fd;
	refused(mmap(NULL, size, writable, MAP_SHARED, fd, 0), EPERM);
	refused(mmap(NULL, size, writable, MAP_PRIVATE, fd, 0), EPERM);
	refused(mmap(NULL, size + PAGE, PROT_READ, MAP_SHARED, fd, 0), EINVAL);
	refused(mmap(NULL, size - PAGE, PROT_READ, MAP_SHARED, fd, 0), EINVAL);
	refused(mmap(NULL, size, PROT_READ, MAP_SHARED, fd, PAGE), EINVAL);
	refused(mprotect(reader.ring, size, writable), EACCES);
	refused(mprotect(reader.ring, size, PROT_READ | PROT_EXEC), EACCES);
	refused(read(zero, reader.ring, PAGE), EFAULT);
	refused(pwrite(memory, "x", 1, (uintptr_t)reader.ring), EIO);
	find_packet(reader.ring);
	reader_finish(&reader);
}

static void *move(void *from, size_t len)
{
	void *to =
		mmap(NULL, len, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(mremap(from, len, len, MREMAP_MAYMOVE | MREMAP_FIXED, to) ==
		to);
	return to;
}

void case_mappings(u32 count)
{
	struct reader reader;
	size_t size;
	u8 *other;

	start_with_packet(&reader);
	size = reader_size(&reader);
	other = mmap(NULL, size, PROT_READ, MAP_SHARED, reader.fd, 0);
	require(other != MAP_FAILED);
	refused(mremap(other, size, 2 * size, MREMAP_MAYMOVE), EFAULT);

	/* With no huge pages, the kernel would try for ever to split a large one. */
	require(!madvise(other + PAGE, PAGE, MADV_COLD) || errno == EINVAL);

	require(wait_child(start_child(find_packet, other)) == 128 + SIGSEGV);
	require(!madvise(other, size, MADV_DOFORK));
	require(!wait_child(start_child(find_packet, other)));

	require(!munmap(other + PAGE, PAGE));
	other = move(other, PAGE);
	reader_finish(&reader);
	find_packet(other);
}

/* A mapping that outlives its file keeps the module, and then lets it go. */
void case_pinned(u32 count)
{
	struct reader reader;

	start_with_packet(&reader);
	refused(unload_module(), EWOULDBLOCK);
	close(reader.fd);
	require(!munmap(reader.ring + PAGE, reader_size(&reader) - PAGE));
	send_datagram("x", 100);
	refused(unload_module(), EWOULDBLOCK);
	find_packet(reader.ring);
	require(!munmap(reader.ring, PAGE));
	require(!unload_module());
	require(!load_module());
	find_module();
}
