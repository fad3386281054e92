/* SPDX-License-Identifier: GPL-2.0 */
/* The protocols' numbers that code looks for. Their names are in names.h. */
#ifndef DECODE_NUMBERS_H
#define DECODE_NUMBERS_H

enum {
	OP_READ_REQUEST = 0x0c,
	OP_READ_FIRST = 0x0d,
	OP_ATOMIC_ACK = 0x12,
	OP_UC = 0x20,
	OP_RD = 0x40,
	OP_CNP = 0x80,
	OP_PSM_TINY = 0xc1,
	OP_PSM_EXPTID = 0xc7, /* OPX sends none from here on */
	OP_PSM_ACK = 0xc9,
	OP_PSM_NAK = 0xca,
	OP_PSM_ERR_CHK = 0xcc,
	OP_PSM_ERR_CHK_GEN = 0xcd,
	OP_PSM_DISCONNECT_REQUEST = 0xd0,
	OP_PSM_DISCONNECT_REPLY = 0xd1,
	OP_PSM_AM_REPLY = 0xd4,
};

#define BASE_IB 0x01
#define BASE_OPA 0x80

#define CLASS_SM 0x01
#define CLASS_SA 0x03
#define CLASS_PM 0x04
#define CLASS_CM 0x07
#define CLASS_PA 0x32
#define CLASS_SM_DIRECTED 0x81

#define SA_HEADERS_LEN 56

enum {
	METHOD_GET = 0x01,
	METHOD_SET = 0x02,
	METHOD_SEND = 0x03,
	METHOD_TRAP = 0x05,
	METHOD_REPORT = 0x06,
	METHOD_TRAP_REPRESS = 0x07,
	METHOD_GET_TABLE = 0x12,
	METHOD_DELETE = 0x15,
	METHOD_RESPONSE = 0x80,
};

enum { RMPP_DATA = 1, RMPP_ACK, RMPP_STOP, RMPP_ABORT };

#endif /* DECODE_NUMBERS_H */
