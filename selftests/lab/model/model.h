/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QEMU model of two Omni-Path adapters, cabled back to back.
 *
 *   pio, sdma -> cable -> steer -> receive, expected
 *                  |                  |
 *                  +---- wire log ----+
 *
 * All work is done inside the guest's register write, under QEMU's big lock.
 * The model judges the tap, so it shares nothing with it.
 */
#ifndef LAB_MODEL_H
#define LAB_MODEL_H

#include "qemu/osdep.h"
#include "hw/pci/pci.h"
#include "qemu/timer.h"
#include "qemu/units.h"

#include "chip_registers.h"

typedef guint8 u8;
typedef guint32 u32;
typedef guint64 u64;

#define ADAPTERS 2
#define CONTEXTS 160
#define ENGINES 16
#define RCV_ARRAY_ENTRIES 65536
#define AHG_SLOTS 32
#define BLOCK 64

/* The send buffers follow the registers in BAR 0. */
#define PIO_BASE (TXE + TXE_PIO_SEND_OFFSET)
#define PIO_WINDOW (64 * KiB)
#define KERNEL_STRIDE 0x100
#define USER_STRIDE 0x1000

#define PBC_SIZE 8
#define PBC_DWORDS(pbc) extract64(pbc, 0, 12)
#define PBC_VL(pbc) extract64(pbc, 12, 4)
#define PBC_BYPASS BIT_ULL(28)
#define PBC_SC4 BIT_ULL(30)
#define PBC_INTERRUPT BIT_ULL(31)
/* The most that a PBC can describe, itself included. */
#define SEND_MAX (16 * KiB)

#define RHF_SIZE 8
#define RHF_EAGER BIT_ULL(15)
#define RHF_SC4 BIT_ULL(27)
#define RHF_KHDR_LENGTH_ERROR BIT_ULL(53)
#define RHF_DC_UNCORRECTABLE BIT_ULL(54)
#define RHF_DC_ERROR BIT_ULL(55)
#define RHF_TYPE_ERROR(code) ((u64)(code) << 56)
#define RHF_TID_ERROR BIT_ULL(59)
#define RHF_LENGTH_ERROR BIT_ULL(60)
#define RHF_ECC_ERROR BIT_ULL(61)
#define RHF_ICRC_ERROR BIT_ULL(63)
#define RHF_ERRORS MAKE_64BIT_MASK(53, 11)

#define ICRC_SIZE 4
#define BTH_SIZE 12

enum irq_source {
	IRQ_EGRESS_ERROR = 6,
	IRQ_SDMA_ERROR = 16,
	IRQ_SDMA_IDLE = 224,
	IRQ_FIRMWARE = 250,
	IRQ_RECEIVE = 256,
	IRQ_URGENT = 416,
	IRQ_CREDIT = 576,
};

enum receive_type {
	TYPE_EXPECTED,
	TYPE_EAGER,
	TYPE_IB,
	TYPE_ERROR,
	TYPE_BYPASS,
};

struct packet {
	u64 pbc;
	u32 len; /* on the wire, with the ICRC */
	u32 bth; /* offset of the BTH, or 0 without one */
	enum receive_type type;

	/* What the cable did to it. */
	u64 errors; /* RHF bits */
	u32 claim; /* length for the RHF, or 0 for the true one */
	bool hold;
	u8 wrong_type; /* receive type for the RHF, or 0 for the true one */

	u8 data[]; /* zero-padded, so that any header can be read */
};

struct send_context {
	u32 head; /* first block of the next packet */
	u32 freed;
	u8 filled[PIO_WINDOW / BLOCK]; /* bytes written to each block */
	u8 ring[PIO_WINDOW];
};

struct receive_context {
	GQueue waiting; /* for room in the queue or the eager buffers */
	u32 tail; /* in dwords */
	u32 entries; /* written so far, modulo the sequence's period */
	u32 eager_index;
	u32 eager_offset;
};

/* What a reset zeroes. */
struct chip {
	u64 csr[PIO_BASE / 8];
	struct send_context send[CONTEXTS];
	struct receive_context receive[CONTEXTS];
	u8 ahg[ENGINES][AHG_SLOTS][BLOCK];
	u64 idle_message;
	u32 discards; /* not yet reported to the driver */
	bool registered; /* the driver has finished its probe */
	u32 interrupted; /* 1 + the context that released held packets */
	bool wants_link;
};

