/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The user API of opasnc_tap.
 *
 * Captures
 * ========
 *
 * One open of /dev/opasnc is one capture. The open needs CAP_NET_RAW in the
 * initial user namespace, and so does OPASNC_IOC_START.
 *
 *	OPASNC_IOC_START	once: choose adapters, filter and ring; go live
 *	mmap			the whole ring, read-only and shared
 *	poll			POLLIN: a quarter of the ring waits to be read,
 *					or free blocks are running out
 *				POLLPRI: a change of owner waits to be read
 *				POLLMSG: since the last exchange, a packet was
 *					captured or lost, or a port went up
 *					or down or changed its LID
 *				POLLHUP: the capture has ended
 *				POLLERR: it has not started
 *	OPASNC_IOC_EXCHANGE	give blocks back, and take the filled ones
 *	OPASNC_IOC_COUNTS	account for one adapter's packets
 *	OPASNC_IOC_STOP		end the capture; one more exchange drains it
 *	OPASNC_IOC_REASON	why it could not start, or why it ended
 *	OPASNC_IOC_OWNER	who has a QP or a user context now
 *	OPASNC_IOC_NEXT_OWNER	take the oldest change of owner
 *	close
 *
 * The ring is a pool of equal blocks. A CPU takes one and fills it with
 * finished ERF records of type 28, in time order. A block that the reader has
 * taken is its own until it gives it back, which it may do in any order. When
 * no block is free, the new packet is counted as lost. A reader makes an
 * exchange on a timer too, since a few packets raise no POLLIN. It can do
 * without that timer until POLLMSG.
 *
 * Reserved fields must be zero. A structure never changes: a new one gets a
 * new ioctl number.
 *
 * Owners
 * ======
 *
 * A capture's first OPASNC_IOC_NEXT_OWNER begins a queue. From then on it gets
 * an entry when a QP becomes ready to receive or is reset, and when a process
 * opens or closes a user context. The call fails with EAGAIN if the queue is
 * empty, and once with EOVERFLOW at the place where entries did not fit.
 *
 * OPASNC_IOC_OWNER tells of older ones. Give it adapter and number for a QP,
 * which RDMA netlink lists. With OPASNC_OWNER_CONTEXT in flags, it finds the
 * first context from number and subcontext on. It fails with ENOENT if there is
 * none. It needs a capture that has started, or else CAP_NET_RAW.
 *
 * Filters
 * =======
 *
 * A filter is classic BPF, and a packet is captured if it returns non-zero.
 * The one way to read the packet is BPF_LD | BPF_W | BPF_ABS, from:
 *
 *	OPASNC_META_*			a fact about the packet
 *	OPASNC_LOAD(layer, offset)	a big-endian word of that layer, at a
 *					multiple of 4; 0 if it is not there
 *	... | OPASNC_LOAD_LE		the same word, little-endian
 *	OPASNC_LAYER_LEN(layer)		bytes from the layer's start to the
 *					packet's last four; 0 if it is absent
 *
 * A program that begins by loading OPASNC_META_LAYERS, and returns 0 when a
 * BPF_JSET on it fails, is not run for packets that lack those layers.
 *
 * Generic netlink
 * ===============
 *
 * The family OPASNC_GENL_NAME carries what belongs to the whole module. Every
 * command needs CAP_NET_RAW in the initial user namespace.
 *
 * OPASNC_CMD_GET_DRIVER
 *	Returns VERSION and the LAYOUT, built in or supplied, with PROBLEM if hfi1
 *	is not loaded or cannot be tapped.
 * OPASNC_CMD_SET_LAYOUT
 *	Takes LAYOUT, which lasts until hfi1 unloads or it is found not to fit.
 *	It needs CAP_SYS_RAWIO, and fails with EPERM under lockdown. While a
 *	capture runs, another layout than the one in use fails with EBUSY.
 * OPASNC_CMD_GET_ADAPTER (dump)
 *	Returns ID, NAME, BUS and PATHS for each adapter, with PROBLEM if it
 *	cannot be tapped.
 * OPASNC_CMD_GET_CAPTURE (dump)
 *	Returns ID, NAME (of the adapter), PID, COMM, RING_BYTES and COUNTS for
 *	each adapter of each running capture. A caller in a PID namespace gets
 *	only the captures that were started there.
 * OPASNC_CMD_GET_CONTEXT (dump)
 *	Returns NAME (of the adapter) and ID for each user context, with PID and
 *	COMM if the caller can see the process that has it.
 */
