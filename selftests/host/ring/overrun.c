// SPDX-License-Identifier: GPL-2.0
/* The module's reader of a job's queue, held back by exact numbers of packets. */
#undef __printf
#include <kselftest.h>

#include "shim/job.h"

#define PERIOD (RHF_SEQUENCES * JOB_ENTRIES)

static struct opasnc_adapter adapter;
static struct opasnc_ring ring;
static struct opasnc_tap tap;
static struct job job;

static void receive(u32 packets)
{
	while (packets--)
		job_receive(&job, 64);
}

static void poll_all(void)
{
	u64 fence;

	while (job_poll(&job))
		;
	for (u32 i = opasnc_ring_take(&ring, &fence); i--;)
		opasnc_ring_give(&ring, ring.taken[i].index);
}

/* Start with a reader that has kept up with so many packets. */
static void start(u32 packets)
{
	const struct opasnc_start args = {};

	opasnc_tap_destroy(&tap);
	job_close(&job);
	if (opasnc_tap_init(&tap, &ring, NULL, &args, 0))
		ksft_exit_fail_msg("out of memory\n");
	job_open(&job, &tap);
	while (packets--) {
		receive(1);
		job_poll(&job);
	}
	poll_all();
}

static struct opasnc_counts counts(void)
{
	struct opasnc_counts sum;

	opasnc_tap_counts(&tap, &sum);
	return sum;
}

/* From several places in the queue: is all but @uncounted captured or lost? */
static bool accounts_for(u32 packets, u32 uncounted, bool bound)
{
	static const u32 places[] = { 1,   2,		13,
				      700, JOB_ENTRIES, JOB_ENTRIES + 1 };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		start(places[i]);
		receive(packets);
		poll_all();
		receive(100);
		poll_all();
		if (counts().seen[SNC_INBOUND] + uncounted == job.received &&
		    (!bound || counts().inexact))
			continue;
		ksft_print_msg("%u after %u: saw %llu of %llu\n", packets,
			       places[i], counts().seen[SNC_INBOUND],
			       job.received);
		return false;
	}
	return true;
}

/* Some of these leave the reader in the slot that it was in. */
static bool counts_up_to_a_period(void)
{
	bool right = true;

	for (u32 packets = JOB_ENTRIES - 8; packets < PERIOD; packets += 248)
		right &= accounts_for(packets, 0, false);
	return right &&
	       accounts_for(3 * JOB_ENTRIES - JOB_ENTRIES / 8 - QUEUE_BATCH, 0,
			    false);
}

static bool half_written_entry_is_no_period(void)
{
	start(700);
	receive(JOB_ENTRIES - 1);
	job_receive_header(&job);
	poll_all();
	return counts().captured == job.received &&
	       !counts().lost[OPASNC_LOST_OVERRUN];
}

static bool restart_is_no_period(void)
{
	start(700);
	memset(job.rcd._RCD_HDRQ, 0, JOB_ENTRIES * JOB_ENTRY_WORDS * 8);
	job.received = 0;
	receive(800);
	poll_all();
	return counts().inexact && !counts().lost[OPASNC_LOST_OVERRUN];
}

/* The first packet opens a block, into which the next would be copied directly. */
static bool overwritten_payload_is_left_out(void)
{
	u8 payload[64];

	start(0);
	receive(1);
	job_poll(&job);
	for (int i = 0; i < JOB_ENTRIES * 3 / 4; i++)
		job_receive(&job, 8192);
	job_poll(&job);
	memset(payload, 0x5a, sizeof(payload));
	return counts().cut == QUEUE_BATCH &&
	       counts().captured == 1 + QUEUE_BATCH &&
	       !memmem(ring.data, opasnc_ring_bytes(&ring), payload,
		       sizeof(payload));
}

static bool packet_stirs_the_ring(void)
{
	start(1);
	if (opasnc_ring_stirred(&ring))
		return false;
	receive(1);
	job_poll(&job);
	return opasnc_ring_stirred(&ring);
}

int main(void)
{
	ksft_print_header();
	ksft_set_plan(8);
	nr_cpu_ids = 1;
	adapter.paths = alloc_percpu_gfp(struct opasnc_path_counts, 0);
	tap.adapter = &adapter;
	if (opasnc_ring_init(&ring, 1 << 20))
		ksft_exit_fail_msg("out of memory\n");

	ksft_test_result(counts_up_to_a_period(),
			 "under 13 laps, loss is exact\n");
	ksft_test_result(accounts_for(PERIOD, 0, true),
			 "exactly 13 laps are counted as lost\n");
	ksft_test_result(accounts_for(PERIOD + 1, 0, true) &&
				 accounts_for(PERIOD + JOB_ENTRIES - 2, 0,
					      true),
			 "so they are with part of another lap\n");
	ksft_test_result(accounts_for(2 * PERIOD, PERIOD, true),
			 "26 laps count as at least 13\n");
	ksft_test_result(
		half_written_entry_is_no_period(),
		"an entry that is half overwritten is not taken for 13 laps\n");
	ksft_test_result(restart_is_no_period(), "nor is a restarted queue\n");
	ksft_test_result(
		overwritten_payload_is_left_out(),
		"a payload that was overwritten leaves no trace in the ring\n");
	ksft_test_result(packet_stirs_the_ring(),
			 "the first packet after a silence wakes the reader\n");
	ksft_finished();
}