struct adapter {
	PCIDevice pci;
	MemoryRegion bar;
	struct chip *chip;
	struct adapter *peer;
	GQueue held; /* on their way to this adapter */
	QEMUTimer *release;
	u32 unit;
	char *wire; /* folder of the logs */
	FILE *erf;
	FILE *paths;
	u64 frames; /* records in the wire log */
};

/* Runs after a write to the nth of @count registers, @stride apart. */
struct trigger {
	u32 offset;
	u32 stride;
	u32 count;
	void (*written)(struct adapter *a, u32 n, u64 value, u64 old);
};

#define CSR(a, offset) ((a)->chip->csr[(offset) / 8])
#define KERNEL_CSR(a, n, offset) CSR(a, (offset) + KERNEL_STRIDE * (n))
#define USER_CSR(a, n, offset) CSR(a, (offset) + USER_STRIDE * (n))
#define FIELD_OF(value, name) (((value) >> name##_SHIFT) & name##_MASK)

/* adapter.c */
extern struct adapter *adapters[ADAPTERS];

/* registers.c */
extern const MemoryRegionOps registers_ops;
void registers_reset(struct adapter *a);
void irq_raise(struct adapter *a, u32 source);
bool irq_enabled(const struct adapter *a, u32 source);

/* link.c */
extern const struct trigger link_triggers[];
void link_reset(struct adapter *a);
void link_registered(struct adapter *a);
bool link_is_up(const struct adapter *a);

/* pio.c */
extern const struct trigger pio_triggers[];
void pio_write(struct adapter *a, u32 offset, u64 value, u32 size);

/* sdma.c */
extern const struct trigger sdma_triggers[];
void sdma_freeze(struct adapter *a);
void sdma_stall(bool stall);

/* packet.c */
enum mark { MARK_FECN, MARK_BECN };

struct packet *packet_create(const u8 *buffer);
bool packet_is_16b(const struct packet *p);
bool packet_is_management(const struct packet *p);
bool packet_is_multicast(const struct packet *p);
u32 packet_opcode(const struct packet *p);
u32 packet_qp(const struct packet *p);
u32 packet_psn(const struct packet *p);
u32 packet_kdeth(const struct packet *p);
u32 packet_header_len(const struct packet *p);
u32 packet_payload_len(const struct packet *p);
bool packet_is_marked(const struct packet *p, enum mark mark);
void packet_mark(struct packet *p, enum mark mark);
void packet_corrupt(struct packet *p);

#define KDETH_TID_CTRL(word) extract32(word, 26, 2)
#define KDETH_INTERRUPT BIT(28)
#define KDETH_SUPPRESS BIT(29)

/* cable.c */
#define UNSET (-1)

/* The words of a command; see "lab help". */
struct options {
	long from, opcode, qp, skip, every, count;
	long type, rte, claim;
	long by, id;
};

bool cable_add_rule(const char *name, const struct options *options);
void cable_clear(void);
void cable_release(void *adapter);
void cable_send(struct adapter *a, const u8 *buffer, const char *path, u32 n);

/* control.c */
void control_written(struct adapter *a, u32 address, u32 len);

/* counters.c */
extern const struct trigger counter_triggers[];
void count_sent(struct adapter *a, const struct packet *p);
void count_received(struct adapter *a, const struct packet *p);
bool counter_raise(struct adapter *a, const char *name, u64 by);

/* steer.c */
u32 steer(const struct adapter *a, struct packet *p);

/* receive.c */
struct buffer {
	u64 address;
	u32 size; /* 0 if the entry is not valid */
};

extern const struct trigger receive_triggers[];
struct buffer receive_buffer(const struct adapter *a, u32 index);
void receive(struct adapter *a, struct packet *p);
void receive_discard(struct adapter *a, u32 n);

/* expected.c */
enum verdict { DELIVER_HEADER, SUPPRESS_HEADER, DROP_PACKET };

void expected_flow_written(struct adapter *a, u32 offset);
enum verdict expected_place(struct adapter *a, u32 n, struct packet *p);

/* wirelog.c */
bool wirelog_open(struct adapter *a, Error **errp);
void wirelog_sent(struct adapter *a, const struct packet *p, const char *path,
		  u32 n);
void wirelog_received(struct adapter *a, const struct packet *p, u64 rhf,
		      const char *path, u32 n);
void wirelog_no_entry(struct adapter *a, const char *why, u32 n);
void wirelog_hit(struct adapter *a, const struct packet *p, const char *action);

#endif