#ifndef _UAPI_LINUX_OPASNC_H
#define _UAPI_LINUX_OPASNC_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define OPASNC_DEVICE "opasnc"

#define OPASNC_MAX_CAPTURES 32
#define OPASNC_MAX_ADAPTERS 16
#define OPASNC_MIN_RING (64ULL << 10)
#define OPASNC_MAX_RING (16ULL << 30)
#define OPASNC_MAX_INSNS 4096
#define OPASNC_MAX_LOADS 96 /* different addresses in one filter */

enum opasnc_layer {
	OPASNC_LAYER_9B,
	OPASNC_LAYER_16B,
	OPASNC_LAYER_FM, /* the two QP numbers of a 16B management packet */
	OPASNC_LAYER_GRH,
	OPASNC_LAYER_BTH,
	OPASNC_LAYER_DETH,
	OPASNC_LAYER_RETH,
	OPASNC_LAYER_AETH,
	OPASNC_LAYER_ATOMIC,
	OPASNC_LAYER_ATOMIC_ACK,
	OPASNC_LAYER_IMM,
	OPASNC_LAYER_IETH,
	OPASNC_LAYER_KDETH, /* with the 28 bytes of PSM2, OPX or TID RDMA */
	OPASNC_LAYER_PAYLOAD,
	OPASNC_LAYER_MAD, /* the payload, if it is sent to QP 0 or 1 */
	OPASNC_LAYER_IPOIB, /* the payload, if it begins as IPoIB does */
	OPASNC_LAYER_TCP, /* these four: in IPoIB, and no later fragment */
	OPASNC_LAYER_UDP,
	OPASNC_LAYER_ICMP,
	OPASNC_LAYER_ICMPV6,
	OPASNC_NR_LAYERS
};

#define OPASNC_LOAD_OFFSET 0x00ffc
#define OPASNC_LOAD_LAYER_SHIFT 12
#define OPASNC_LOAD_LE 0x100000
#define OPASNC_LOAD_LEN 0x200000
#define OPASNC_LOAD_META 0x400000

#define OPASNC_LOAD(layer, offset) \
	((layer) << OPASNC_LOAD_LAYER_SHIFT | (offset))
#define OPASNC_LAYER_LEN(layer) OPASNC_LOAD(layer, OPASNC_LOAD_LEN)

#define OPASNC_META_LAYERS (OPASNC_LOAD_META | 0) /* a bit for each present */
#define OPASNC_META_LEN (OPASNC_LOAD_META | 4) /* on the wire, with the ICRC */
#define OPASNC_META_DIRECTION (OPASNC_LOAD_META | 8) /* 0 out, 1 in */
#define OPASNC_META_WORD_LOW (OPASNC_LOAD_META | 12) /* of the PBC or RHF */
#define OPASNC_META_WORD_HIGH (OPASNC_LOAD_META | 16)

/* Keep management packets whole, and cut the others after their headers. */
#define OPASNC_F_HEADERS 0x1
/* Read user contexts' receive queues too; ENODATA if they cannot be found. */
#define OPASNC_F_USER 0x2
/* With OPASNC_F_USER: begin with what those queues still hold. */
#define OPASNC_F_BACKLOG 0x4
/*
 * With OPASNC_F_HEADERS: of the first packet of an RC send, write or read, keep
 * this much payload too. Protocols above RC have their headers there, and
 * applications their data.
 */
