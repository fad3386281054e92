// SPDX-License-Identifier: GPL-2.0
/* Names for the headers of management datagrams. */
#include "decode/value_names.h"

/* clang-format off */
const struct value_names class_names = {
	NAME_LIST(
		{ 0x01, "SM" }, { 0x03, "SA" }, { 0x04, "PM" }, { 0x05, "BM" },
		{ 0x06, "DM" }, { 0x07, "CM" }, { 0x08, "SNMP" },
		{ 0x21, "CC" }, { 0x32, "PA" }, { 0x81, "SM directed" })
};

const struct value_names method_names = {
	NAME_LIST(
		{ 0x01, "Get" }, { 0x02, "Set" }, { 0x03, "Send" },
		{ 0x05, "Trap" }, { 0x06, "Report" }, { 0x07, "TrapRepress" },
		{ 0x12, "GetTable" }, { 0x13, "GetTraceTable" },
		{ 0x14, "GetMulti" }, { 0x15, "Delete" }, { 0x81, "GetResp" },
		{ 0x86, "ReportResp" }, { 0x92, "GetTableResp" },
		{ 0x94, "GetMultiResp" }, { 0x95, "DeleteResp" })
};

const struct value_names common_status_names = {
	NAME_LIST(
		{ 0x00, "success" }, { 0x01, "busy" }, { 0x02, "redirect" },
		{ 0x04, "bad version" }, { 0x08, "unsupported method" },
		{ 0x0c, "unsupported method and attribute" },
		{ 0x1c, "invalid attribute or modifier" })
};

const struct value_names sa_status_names = {
	.when = { IF_CLASS(CLASS_SA) },
	.next = &common_status_names,
	NAME_LIST(
		{ 0x0100, "insufficient resources" },
		{ 0x0200, "invalid request" }, { 0x0300, "no records" },
		{ 0x0400, "too many records" }, { 0x0500, "invalid GID" },
		{ 0x0600, "insufficient components" },
		{ 0x0700, "request denied" },
		{ 0x0800, "suggested priority unobtainable" })
};

const struct value_names status_names = {
	.when = { IF_CLASS(CLASS_PA) },
	.next = &sa_status_names,
	NAME_LIST(
		{ 0x0a00, "unavailable" }, { 0x0b00, "no group" },
		{ 0x0c00, "no port" }, { 0x0d00, "no virtual fabric" },
		{ 0x0e00, "invalid parameter" }, { 0x0f00, "no image" },
		{ 0x1000, "no data" }, { 0x1100, "bad data" })
};

static const struct value_names common_attribute_names = {
	NAME_LIST(
		{ 0x01, "ClassPortInfo" }, { 0x02, "Notice" },
		{ 0x03, "InformInfo" })
};

const struct value_names sm_attribute_names = {
	.when = { IF_MAD(0, 22, 16, CLASS_SM) },
	.next = &common_attribute_names,
	NAME_LIST(
		{ 0x10, "NodeDescription" }, { 0x11, "NodeInfo" },
		{ 0x12, "SwitchInfo" }, { 0x14, "GUIDInfo" },
		{ 0x15, "PortInfo" }, { 0x16, "PKeyTable" },
		{ 0x17, "SLtoSCMappingTable" }, { 0x18, "VLArbitrationTable" },
		{ 0x19, "LinearForwardingTable" },
		{ 0x1a, "RandomForwardingTable" },
		{ 0x1b, "MulticastForwardingTable" }, { 0x20, "SMInfo" },
		{ 0x30, "VendorDiag" }, { 0x31, "LedInfo" },
		{ 0x32, "CableInfo" }, { 0x80, "Aggregate" },
		{ 0x81, "SCtoSCMappingTable" }, { 0x82, "SCtoSLMappingTable" },
		{ 0x83, "SCtoVLrMappingTable" },
		{ 0x84, "SCtoVLtMappingTable" },
		{ 0x85, "SCtoVLntMappingTable" }, { 0x87, "PortStateInfo" },
		{ 0x88, "PortGroupForwardingTable" },
		{ 0x89, "PortGroupTable" }, { 0x8a, "BufferControlTable" },
		{ 0x8b, "CongestionInfo" }, { 0x8c, "SwitchCongestionLog" },
		{ 0x8d, "SwitchCongestionSetting" },
		{ 0x8e, "SwitchPortCongestionSetting" },
		{ 0x8f, "HFICongestionLog" }, { 0x90, "HFICongestionSetting" },
		{ 0x91, "HFICongestionControlTable" },
		{ 0x94, "SCtoSCMultiSet" })
};

static const struct value_names pm_attribute_names = {
	.when = { IF_CLASS(CLASS_PM) },
	.next = &sm_attribute_names,
	NAME_LIST(
		{ 0x11, "PortSamplesResult" }, { 0x12, "PortCounters" },
		{ 0x1d, "PortCountersExtended" }, { 0x40, "PortStatus" },
		{ 0x41, "ClearPortStatus" }, { 0x42, "DataPortCounters" },
		{ 0x43, "ErrorPortCounters" }, { 0x44, "ErrorInfo" })
};

static const struct value_names cm_attribute_names = {
	.when = { IF_CLASS(CLASS_CM) },
	.next = &pm_attribute_names,
	NAME_LIST(
		{ 0x10, "REQ" }, { 0x11, "MRA" }, { 0x12, "REJ" },
		{ 0x13, "REP" }, { 0x14, "RTU" }, { 0x15, "DREQ" },
		{ 0x16, "DREP" }, { 0x17, "SIDR_REQ" }, { 0x18, "SIDR_REP" },
		{ 0x19, "LAP" }, { 0x1a, "APR" })
};

