// SPDX-License-Identifier: GPL-2.0
/*
 * The module's ring and tap against the tool's merge, under ThreadSanitizer.
 * Each seed is one machine and one schedule; SEED=n SEEDS=1 repeats it.
 */
#undef __printf
#include <kselftest.h>

#include "../../lib/random.h"
#include "fibers.h"
#include "kmod/filter.h"
#include "kmod/record.h"
#include "live/blocks.h"
#include "stream/batch.h"

#define MAX_PRODUCERS (MAX_FIBERS - 1)
#define PACKETS 150
#define FILTERED_LEN 64

/* A packet begins with this, and goes on with bytes that follow from it. */
struct label {
	u32 cpu;
	u32 number;
};

struct reader {
	struct blocks blocks;
	u64 fence;
	u64 last_time;
	u64 records;
	u32 next[MAX_PRODUCERS];
};

static struct opasnc_adapter adapter;
static struct opasnc_ring ring;
static struct opasnc_tap tap;
static u64 seed, nr_filtered[MAX_PRODUCERS];
static u8 bytes[OPA_MAX_LEN + 256];
static int nr_producers, nr_finished;
static struct {
	u64 captured, filtered, lost, offline, woken;
} total;

#define require(condition)                                                   \
	do {                                                                 \
		if (!(condition))                                            \
			ksft_exit_fail_msg("seed %llu, line %d: %s\n", seed, \
					   __LINE__, #condition);            \
	} while (0)

static u32 packet_len(struct label label)
{
	u64 state = seed << 32 | label.cpu << 16 | label.number;

	switch (random_below(&state, 8)) {
	case 0:
		return OPA_MAX_LEN;
	case 1:
		return FILTERED_LEN;
	case 2 ... 3:
		return 8 + 4 * random_below(&state, OPA_MAX_LEN / 4 - 1);
	default:
		return 8 + 4 * random_below(&state, 100);
	}
}

static const u8 *packet_rest(struct label label)
{
	return bytes + (label.cpu * 31 + label.number) % 256;
}

static u32 filter_program(const u32 *words)
{
	return *words != FILTERED_LEN;
}

static void send_packet(struct label label)
{
	u32 len = packet_len(label);
	const struct opasnc_span span[] = {
		{ (const u8 *)&label, sizeof(label) },
		{ packet_rest(label), len - sizeof(label) },
	};
	const struct opasnc_packet pkt = { 0, span, 2, label.cpu & 1, len, len };

	nr_filtered[label.cpu] += tap.filter && len == FILTERED_LEN;
	opasnc_deliver(&adapter, &pkt);
}

/* Now and then the CPU goes offline, with its block part filled. */
static void produce(int cpu)
{
	u64 state = seed + cpu;

	shim_enter(cpu);
	for (u32 number = 0; number < PACKETS; number++) {
		send_packet((struct label){ cpu, number });
		shim_interrupts();
		if (random_below(&state, 40))
			continue;
		shim_leave();
		shim_set_online(cpu, false);
		for (u32 i = random_below(&state, 100); i; i--)
			shim_relax();
		shim_set_online(cpu, true);
		shim_enter(cpu);
	}
	shim_leave();
	__atomic_add_fetch(&nr_finished, 1, __ATOMIC_RELEASE);
}

static void check_record(struct reader *reader, const struct record *rec)
{
	struct opasnc_packet pkt;
	struct opasnc_span span;
	struct label label;

	require(record_time(rec) >= reader->last_time);
	reader->last_time = record_time(rec);
	reader->records++;

	record_packet(rec, &span, &pkt);
	memcpy(&label, span.data, sizeof(label));
	require(label.cpu < nr_producers);
	require(label.number >= reader->next[label.cpu]);
	reader->next[label.cpu] = label.number + 1;
	require(pkt.len == packet_len(label));
	require(pkt.known == min(pkt.len, tap.snaplen));
	require(!memcmp(span.data + sizeof(label), packet_rest(label),
			pkt.known - sizeof(label)));
	for (const u8 *pad = span.data + pkt.known;
	     pad < (const u8 *)record_next(rec); pad++)
		require(!*pad);
}

static void take_blocks(struct reader *reader)
{
	u64 fence;
	u32 count = opasnc_ring_take(&ring, &fence);

	for (u32 i = 0; i < count; i++) {
		require(ring.taken[i].records);
		require(ring.taken[i].first_time >= reader->fence);
		cpus_read_lock();
		total.offline += !cpu_online(ring.taken[i].cpu);
		cpus_read_unlock();
		blocks_add(&reader->blocks, &ring.taken[i]);
	}
	reader->fence = fence;
}

static void read_records(struct reader *reader, u64 fence)
{
	struct item item;

	while (blocks_next(&reader->blocks, fence, &item)) {
		u64 before = reader->records;

		for (const struct record *rec = batch_first(&item.packets);
		     rec != batch_end(&item.packets); rec = record_next(rec))
			check_record(reader, rec);
		require(reader->records - before == item.packets.count);
		require(reader->last_time == item.packets.last_time);
		require(reader->last_time < fence);
		shim_preempt();
	}
}

static void give_blocks(struct blocks *blocks, u64 *state)
{
	while (blocks->nr_done) {
		u32 *which =
			&blocks->done[random_below(state, blocks->nr_done)];

		require(!opasnc_ring_give(&ring, *which));
		require(opasnc_ring_give(&ring, *which) == -EINVAL);
		*which = blocks->done[--blocks->nr_done];
	}
}

static bool all_finished(void)
{
	return __atomic_load_n(&nr_finished, __ATOMIC_ACQUIRE) == nr_producers;
}

/* As poll() with no timeout. If the ring became ready, there was a wake-up. */
static void wait_until_ready(void)
{
	while (!sem_trywait(&ring.wait))
		;
	if (opasnc_ring_ready(&ring))
		return;
	for (bool finished = false; sem_trywait(&ring.wait); shim_relax()) {
		if (finished) {
			require(!opasnc_ring_ready(&ring));
			return;
		}
		finished = all_finished();
	}
	total.woken++;
}

static void check_counts(const struct reader *reader)
{
	struct opasnc_counts counts;
	u64 filtered = 0;

	opasnc_tap_counts(&tap, &counts);
	for (int cpu = 0; cpu < nr_producers; cpu++)
		filtered += nr_filtered[cpu];
	require(counts.captured == reader->records);
	require(counts.filtered == filtered);
	require(counts.seen[SNC_INBOUND] == nr_producers / 2 * PACKETS);
	require(counts.captured + filtered +
			counts.lost[OPASNC_LOST_RING_FULL] ==
		nr_producers * PACKETS);
	require(!counts.first_loss == !counts.lost[OPASNC_LOST_RING_FULL]);
	require(ring.nr_free == ring.nr_blocks);
	total.captured += counts.captured;
	total.filtered += counts.filtered;
	total.lost += counts.lost[OPASNC_LOST_RING_FULL];
}

static void consume(void)
{
	struct opasnc_counts counts;
	struct reader reader = {};
	u64 state = ~seed;
	bool ended;

	blocks_init(&reader.blocks, ring.data, ring.block_size, ring.nr_blocks);
	do {
		if (!random_below(&state, 4))
			wait_until_ready();
		ended = all_finished();
		take_blocks(&reader);
		read_records(&reader, ended ? UINT64_MAX : reader.fence);
		give_blocks(&reader.blocks, &state);
		opasnc_tap_counts(&tap, &counts);
	} while (!ended);
	check_counts(&reader);
	blocks_destroy(&reader.blocks);
}

static void run_fiber(int number)
{
	if (number == nr_producers)
		consume();
	else
		produce(number);
}

static void run_seed(const struct opasnc_filter *filter)
{
	const struct opasnc_start args = { .snaplen = seed % 3 ? 0 : 256 };
	u64 state = seed;

	nr_producers = 1 + random_below(&state, MAX_PRODUCERS);
	nr_node_ids = 1 + seed / 6 % 3;
	nr_finished = 0;
	memset(nr_filtered, 0, sizeof(nr_filtered));
	memset(&ring, 0, sizeof(ring));
	require(!opasnc_ring_init(&ring,
				  OPASNC_MIN_RING << random_below(&state, 5)));
	require(!opasnc_tap_init(&tap, &ring, seed % 2 ? filter : NULL, &args,
				 0));
	opasnc_tap_join(&tap);
	fibers_run(run_fiber, nr_producers + 1, seed);
	opasnc_tap_leave(&tap);
	opasnc_tap_destroy(&tap);
	opasnc_ring_destroy(&ring);
}

int main(void)
{
	const struct opasnc_filter filter = {
		.prog = &(struct bpf_prog){ filter_program },
		.words = alloc_percpu_gfp(struct opasnc_words, 0),
		.needs = U32_MAX,
		.loads = { 1, { OPASNC_META_LEN } },
	};
	u64 first = setting("SEED", 1), count = setting("SEEDS", 150);

	ksft_print_header();
	ksft_set_plan(1);
	nr_cpu_ids = MAX_PRODUCERS;
	tap.adapter = &adapter;
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = random_next(&seed) | 1;
	for (seed = first; seed < first + count; seed++)
		run_seed(&filter);

	ksft_print_msg("%llu captured, %llu filtered out, %llu lost\n",
		       total.captured, total.filtered, total.lost);
	ksft_print_msg("%llu blocks from offline CPUs, %llu wake-ups\n",
		       total.offline, total.woken);
	ksft_test_result(count < 50 ||
				 (total.lost && total.offline && total.woken),
			 "order and counts hold in %llu schedules\n", count);
	ksft_finished();
}

const char *__tsan_default_options(void)
{
	return "halt_on_error=1";
}
