// SPDX-License-Identifier: GPL-2.0
/* Memory that is stale, or short. */
#include <sys/stat.h>

#include "reader.h"

#define POISON "POISONED"
#define SECRET "SECRETLY"
#define CGROUP "/sys/fs/cgroup/misuse"
#define MIB (1 << 20)

/* The pages freed last are the first to be handed out again. */
static void poison_free_memory(size_t size)
{
	u64 *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(memory != MAP_FAILED);
	for (size_t i = 0; i < size / sizeof(*memory); i++)
		memcpy(&memory[i], POISON, sizeof(*memory));
	munmap(memory, size);
}

static bool ring_holds(const struct reader *reader, const char *text)
{
	return memmem(reader->ring, reader_size(reader), text, strlen(text));
}

/* Blocks that have been filled once at most hold records, and then zeros. */
static void require_zero_tails(const struct reader *reader)
{
	for (u32 index = 0; index < reader->args.nr_blocks; index++) {
		const u8 *block =
			reader->ring + index * reader->args.block_size;
		u32 at = 0;

		for (u32 i = 0; i < reader->nr_held; i++)
			if (reader->taken[i].index == index)
				at = reader->taken[i].len;
		for (; at < reader->args.block_size; at++)
			require(!block[at]);
	}
}

static void send_odd_lengths(const char *text, u32 count)
{
	for (u32 i = 0; i < count; i++)
		send_datagram(text, i < 20 ? i : random_below(&seed, 1900));
}

/*
 * The secret crosses before the captures begin, and stays in the driver's
 * buffers. The cable makes some later packets claim more bytes than they have.
 */
void case_stale(u32 count)
{
	struct opasnc_start args = all_packets();
	struct reader fresh, reused, headers;

	for (int i = 0; i < 300; i++)
		send_datagram(SECRET, 1900);
	require(!system("ping -qc1 -W60 10.0.0.2 >/dev/null"));
	require(!system("lab cable length from=0 every=3 claim=16380"));

	poison_free_memory(16 * MIB);
	reader_start(&reused, args);
	args.ring_bytes = MIB;
	reader_start(&fresh, args);
	args.flags |= OPASNC_F_HEADERS;
	reader_start(&headers, args);
	while (count--) {
		send_odd_lengths("payload of ours", 40);
		reader_exchange(&reused);
	}
	require(!ioctl(fresh.fd, OPASNC_IOC_STOP));
	reader_exchange(&fresh);
	require_zero_tails(&fresh);
	require(ring_holds(&fresh, "payload of ours"));
	require(!ring_holds(&headers, "payload of ours"));

	for (struct reader **r =
		     (struct reader *[]){ &fresh, &reused, &headers, NULL };
	     *r; r++) {
		require(!ring_holds(*r, POISON) && !ring_holds(*r, SECRET));
		reader_finish(*r);
	}
}

static long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long number;

	require(file && fscanf(file, "%ld", &number) == 1);
	fclose(file);
	return number;
}

/* The ring is charged to its owner, who is refused one too large, and lives. */
void case_cgroup(u32 count)
{
	struct opasnc_start args = all_packets();
	struct reader reader;

	mkdir(CGROUP, 0755);
	require(write_file(CGROUP "/memory.max", "16M"));
	require(write_file(CGROUP "/cgroup.procs", "0"));
	args.ring_bytes = 8 * MIB;
	reader_start(&reader, args);
	require(read_number(CGROUP "/memory.current") >= 8 * MIB);
	require(try_start(args) == ENOMEM);
	reader_finish(&reader);
	require(read_number(CGROUP "/memory.current") < 2 * MIB);
}