#define OPASNC_F_MESSAGE_START 0x10
#define OPASNC_MESSAGE_START 768U
/* With OPASNC_F_USER: spin on poll_cpu in place of sleeping between looks. */
#define OPASNC_F_POLL_CPU 0x8

/**
 * struct opasnc_start - argument of OPASNC_IOC_START
 * @ring_bytes: size of the ring, rounded down to whole blocks. It is charged
 *	to the caller's memory cgroup. A packet holds a block until the next
 *	exchange, so give it OPASNC_MIN_RING for each CPU at least.
 * @host_id: 48 bits for each record's host id extension
 * @filter: address of the filter's struct sock_filter array
 * @filter_len: its length in instructions; 0 for no filter
 * @snaplen: packet bytes to keep, rounded up to 8; 0 for all
 * @flags: OPASNC_F_*
 * @poll_cpu: see OPASNC_F_POLL_CPU, which needs CAP_SYS_NICE
 * @nr_adapters: entries used in @adapters
 * @reserved: zero
 * @adapters: ids from OPASNC_CMD_GET_ADAPTER. The records of entry n carry
 *	source id 1 + n / 4 and interface n % 4.
 * @block_size: out: bytes in a block; block n lies at n * @block_size
 * @nr_blocks: out: blocks in the ring
 * @clock_offset: out: what is added to CLOCK_MONOTONIC to stamp a record, in
 *	nanoseconds
 *
 * After a failure, OPASNC_IOC_REASON may say more, and the call may be tried
 * again. After a success it fails with EBUSY.
 */
struct opasnc_start {
	__u64 ring_bytes;
	__u64 host_id;
	__u64 filter;
	__u32 filter_len;
	__u32 snaplen;
	__u32 flags;
	__u32 poll_cpu;
	__u32 nr_adapters;
	__u32 reserved;
	__u32 adapters[OPASNC_MAX_ADAPTERS];
	__u32 block_size;
	__u32 nr_blocks;
	__s64 clock_offset;
};

/**
 * struct opasnc_block - a filled block; it holds at least one record
 * @first_time: ERF time of its first record
 * @last_time: ERF time of its last
 * @index: its number in the ring
 * @len: bytes of records
 * @records: how many records
 * @cpu: who filled it. One CPU's blocks come in time order.
 */
struct opasnc_block {
	__u64 first_time;
	__u64 last_time;
	__u32 index;
	__u32 len;
	__u32 records;
	__u32 cpu;
};

/**
 * struct opasnc_exchange - argument of OPASNC_IOC_EXCHANGE
 * @give: address of an array of __u32, the numbers of blocks to give back
 * @take: address of room for as many struct opasnc_block as the ring has
 *	blocks; or 0 to only give, which leaves the other fields alone
 * @nr_give: entries in @give. One that the reader does not hold fails the call
 *	with EINVAL; those before it are given back.
 * @nr_take: out: entries written to @take
 * @fence: out: an ERF time. Every record older than it has now been handed out.
 *	Newer ones may have been too.
 * @ended: out: 1 if the capture has ended and these are its last blocks
 * @reserved: zero
 */
struct opasnc_exchange {
	__u64 give;
	__u64 take;
	__u32 nr_give;
	__u32 nr_take;
	__u64 fence;
	__u32 ended;
	__u32 reserved;
};

enum opasnc_loss {
	OPASNC_LOST_RING_FULL, /* no block was free */
	OPASNC_LOST_NO_HEADER, /* sent from a header stored before the capture */
	OPASNC_LOST_UNREADABLE, /* its description made no sense, or no RAM */
	OPASNC_LOST_OVERRUN, /* overwritten in a user context's queue */
	OPASNC_NR_LOSSES
};