static const struct value_names pa_attribute_names = {
	.when = { IF_CLASS(CLASS_PA) },
	.next = &cm_attribute_names,
	NAME_LIST(
		{ 0xa0, "GroupList" }, { 0xa1, "GroupInfo" },
		{ 0xa2, "GroupConfig" }, { 0xa3, "PortCounters" },
		{ 0xa4, "ClearPortCounters" }, { 0xa5, "ClearAllPortCounters" },
		{ 0xa6, "PMConfig" }, { 0xa7, "FreezeImage" },
		{ 0xa8, "ReleaseImage" }, { 0xa9, "RenewImage" },
		{ 0xaa, "FocusPorts" }, { 0xab, "ImageInfo" },
		{ 0xac, "MoveFreezeFrame" }, { 0xad, "VFList" },
		{ 0xae, "VFInfo" }, { 0xaf, "VFConfig" },
		{ 0xb0, "VFPortCounters" }, { 0xb1, "ClearVFPortCounters" },
		{ 0xb2, "VFFocusPorts" }, { 0xb4, "FocusPortsMultiSelect" },
		{ 0xb5, "GroupNodeInfo" }, { 0xb6, "GroupLinkInfo" },
		{ 0xb7, "GroupList2" }, { 0xb8, "VFList2" })
};

const struct value_names attribute_names = {
	.when = { IF_CLASS(CLASS_SA) },
	.next = &pa_attribute_names,
	NAME_LIST(
		{ 0x11, "NodeRecord" }, { 0x12, "PortInfoRecord" },
		{ 0x13, "SCSCTableRecord" }, { 0x14, "SwitchInfoRecord" },
		{ 0x15, "LinearFDBRecord" }, { 0x16, "RandomFDBRecord" },
		{ 0x17, "MCastFDBRecord" }, { 0x18, "SMInfoRecord" },
		{ 0x19, "LinkSpeedWidthPairsRecord" }, { 0x20, "LinkRecord" },
		{ 0x30, "GUIDInfoRecord" }, { 0x31, "ServiceRecord" },
		{ 0x33, "PKeyTableRecord" }, { 0x35, "PathRecord" },
		{ 0x36, "VLArbTableRecord" }, { 0x38, "McMemberRecord" },
		{ 0x39, "TraceRecord" }, { 0x3a, "MultiPathRecord" },
		{ 0x3b, "ServiceAssociationRecord" },
		{ 0x80, "SLSCTableRecord" }, { 0x81, "SCSLTableRecord" },
		{ 0x82, "SCVLntTableRecord" }, { 0x83, "SCVLtTableRecord" },
		{ 0x84, "SCVLrTableRecord" }, { 0x85, "PortGroupFwdRecord" },
		{ 0x86, "MultiPathGuidRecord" }, { 0x87, "MultiPathLidRecord" },
		{ 0x88, "CableInfoRecord" }, { 0x89, "VfInfoRecord" },
		{ 0x8a, "PortStateInfoRecord" }, { 0x8b, "PortGroupRecord" },
		{ 0x8c, "BufCtrlTabRecord" }, { 0x8d, "FabricInfoRecord" },
		{ 0x90, "QuarantinedNodeRecord" }, { 0x91, "CongInfoRecord" },
		{ 0x92, "SwitchCongRecord" }, { 0x93, "SwitchPortCongRecord" },
		{ 0x94, "HFICongRecord" }, { 0x95, "HFICongCtrlRecord" },
		{ 0x9b, "DeviceGroupMemberRecord" },
		{ 0x9c, "DeviceGroupNameRecord" },
		{ 0x9d, "DeviceTreeMemberRecord" },
		{ 0xa3, "SwitchCostRecord" }, { 0xf3, "InformInfoRecord" },
		{ 0xff02, "VFabricRecord" }, { 0xffb2, "JobRouteRecord" })
};

const struct value_names dr_direction_names = {
	NAME_LIST(
		{ 0, "outgoing" }, { 1, "returning" })
};

const struct value_names rmpp_type_names = {
	NAME_LIST(
		{ 1, "data" }, { 2, "ack" }, { 3, "stop" }, { 4, "abort" })
};

const struct value_names rmpp_status_names = {
	NAME_LIST(
		{ 0, "normal" }, { 1, "resources exhausted" },
		{ 118, "total time too long" },
		{ 119, "inconsistent last and length" },
		{ 120, "inconsistent first and segment" }, { 121, "bad type" },
		{ 122, "window too small" }, { 123, "segment too big" },
		{ 124, "illegal status" }, { 125, "unsupported version" },
		{ 126, "too many retries" }, { 127, "unspecified" })
};

/* clang-format on */

/* The tables here test nothing but the class, or its low bits. */
static const char *name_in_class(const struct value_names *names, u8 class,
				 u16 value)
{
	const char *name = NULL;

	for (; names && !name; names = names->next)
		if ((class & (BIT(names->when.bits.width) - 1)) ==
		    names->when.low)
			name = name_of(names, value);
	return name;
}

const char *mad_attribute_name(u8 class, u16 attribute)
{
	return name_in_class(&attribute_names, class, attribute);
}

const char *mad_status_name(u8 class, u16 status)
{
	if (class == CLASS_SM_DIRECTED)
		status &= 0x7fff;
	if (status & 0x03)
		status &= status & 0x01 ?: 0x02;
	else if (status & 0x1c)
		status &= 0x1c;
	return name_in_class(&status_names, class, status);
}
