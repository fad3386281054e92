// SPDX-License-Identifier: GPL-2.0
/* Names for the SnC, link and transport headers. */
#include "decode/value_names.h"

/* clang-format off */
const struct value_names direction_names = {
	NAME_LIST(
		{ 0, "outbound" }, { 1, "inbound" }, { 2, "debug" })
};

const struct value_names hcrc_names = {
	NAME_LIST(
		{ 0, "without GRH" }, { 1, "with GRH" }, { 2, "none" })
};

const struct value_names rcvtype_names = {
	NAME_LIST(
		{ 0, "expected" }, { 1, "eager" }, { 2, "IB" }, { 3, "error" },
		{ 4, "bypass" })
};

const struct value_names khdrlenerr_names = {
	NAME_LIST(
		{ 1, "KDETH length error" })
};

const struct value_names dcuncerr_names = {
	NAME_LIST(
		{ 1, "uncorrectable link block error" })
};

const struct value_names dcerr_names = { NAME_LIST({ 1, "link block error" }) };

const struct value_names tiderr_names = { NAME_LIST({ 1, "TID error" }) };

const struct value_names lenerr_names = { NAME_LIST({ 1, "length error" }) };

const struct value_names eccerr_names = { NAME_LIST({ 1, "ECC error" }) };

const struct value_names icrcerr_names = { NAME_LIST({ 1, "ICRC error" }) };

static const struct value_names flow_error_names = {
	.when = { IF_RCVTYPE(RHF_EXPECTED) },
	NAME_LIST(
		{ 2, "flow sequence error" }, { 4, "flow generation error" })
};

const struct value_names rcvtypeerr_names = {
	.when = { IF_RCVTYPE(RHF_ERROR) },
	.next = &flow_error_names,
	NAME_LIST(
		{ 1, "opcode error" }, { 2, "KDETH too short" },
		{ 3, "HCRC error" }, { 4, "KDETH version error" },
		{ 5, "context error" }, { 6, "KDETH TID error" })
};

const struct value_names lnh_names = { NAME_LIST({ 2, "BTH" }, { 3, "GRH" }) };

const struct value_names l4_names = {
	NAME_LIST(
		{ 0x08, "management" }, { 0x09, "BTH" }, { 0x0a, "GRH" },
		{ 0x78, "Ethernet" })
};

const struct value_names opcode_names = {
	NAME_LIST(
		{ 0x00, "RC Send First" }, { 0x01, "RC Send Middle" },
		{ 0x02, "RC Send Last" },
		{ 0x03, "RC Send Last with Immediate" },
		{ 0x04, "RC Send Only" },
		{ 0x05, "RC Send Only with Immediate" },
		{ 0x06, "RC RDMA Write First" },
		{ 0x07, "RC RDMA Write Middle" },
		{ 0x08, "RC RDMA Write Last" },
		{ 0x09, "RC RDMA Write Last with Immediate" },
		{ 0x0a, "RC RDMA Write Only" },
		{ 0x0b, "RC RDMA Write Only with Immediate" },
		{ 0x0c, "RC RDMA Read Request" },
		{ 0x0d, "RC RDMA Read Response First" },
		{ 0x0e, "RC RDMA Read Response Middle" },
		{ 0x0f, "RC RDMA Read Response Last" },
		{ 0x10, "RC RDMA Read Response Only" },
		{ 0x11, "RC Acknowledge" }, { 0x12, "RC Atomic Acknowledge" },
		{ 0x13, "RC Compare Swap" }, { 0x14, "RC Fetch Add" },
		{ 0x16, "RC Send Last with Invalidate" },
		{ 0x17, "RC Send Only with Invalidate" },
		{ 0x20, "UC Send First" }, { 0x21, "UC Send Middle" },
		{ 0x22, "UC Send Last" },
		{ 0x23, "UC Send Last with Immediate" },
		{ 0x24, "UC Send Only" },
		{ 0x25, "UC Send Only with Immediate" },
		{ 0x26, "UC RDMA Write First" },
		{ 0x27, "UC RDMA Write Middle" },
		{ 0x28, "UC RDMA Write Last" },
		{ 0x29, "UC RDMA Write Last with Immediate" },
		{ 0x2a, "UC RDMA Write Only" },
		{ 0x2b, "UC RDMA Write Only with Immediate" },
		{ 0x64, "UD Send Only" },
		{ 0x65, "UD Send Only with Immediate" }, { 0x80, "CNP" },
		{ 0xc1, "PSM2 TINY" }, { 0xc2, "PSM2 SHORT" },
		{ 0xc3, "PSM2 EAGER" }, { 0xc4, "PSM2 LONG_RTS" },
		{ 0xc5, "PSM2 LONG_CTS" }, { 0xc6, "PSM2 LONG_DATA" },
		{ 0xc7, "PSM2 EXPTID" }, { 0xc8, "PSM2 EXPTID_COMPLETION" },
		{ 0xc9, "PSM2 ACK" }, { 0xca, "PSM2 NAK" },
		{ 0xcb, "PSM2 BECN" }, { 0xcc, "PSM2 ERR_CHK" },
		{ 0xcd, "PSM2 ERR_CHK_GEN" }, { 0xce, "PSM2 CONNECT_REQUEST" },
		{ 0xcf, "PSM2 CONNECT_REPLY" },
		{ 0xd0, "PSM2 DISCONNECT_REQUEST" },
		{ 0xd1, "PSM2 DISCONNECT_REPLY" },
		{ 0xd2, "PSM2 AM_REQUEST_NOREPLY" },
		{ 0xd3, "PSM2 AM_REQUEST" }, { 0xd4, "PSM2 AM_REPLY" },
		{ 0xe0, "TID RDMA Write Request" },
		{ 0xe1, "TID RDMA Write Response" },
		{ 0xe2, "TID RDMA Write Data" },
		{ 0xe3, "TID RDMA Write Data Last" },
		{ 0xe4, "TID RDMA Read Request" },
		{ 0xe5, "TID RDMA Read Response" }, { 0xe6, "TID RDMA Resync" },
		{ 0xe7, "TID RDMA Ack" })
};

const struct value_names syndrome_names = {
	NAME_LIST(
		{ 0x60, "PSN sequence error" }, { 0x61, "invalid request" },
		{ 0x62, "remote access error" },
		{ 0x63, "remote operational error" },
		{ 0x64, "invalid RD request" })
};

const struct value_names etype_names = {
	NAME_LIST(
		{ 0x0800, "IP" }, { 0x0806, "ARP" }, { 0x8035, "RARP" },
		{ 0x86dd, "IPv6" })
};

const struct value_names ip_protocol_names = {
	NAME_LIST(
		{ 1, "ICMP" }, { 2, "IGMP" }, { 6, "TCP" }, { 17, "UDP" },
		{ 58, "ICMPv6" })
};

const struct value_names arp_names = { NAME_LIST({ 1, "request" }, { 2, "reply" }) };

/* clang-format on */

const char *name_of(const struct value_names *names, u64 value)
{
	const struct value_name *name = names->list;

	for (u32 count = names->count; count > 1; count -= count / 2)
		if (name[count / 2].value <= value)
			name += count / 2;
	return name->value == value ? name->text : NULL;
}

u32 rnr_timer_us(u8 syndrome)
{
	u32 code = syndrome & 0x1f ?: 32;

	return code == 1 ? 10 : (code & 1 ? 15 : 10) << code / 2;
}