/**
 * struct opasnc_counts - one adapter's packets since a capture began
 * @seen: by direction, 0 out and 1 in. The two add up to @filtered + @captured
 *	+ all of @lost.
 * @filtered: rejected by the filter
 * @captured: written to the ring
 * @lost: by enum opasnc_loss; the rest is reserved
 * @first_loss: ERF time of the first loss, or 0
 * @last_loss: ERF time of the last
 * @cut: captured with less than was asked for, because the payload was out of
 *	reach or could not be trusted
 * @inexact: overruns of which only a lower bound is in @lost
 * @backlog: inbound packets in @seen that arrived before the capture began
 */
struct opasnc_counts {
	__u64 seen[2];
	__u64 filtered;
	__u64 captured;
	__u64 lost[8];
	__u64 first_loss;
	__u64 last_loss;
	__u64 cut;
	__u64 inexact;
	__u64 backlog;
};

/**
 * struct opasnc_get_counts - argument of OPASNC_IOC_COUNTS
 * @slot: an index into opasnc_start.adapters
 * @reserved: zero
 * @counts: out: final once the capture has ended
 */
struct opasnc_get_counts {
	__u32 slot;
	__u32 reserved;
	struct opasnc_counts counts;
};

/**
 * struct opasnc_reason - argument of OPASNC_IOC_REASON
 * @text: out: one line; empty if nothing has gone wrong
 */
struct opasnc_reason {
	char text[256];
};

/* It is a user context, not a QP. */
#define OPASNC_OWNER_CONTEXT 0x1
/* It has been given up, and nothing is said of who had it. */
#define OPASNC_OWNER_ENDED 0x2
/* The process is not in its parent's cgroups. */
#define OPASNC_OWNER_PLACED 0x4

/**
 * struct opasnc_owner - argument of OPASNC_IOC_OWNER and OPASNC_IOC_NEXT_OWNER
 * @time: ERF time of the change, by the capture's clock; 0 if it is no change
 * @started: differs between processes that have had the same @pid
 * @adapter: an id from OPASNC_CMD_GET_ADAPTER
 * @flags: OPASNC_OWNER_*
 * @number: the QP's or the context's
 * @subcontext: which share of a context
 * @peer_lid: of a connected QP, or 0
 * @peer_qp: likewise
 * @pid: the process. If it is 0, a module has the QP, or else the process is
 *	outside the caller's PID namespace and nothing is said of it.
 * @uid: its real user id, in the initial user namespace
 * @name: the process's name for itself, or the module's
 * @cgroups: the paths of the process's cgroups, each ending in a newline; those
 *	that are a root or do not fit are left out
 */
struct opasnc_owner {
	__u64 time;
	__u64 started;
	__u32 adapter;
	__u32 flags;
	__u32 number;
	__u32 subcontext;
	__u32 peer_lid;
	__u32 peer_qp;
	__u32 pid;
	__u32 uid;
	char name[32];
	char cgroups[432];
};

#define OPASNC_IOC_MAGIC 0xb9
#define OPASNC_IOC_START _IOWR(OPASNC_IOC_MAGIC, 0x80, struct opasnc_start)
#define OPASNC_IOC_EXCHANGE \
	_IOWR(OPASNC_IOC_MAGIC, 0x81, struct opasnc_exchange)
#define OPASNC_IOC_COUNTS \
	_IOWR(OPASNC_IOC_MAGIC, 0x82, struct opasnc_get_counts)
#define OPASNC_IOC_STOP _IO(OPASNC_IOC_MAGIC, 0x83)
#define OPASNC_IOC_REASON _IOR(OPASNC_IOC_MAGIC, 0x84, struct opasnc_reason)
#define OPASNC_IOC_OWNER _IOWR(OPASNC_IOC_MAGIC, 0x85, struct opasnc_owner)
#define OPASNC_IOC_NEXT_OWNER _IOR(OPASNC_IOC_MAGIC, 0x86, struct opasnc_owner)

