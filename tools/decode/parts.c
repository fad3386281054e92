// SPDX-License-Identifier: GPL-2.0
/* Where each part of a packet lies. Its fields are in the .def files. */
#include "decode/place.h"

/* clang-format off */
#define AT(parent, offset, ...) { PART_##parent, offset, { __VA_ARGS__ } }
#define PLACES(...) ((const struct place[]){ __VA_ARGS__, {} })

#define NOT_GET { IF_MAD(0, 7, 0, 0x01), .negated = true, .soft = true }
#define REPLY { IF_MAD(0, 7, 7, 1), .soft = true }
#define SUCCESS { IF_MAD(4, 30, 16, 0), .soft = true }

/* An attribute of an SMP, alone or as a part of an Aggregate. */
#define IN_SMP(attr, ...) \
	AT(SMP_ATTR, 0, { IF_ATTR(attr) }, __VA_ARGS__), \
	AT(AGGREGATE, 8, { IF_OWN(0, 31, 16, attr) }, NOT_GET, \
	   { IF_OWN(0, 15, 15, 0), .soft = true }, __VA_ARGS__)
#define IN_SA(attr, offset, ...) \
	AT(SA_RECORD, offset, { IF_ATTR(attr) }, __VA_ARGS__)

/* A request for one of these holds little but zeros. */
#define IN_REPLY(attr, offset, ...) IN_SA(attr, offset, REPLY, __VA_ARGS__)
#define IN_REPLIES(low, high) AT(SA_RECORD, 0, { IF_ATTRS(low, high) }, REPLY)

/* The fabric manager's sweep asks for a NodeDescription, then this. */
#define AFTER_NODEDESC(attr) \
	{ PART_AGGREGATE, 80, { { IF_OWN(0, 31, 0, 0x00100008) }, \
	  { IF_OWN(72, 31, 15, (attr) << 1) }, NOT_GET, { IF_OPA } }, true }

