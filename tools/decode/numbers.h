/* SPDX-License-Identifier: GPL-2.0 */
/* The protocols' numbers that code looks for. Their names are in proto/. */
#ifndef DECODE_NUMBERS_H
#define DECODE_NUMBERS_H

#include <opasnc/base.h>

enum {
	OP_SEND_FIRST = 0x00,
	OP_SEND_MIDDLE,
	OP_SEND_ONLY = 0x04,
	OP_SEND_ONLY_IMMEDIATE,
	OP_WRITE_FIRST,
	OP_WRITE_MIDDLE,
	OP_WRITE_LAST,
	OP_WRITE_ONLY = 0x0a,
	OP_READ_REQUEST = 0x0c,
	OP_READ_FIRST,
	OP_READ_MIDDLE,
	OP_READ_LAST,
	OP_READ_ONLY,
	OP_ACK,
	OP_ATOMIC_ACK,
	OP_SEND_LAST_INVALIDATE = 0x16,
	OP_SEND_ONLY_INVALIDATE,
	OP_UC = 0x20,
	OP_RD = 0x40,
	OP_CNP = 0x80,
	OP_PSM_TINY = 0xc1,
	OP_PSM_SHORT,
	OP_PSM_EAGER,
	OP_PSM_LONG_RTS,
	OP_PSM_LONG_CTS,
	OP_PSM_LONG_DATA,
	OP_PSM_EXPTID, /* OPX sends none from here on */
	OP_PSM_EXPTID_COMPLETION,
	OP_PSM_ACK,
	OP_PSM_NAK,
	OP_PSM_BECN,
	OP_PSM_ERR_CHK,
	OP_PSM_ERR_CHK_GEN,
	OP_PSM_CONNECT_REQUEST,
	OP_PSM_CONNECT_REPLY,
	OP_PSM_DISCONNECT_REQUEST,
	OP_PSM_DISCONNECT_REPLY,
	OP_PSM_AM_REQUEST_NOREPLY,
	OP_PSM_AM_REQUEST,
	OP_PSM_AM_REPLY,
	OP_OPX_RELIABILITY = OP_PSM_LONG_DATA,
};

static inline bool opcode_begins_send(u8 opcode)
{
	return opcode == OP_SEND_FIRST || opcode == OP_SEND_ONLY ||
	       opcode == OP_SEND_ONLY_IMMEDIATE ||
	       opcode == OP_SEND_ONLY_INVALIDATE;
}

/* It does not wait its turn among the messages. */
static inline bool opcode_is_psm_control(u8 opcode)
{
	return opcode >= OP_PSM_ACK && opcode <= OP_PSM_DISCONNECT_REPLY;
}

/* PSM2 leaves its stack in the PSN of most control packets. */
static inline bool opcode_has_psn(u8 opcode)
{
	return !opcode_is_psm_control(opcode) || opcode == OP_PSM_ERR_CHK ||
	       opcode == OP_PSM_ERR_CHK_GEN;
}

static inline bool opcode_has_ack_psn(u8 opcode)
{
	return !opcode_is_psm_control(opcode) || opcode <= OP_PSM_NAK;
}

#define BASE_IB 0x01
#define BASE_OPA 0x80

#define CLASS_SM 0x01
#define CLASS_SA 0x03
#define CLASS_PM 0x04
#define CLASS_CM 0x07
#define CLASS_PA 0x32
#define CLASS_SM_DIRECTED 0x81

#define MAD_HEADER_LEN 24
#define RMPP_HEADERS_LEN 36
#define SA_HEADERS_LEN 56

enum {
	METHOD_GET = 0x01,
	METHOD_SET = 0x02,
	METHOD_SEND = 0x03,
	METHOD_TRAP = 0x05,
	METHOD_REPORT = 0x06,
	METHOD_TRAP_REPRESS = 0x07,
	METHOD_GET_TABLE = 0x12,
	METHOD_GET_TRACE_TABLE = 0x13,
	METHOD_DELETE = 0x15,
	METHOD_RESPONSE = 0x80,
};

enum { RMPP_DATA = 1, RMPP_ACK, RMPP_STOP, RMPP_ABORT };

#endif /* DECODE_NUMBERS_H */