#define OPASNC_GENL_NAME "opasnc"
#define OPASNC_GENL_VERSION 1

enum opasnc_cmd {
	OPASNC_CMD_UNSPEC,
	OPASNC_CMD_GET_DRIVER,
	OPASNC_CMD_SET_LAYOUT,
	OPASNC_CMD_GET_ADAPTER,
	OPASNC_CMD_GET_CAPTURE,
	OPASNC_CMD_GET_CONTEXT,
};

enum opasnc_attr {
	OPASNC_A_UNSPEC,
	OPASNC_A_PAD,
	OPASNC_A_VERSION, /* string: the module's */
	OPASNC_A_PROBLEM, /* string */
	OPASNC_A_LAYOUT, /* __u32[OPASNC_NR_OFFSETS] */
	OPASNC_A_ID, /* u32 */
	OPASNC_A_NAME, /* string: an RDMA device's name */
	OPASNC_A_BUS, /* string: a PCI address */
	OPASNC_A_PATHS, /* __u64[OPASNC_NR_PATHS] */
	OPASNC_A_PID, /* u32 */
	OPASNC_A_COMM, /* string */
	OPASNC_A_RING_BYTES, /* u64 */
	OPASNC_A_COUNTS, /* struct opasnc_counts */
	OPASNC_NR_ATTRS
};

/* The ways through the driver. Packets count while any capture is running. */
enum opasnc_path {
	OPASNC_PATH_RX_VERBS,
	OPASNC_PATH_RX_BYPASS,
	OPASNC_PATH_RX_ERROR,
	OPASNC_PATH_RX_INVALID,
	OPASNC_PATH_RX_EAGER,
	OPASNC_PATH_RX_EXPECTED,
	OPASNC_PATH_RX_IPOIB,
	OPASNC_PATH_RX_VNIC,
	OPASNC_PATH_RX_USER,
	OPASNC_PATH_PIO,
	OPASNC_PATH_PIO_SEGMENTED,
	OPASNC_PATH_PIO_NESTED, /* either kind, inside a segmented send */
	OPASNC_PATH_SDMA,
	OPASNC_PATH_SDMA_AHG_STORE,
	OPASNC_PATH_SDMA_AHG_UPDATE,
	OPASNC_NR_PATHS
};

/*
 * Byte offsets of members of hfi1's structures. Those from OPASNC_OFF_USER on
 * serve user contexts alone. If one that is used is OPASNC_OFF_UNKNOWN, the
 * module searches for them all.
 */
enum opasnc_offset {
	OPASNC_OFF_PACKET_EBUF,
	OPASNC_OFF_PACKET_RCD,
	OPASNC_OFF_PACKET_RHF_ADDR,
	OPASNC_OFF_PACKET_RSIZE,
	OPASNC_OFF_RCD_DD,
	OPASNC_OFF_SDE_DD,
	OPASNC_OFF_PBUF_SC,
	OPASNC_OFF_SC_DD,
	OPASNC_OFF_USER,
	OPASNC_OFF_RCD_HDRQ = OPASNC_OFF_USER,
	OPASNC_OFF_RCD_HDRQ_CNT, /* not used */
	OPASNC_OFF_RCD_HDRQ_ENTSIZE, /* not used */
	OPASNC_OFF_RCD_EGR_TIDS,
	OPASNC_OFF_RCD_EGR_ALLOCED,
	OPASNC_OFF_RCD_EGR_TID_SIZE,
	OPASNC_OFF_RCD_CTXT, /* not used */
	OPASNC_OFF_RCD_IN_USE, /* not used */
	OPASNC_OFF_RCD_TIMEOUT, /* not used */
	OPASNC_OFF_DD_RCD,
	OPASNC_OFF_DD_NUM_RCD, /* not used */
	OPASNC_NR_OFFSETS
};

#define OPASNC_OFF_UNKNOWN 0xffffffffU

#endif /* _UAPI_LINUX_OPASNC_H */