const struct part parts[NR_PARTS] = {
	[PART_9B] = { "9b" },
	[PART_16B] = { "16b" },
	[PART_FM] = { "fm" },
	[PART_GRH] = { "grh" },
	[PART_BTH] = { "bth" },
	[PART_DETH] = { "deth" },
	[PART_RETH] = { "reth" },
	[PART_AETH] = { "aeth" },
	[PART_ATOMIC] = { "atomiceth" },
	[PART_ATOMIC_ACK] = { "atomicacketh" },
	[PART_IMM] = { "immdt" },
	[PART_IETH] = { "ieth" },
	[PART_KDETH] = { "kdeth" },
	[PART_PAYLOAD] = { "payload" },
	[PART_MAD] = { "mad" },
	[PART_IPOIB] = { "ipoib" },
	[PART_SNC] = { "snc" },
	[PART_PBC] = { "pbc", PLACES(AT(SNC, 0, { IF_DIRECTION(0) })) },
	[PART_RHF] = { "rhf", PLACES(AT(SNC, 0, { IF_DIRECTION(1) })) },
	[PART_PSM] = { "psm", PLACES(AT(KDETH, 0, { IF_OPCODES(0xc0, 0xdf) })) },
	[PART_OPX] = { "opx", PLACES(AT(KDETH, 0, { IF_OPCODES(0xe8, 0xff) })) },
	[PART_TID_RDMA] = { "tidrdma", PLACES(
		AT(KDETH, 0, { IF_OPCODES(0xe0, 0xe7) })) },
	[PART_IP] = { "ip", PLACES(
		AT(IPOIB, 4, { IF_OWN(0, 31, 16, 0x0800) },
		   { IF_OWN(4, 31, 28, 4) })) },
	[PART_IPV6] = { "ipv6", PLACES(
		AT(IPOIB, 4, { IF_OWN(0, 31, 16, 0x86dd) },
		   { IF_OWN(4, 31, 28, 6) })) },
	[PART_ARP] = { "arp", PLACES(
		AT(IPOIB, 4, { IF_OWN(0, 31, 16, 0x0806) })) },
	/* The two classes of subnet management differ in their top bit. */
	[PART_SMP] = { "smp", PLACES(AT(MAD, 0, { IF_MAD(0, 22, 16, CLASS_SM) })) },
	[PART_BY_LID] = { NULL, PLACES(
		AT(MAD, 0, { IF_CLASS(CLASS_SM_DIRECTED), .negated = true })) },
	[PART_DR] = { "sm.dr", PLACES(
		AT(MAD, 0, { IF_CLASS(CLASS_SM_DIRECTED) })) },
	[PART_SMP_DATA] = { NULL, PLACES(
		AT(MAD, 32, { IF_MAD(0, 31, 16, BASE_OPA << 8 | CLASS_SM) }),
		AT(DR, 176, { IF_OPA }),
		AT(SMP, 64, { IF_IB })) },
	[PART_SMP_ATTR] = { NULL, PLACES(AT(SMP_DATA, 0, NOT_GET, SUCCESS)) },
	[PART_RMPP] = { "rmpp", PLACES(
		AT(MAD, 0, { IF_CLASS(CLASS_SA) }),
		AT(MAD, 0, { IF_CLASSES(0x30, 0x4f) })) },
	[PART_SA] = { "sa", PLACES(AT(MAD, 0, { IF_CLASS(CLASS_SA) })) },
	[PART_PA] = { "pa", PLACES(AT(MAD, 0, { IF_CLASS(CLASS_PA) })) },
	[PART_PM] = { "pm", PLACES(AT(MAD, 0, { IF_CLASS(CLASS_PM) })) },
	[PART_CM] = { "cm", PLACES(AT(MAD, 0, { IF_CLASS(CLASS_CM) })) },
	[PART_CM_REQ] = { NULL, PLACES(AT(CM, 24, { IF_ATTR(0x10) })) },
	/* The service ids of the RDMA IP CM begin 00 00 00 00 01. */
	[PART_CM_IP] = { "cm.req.ip_cm", PLACES(
		AT(CM_REQ, 140, { IF_OWN(8, 31, 0, 0) },
		   { IF_OWN(12, 31, 24, 1) })) },
	[PART_CM_REP] = { NULL, PLACES(AT(CM, 24, { IF_ATTR(0x13) })) },
	[PART_CM_REJ] = { "cm.rej", PLACES(AT(CM, 24, { IF_ATTR(0x12) })) },
	[PART_AGGREGATE] = { "aggregate", PLACES(
		AT(SMP_DATA, 0, { IF_ATTR(0x80) })) },
	/* Without RMPP, or in a first segment that holds more than headers. */
	[PART_SA_RECORD] = { NULL, PLACES(
		AT(SA, SA_HEADERS_LEN, { IF_MAD(24, 8, 8, 0) }, SUCCESS),
		AT(SA, SA_HEADERS_LEN, { IF_MAD(24, 9, 8, 3) }, SUCCESS,
		   { IF_RMPP_TYPES(1, 1), .soft = true },
		   { MAD_BITS(32, 31, 0), 1, 20, true, true })) },
	/* The records that begin with a LID */
	[PART_SA_LID] = { NULL, PLACES(
		IN_REPLIES(0x11, 0x18), IN_REPLIES(0x33, 0x33),
		IN_REPLIES(0x36, 0x36), IN_REPLIES(0x80, 0x85),
		IN_REPLIES(0x8b, 0x8c), IN_REPLIES(0x91, 0x95)) },
	[PART_CLASSPORTINFO] = { "classportinfo", PLACES(
		IN_SA(0x01, 0, NOT_GET),
		AT(PA, SA_HEADERS_LEN, { IF_ATTR(0x01) }, NOT_GET),
		AT(CM, 24, { IF_ATTR(0x01) }, NOT_GET),
		AT(PM, 24, { IF_ATTR(0x01) }, { IF_OPA }, NOT_GET),
		AT(MAD, 64, { IF_ATTR(0x01) }, { IF_IB }, { IF_CLASSES(4, 6) },
		   NOT_GET)) },
	[PART_NOTICE] = { "notice", PLACES(IN_SMP(0x02), IN_SA(0x02, 0)) },
	[PART_INFORMINFO] = { "informinfo", PLACES(
		IN_SA(0x03, 0),
		IN_SA(0xf3, 8, { IF_OPA }),
		IN_SA(0xf3, 24, { IF_IB })) },
	[PART_NODEINFO] = { "nodeinfo", PLACES(
		IN_SMP(0x11),
		IN_REPLY(0x11, 8, { IF_OPA }),
		IN_REPLY(0x11, 4, { IF_IB })) },
	[PART_NODEDESC] = { "nodedescription", PLACES(
		IN_SMP(0x10),
		IN_REPLY(0x11, 52, { IF_OPA }),
		IN_REPLY(0x11, 44, { IF_IB })) },
	[PART_PORTINFO] = { "portinfo", PLACES(
		IN_SMP(0x15, { IF_OPA }), AFTER_NODEDESC(0x15),
		IN_REPLY(0x12, 8, { IF_OPA })) },
	[PART_PORTINFO_IB] = { "portinfo", PLACES(
		IN_SMP(0x15, { IF_IB }), IN_REPLY(0x12, 4, { IF_IB })) },
	[PART_PORTSTATES] = { "portstates", PLACES(
		AT(PORTINFO, 16, { IF_OPA }), IN_SMP(0x87)) },
	[PART_SMINFO] = { "sminfo", PLACES(
		IN_SMP(0x20),
		IN_REPLY(0x18, 8, { IF_OPA }),
		IN_REPLY(0x18, 4, { IF_IB })) },
	/* A request for a trace holds a path record. */
	[PART_PATH] = { "pathrecord", PLACES(
		IN_SA(0x35, 0), IN_SA(0x39, 0, { IF_MAD(0, 7, 0, 0x13) })) },
	[PART_MCMEMBER] = { "mcmemberrecord", PLACES(IN_SA(0x38, 0)) },
	[PART_SERVICE] = { "servicerecord", PLACES(IN_SA(0x31, 0)) },
};

/* clang-format on */
