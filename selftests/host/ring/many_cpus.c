// SPDX-License-Identifier: GPL-2.0
/* The module's ring on machines with hundreds of CPUs and several nodes. */
#undef __printf
#include <kselftest.h>

#include "kmod/record.h"

#define MIB (1ULL << 20)
#define DEFAULT_RING (64 * MIB)

static struct opasnc_adapter adapter;
static struct opasnc_ring ring;
static struct opasnc_tap tap;

static void start(unsigned int cpus, unsigned int nodes, u64 bytes)
{
	const struct opasnc_start args = {};

	nr_cpu_ids = cpus;
	nr_node_ids = nodes;
	memset(&ring, 0, sizeof(ring));
	if (opasnc_ring_init(&ring, bytes) ||
	    opasnc_tap_init(&tap, &ring, NULL, &args, 0))
		ksft_exit_fail_msg("out of memory\n");
	opasnc_tap_join(&tap);
}

static void stop(void)
{
	opasnc_tap_leave(&tap);
	opasnc_tap_destroy(&tap);
	opasnc_ring_destroy(&ring);
}

static void send_from(int cpu, u32 len)
{
	static const u8 bytes[OPA_MAX_LEN];
	const struct opasnc_span span = { bytes, len };
	const struct opasnc_packet pkt = { 0, &span, 1, SNC_OUTBOUND, len, len };

	shim_enter(cpu);
	opasnc_deliver(&adapter, &pkt);
	shim_leave();
}

static u64 lost(void)
{
	struct opasnc_counts counts;

	opasnc_tap_counts(&tap, &counts);
	return counts.lost[OPASNC_LOST_RING_FULL];
}

static u32 take(void)
{
	u64 fence;

	return opasnc_ring_take(&ring, &fence);
}

/* Returns how many records there were. */
static u64 read_all(void)
{
	u64 records = 0;

	for (u32 i = take(); i--;) {
		records += ring.taken[i].records;
		opasnc_ring_give(&ring, ring.taken[i].index);
	}
	return records;
}

static bool was_woken(void)
{
	return !sem_trywait(&ring.wait);
}

/* The reader comes by its timer alone, and has no cause to come sooner. */
static void now_and_then(unsigned int cpus, u64 bytes)
{
	u64 records = 0;

	start(cpus, 2, bytes);
	for (int round = 0; round < 4; round++) {
		for (unsigned int n = 0; n < 10 * cpus; n++)
			send_from(n % cpus, 64);
		records += read_all();
	}
	ksft_test_result(records == 40 * cpus && !lost() && !was_woken(),
			 "%u CPUs lose nothing in %llu MiB\n", cpus,
			 bytes / MIB);
	stop();
}

static void one_busy_among_many(void)
{
	start(512, 2, DEFAULT_RING);
	for (int cpu = 0; cpu < 512; cpu++)
		send_from(cpu, 64);
	for (u64 sent = 0; sent < DEFAULT_RING / 2; sent += 2048)
		send_from(0, 2048);
	ksft_test_result(
		!lost() && was_woken(),
		"beside 511 quiet CPUs, a busy one has half the ring\n");
	stop();
}

static void fewer_blocks_than_cpus(void)
{
	u64 records = 0;

	start(256, 1, 4 * MIB);
	for (int n = 0; n < 1024; n++) {
		send_from(n % 256, 64);
		if (was_woken())
			records += read_all();
	}
	ksft_test_result(
		records + read_all() == 1024 && !lost(),
		"the reader is woken before open blocks use up the ring\n");
	stop();
}

static bool is_local(const struct opasnc_block *block)
{
	size_t page = (size_t)block->index * ring.block_size / PAGE_SIZE;

	return ring.pages[page] ==
	       alloc_pages_node(cpu_to_node(block->cpu), 0, 0);
}

static void numa(void)
{
	u32 local = 0;

	start(64, 4, DEFAULT_RING);
	for (int round = 0; round < 3; round++) {
		for (int cpu = 0; cpu < 64; cpu++)
			send_from(cpu * 7 % 64, 64);
		for (u32 i = take(); i--;) {
			local += is_local(&ring.taken[i]);
			opasnc_ring_give(&ring, ring.taken[i].index);
		}
	}
	ksft_test_result(local == 3 * 64, "a CPU gets its own node's blocks\n");

	while (!lost())
		send_from(3, 8192);
	ksft_test_result(
		take() == ring.nr_blocks,
		"it takes the other nodes' before it loses a packet\n");
	stop();
}

int main(void)
{
	ksft_print_header();
	ksft_set_plan(8);
	tap.adapter = &adapter;
	now_and_then(384, DEFAULT_RING);
	now_and_then(512, DEFAULT_RING);
	now_and_then(1024, DEFAULT_RING);
	now_and_then(256, 256 * OPASNC_MIN_RING);
	one_busy_among_many();
	fewer_blocks_than_cpus();
	numa();
	ksft_finished();
}
