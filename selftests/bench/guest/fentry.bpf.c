// SPDX-License-Identifier: GPL-2.0
/*
 * A peer: the least that a BPF program must do to capture what hfi1 receives.
 * It is told the packets' size and header length, looks for no adapter, and
 * wakes its reader only when a quarter of the ring is waiting.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#define RING_BYTES (64 << 20)
#define HEADER_LEN 20
#define RHF_LEN 8
#define ICRC_LEN 4

struct hfi1_packet {
	void *ebuf;
	void *rhf_addr;
} __attribute__((preserve_access_index));

struct record {
	__u64 time;
	__u8 header_and_rhf[HEADER_LEN + RHF_LEN];
	__u8 payload[];
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_BYTES);
} ring SEC(".maps");

const volatile __u32 packet_len;
__u32 waiting;

SEC("fentry/process_receive_ib")
int BPF_PROG(receive, struct hfi1_packet *packet)
{
	__u32 len = packet_len - HEADER_LEN - ICRC_LEN;
	__u64 wake = BPF_RB_NO_WAKEUP;
	struct record *record;

	record = bpf_ringbuf_reserve(&ring, sizeof(*record) + len, 0);
	if (!record)
		return 0;
	record->time = bpf_ktime_get_ns();
	bpf_probe_read_kernel(record->header_and_rhf, HEADER_LEN + RHF_LEN,
			      packet->rhf_addr - HEADER_LEN);
	bpf_probe_read_kernel(record->payload, len, packet->ebuf);
	waiting += sizeof(*record) + len;
	if (waiting > RING_BYTES / 4) {
		waiting = 0;
		wake = BPF_RB_FORCE_WAKEUP;
	}
	bpf_ringbuf_submit(record, wake);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
