// SPDX-License-Identifier: GPL-2.0
/* The numbers are those of the library's header, iba/ib_sd.h. */
#include "decode/query.h"

#define STL_RESULT 0x1000
#define ANY_MASK 0xffffffff

/* An attribute that is asked for with a component mask, and by what that is. */
struct input_rule {
	u16 attribute;
	u8 version; /* 0 for both */
	u32 mask;
	const char *name;
};

/* clang-format off */
const struct value_names query_input_names = {
	NAME_LIST(
		{ 0, "NoInput" }, { 1, "NodeType" }, { 2, "SystemImageGuid" },
		{ 3, "NodeGuid" }, { 4, "PortGuid" }, { 5, "PortGid" },
		{ 6, "McGid" }, { 7, "PortGuidPair" }, { 8, "GidPair" },
		{ 9, "PathRecord" }, { 10, "PathRecordNetworkOrder" },
		{ 11, "Lid" }, { 12, "PKey" }, { 13, "SL" }, { 14, "Index" },
		{ 15, "ServiceId" }, { 16, "NodeDesc" },
		{ 17, "ServiceRecord" }, { 18, "McMemberRecord" },
		{ 19, "PortGuidList" }, { 20, "GidList" },
		{ 21, "MultiPathRecord" }, { 22, "SourceGid" },
		{ 0x1002, "DeviceGroup" })
};

const struct value_names query_result_names = {
	NAME_LIST(
		{ 0, "SystemImageGuid" }, { 1, "NodeGuid" }, { 2, "PortGuid" },
		{ 3, "Lid" }, { 4, "Gid" }, { 5, "NodeDesc" },
		{ 6, "PathRecord" }, { 7, "PathRecordNetworkOrder" },
		{ 8, "NodeRecord" }, { 9, "PortInfoRecord" },
		{ 10, "SMInfoRecord" }, { 11, "LinkRecord" },
		{ 12, "ServiceRecord" }, { 13, "McMemberRecord" },
		{ 14, "InformInfoRecord" }, { 15, "TraceRecord" },
		{ 16, "SwitchInfoRecord" }, { 17, "LinearFDBRecord" },
		{ 18, "RandomFDBRecord" }, { 19, "MCastFDBRecord" },
		{ 20, "VLArbTableRecord" }, { 21, "PKeyTableRecord" },
		{ 22, "VfInfoRecord" }, { 23, "ClassPortInfo" },
		{ 24, "PaRecord" }, { 25, "PaTableRecord" },
		{ 0x1001, "StlNodeRecord" }, { 0x1002, "StlNodeDesc" },
		{ 0x1003, "StlPortInfoRecord" },
		{ 0x1004, "StlSwitchInfoRecord" },
		{ 0x1005, "StlPKeyTableRecord" },
		{ 0x1006, "StlSLSCTableRecord" }, { 0x1007, "StlSMInfoRecord" },
		{ 0x1008, "StlLinearFDBRecord" },
		{ 0x1009, "StlVLArbTableRecord" }, { 0x100b, "StlLid" },
		{ 0x100c, "StlMCastFDBRecord" }, { 0x100d, "StlLinkRecord" },
		{ 0x100e, "StlSystemImageGuid" }, { 0x100f, "StlPortGuid" },
		{ 0x1010, "StlNodeGuid" }, { 0x1012, "StlInformInfoRecord" },
		{ 0x1013, "StlVfInfoRecord" }, { 0x1014, "StlTraceRecord" },
		{ 0x1015, "StlQuarantinedNodeRecord" },
		{ 0x1016, "StlCongInfoRecord" },
		{ 0x1017, "StlSwitchCongRecord" },
		{ 0x1018, "StlSwitchPortCongRecord" },
		{ 0x1019, "StlHFICongRecord" },
		{ 0x101a, "StlHFICongCtrlRecord" },
		{ 0x101b, "StlBufCtrlTabRecord" },
		{ 0x101c, "StlCableInfoRecord" },
		{ 0x101d, "StlPortGroupRecord" },
		{ 0x101e, "StlPortGroupFwdRecord" },
		{ 0x101f, "StlSCSLTableRecord" },
		{ 0x1020, "StlSCVLtTableRecord" },
		{ 0x1021, "StlSCVLntTableRecord" },
		{ 0x1022, "StlSCSCTableRecord" },
		{ 0x1023, "StlClassPortInfo" },
		{ 0x1024, "StlFabricInfoRecord" },
		{ 0x1026, "StlSCVLrTableRecord" },
		{ 0x1029, "StlDeviceGroupNameRecord" },
		{ 0x102a, "StlDeviceGroupMemberRecord" },
		{ 0x102c, "StlDeviceTreeMemberRecord" },
		{ 0x1035, "StlSwitchCostRecord" })
};

const struct value_names fabric_operation_names = {
	NAME_LIST(
		{ 0, "SetServiceRecord" }, { 1, "DeleteServiceRecord" },
		{ 2, "SetMcMemberRecord" }, { 3, "JoinMcGroup" },
		{ 4, "LeaveMcGroup" }, { 5, "DeleteMcMemberRecord" },
		{ 6, "SetInformInfo" })
};

/* An attribute, and the result type that it is. */
static const u16 ib_results[][2] = {
	{ 0x01, 23 }, { 0x11, 8 }, { 0x12, 9 }, { 0x14, 16 }, { 0x15, 17 },
	{ 0x16, 18 }, { 0x17, 19 }, { 0x18, 10 }, { 0x20, 11 }, { 0x31, 12 },
	{ 0x33, 21 }, { 0x35, 6 }, { 0x36, 20 }, { 0x38, 13 }, { 0x39, 15 },
	{ 0xf3, 14 }, { 0xff02, 22 },
};

static const u16 stl_results[][2] = {
	{ 0x01, 35 }, { 0x11, 1 }, { 0x12, 3 }, { 0x13, 34 }, { 0x14, 4 },
	{ 0x15, 8 }, { 0x17, 12 }, { 0x18, 7 }, { 0x20, 13 }, { 0x33, 5 },
	{ 0x36, 9 }, { 0x39, 20 }, { 0x80, 6 }, { 0x81, 31 }, { 0x82, 33 },
	{ 0x83, 32 }, { 0x84, 38 }, { 0x85, 30 }, { 0x88, 28 }, { 0x89, 19 },
	{ 0x8b, 29 }, { 0x8c, 27 }, { 0x8d, 36 }, { 0x90, 21 }, { 0x91, 22 },
	{ 0x92, 23 }, { 0x93, 24 }, { 0x94, 25 }, { 0x95, 26 }, { 0x9b, 42 },
	{ 0x9c, 41 }, { 0x9d, 44 }, { 0xa3, 53 }, { 0xf3, 18 },
};

/* The first that fits. Attribute 0 stands for all. */
static const struct input_rule inputs[] = {
	{ 0x11, 0, 0x10, "NodeType" },
	{ 0x11, BASE_OPA, 0x80, "SystemImageGuid" },
	{ 0x11, BASE_OPA, 0x100, "NodeGuid" },
	{ 0x11, BASE_OPA, 0x200, "PortGuid" },
	{ 0x11, BASE_OPA, 0x8000, "NodeDesc" },
	{ 0x11, BASE_IB, 0x40, "SystemImageGuid" },
	{ 0x11, BASE_IB, 0x80, "NodeGuid" },
	{ 0x11, BASE_IB, 0x100, "PortGuid" },
	{ 0x11, BASE_IB, 0x4000, "NodeDesc" },
	{ SA_PATH, 0, 0x1808, "NoInput" }, { SA_PATH, 0, 0x3808, "PKey" },
	{ SA_PATH, 0, 0x9808, "SL" }, { SA_PATH, 0, 0x180b, "ServiceId" },
	{ SA_PATH, 0, 0x1818, "Lid" }, { SA_PATH, 0, 0x180c, "GidPair" },
	{ SA_PATH, 0, ANY_MASK, "PathRecord" },
	{ SA_TRACE, 0, 0x180c, "GidPair" }, { SA_TRACE, 0, 0x1830, "Lid" },
	{ SA_TRACE, 0, ANY_MASK, "PathRecord" },
	{ SA_SERVICE, 0, 0, "NoInput" }, { SA_SERVICE, 0, 0x1, "ServiceId" },
	{ SA_SERVICE, 0, 0x2, "PortGid" },
	{ SA_SERVICE, 0, ANY_MASK, "ServiceRecord" },
	{ SA_MCMEMBER, 0, 0, "NoInput" }, { SA_MCMEMBER, 0, 0x1, "McGid" },
	{ SA_MCMEMBER, 0, 0x2, "PortGid" }, { SA_MCMEMBER, 0, 0x8, "Lid" },
	{ SA_MCMEMBER, 0, 0x80, "PKey" }, { SA_MCMEMBER, 0, 0x1000, "SL" },
	{ SA_MCMEMBER, 0, ANY_MASK, "McMemberRecord" },
	{ 0x89, 0, 0x1, "Index" }, { 0x89, 0, 0x2, "PKey" },
	{ 0x89, 0, 0x8, "NodeDesc" }, { 0x89, 0, 0x10, "ServiceId" },
	{ 0x89, 0, 0x20, "McGid" }, { 0x89, 0, 0x80, "SL" },
	{ 0x9b, 0, 0x8, "DeviceGroup" }, { 0x9b, 0, 0x10, "PortGuid" },
	{ 0x9b, 0, 0x20, "NodeDesc" },
	{ 0x88, 0, 0x14, "NoInput" }, { 0x88, 0, 0x15, "Lid" },
	{ 0xf3, BASE_IB, 0x1, "PortGid" },
	{ 0x3a, 0, ANY_MASK, "MultiPathRecord" },
	{ 0, 0, 0, "NoInput" }, { 0, 0, 0x1, "Lid" },
};

/* clang-format on */

/* The ack of a reply has a request's method. */
static bool is_request(struct packet *p)
{
	u64 mask;

	return field_get(p, FIELD_SA_MASK, &mask) &&
	       !(field_value(p, FIELD_MAD_METHOD) & METHOD_RESPONSE) &&
	       (!field_value(p, FIELD_RMPP_ACTIVE) ||
		field_value(p, FIELD_RMPP_TYPE) <= RMPP_DATA);
}

bool query_is_asked(struct packet *p)
{
	u64 method = field_value(p, FIELD_MAD_METHOD);

	return (method == METHOD_GET ||
		(method >= METHOD_GET_TABLE && method < METHOD_DELETE)) &&
	       is_request(p);
}

const char *query_input(struct packet *p)
{
	u64 attribute = field_value(p, FIELD_MAD_ATTR);
	u64 version = field_value(p, FIELD_MAD_VERSION);
	u64 mask = field_value(p, FIELD_SA_MASK);

	if (!query_is_asked(p))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
		const struct input_rule *input = &inputs[i];

		if ((!input->attribute || input->attribute == attribute) &&
		    (!input->version || input->version == version) &&
		    (input->mask == ANY_MASK || input->mask == mask))
			return input->name;
	}
	return NULL;
}

const char *query_result(struct packet *p)
{
	bool stl = field_value(p, FIELD_MAD_VERSION) == BASE_OPA;
	size_t count = stl ? ARRAY_SIZE(stl_results) : ARRAY_SIZE(ib_results);
	const u16(*results)[2] = stl ? stl_results : ib_results;
	u64 attribute = field_value(p, FIELD_MAD_ATTR);

	for (size_t i = 0; i < count; i++)
		if (results[i][0] == attribute && query_is_asked(p))
			return name_of(&query_result_names,
				       results[i][1] + (stl ? STL_RESULT : 0));
	return NULL;
}

const char *query_operation(struct packet *p)
{
	u64 method = field_value(p, FIELD_MAD_METHOD);
	bool set = method == METHOD_SET;

	if ((!set && method != METHOD_DELETE) || !is_request(p))
		return NULL;
	switch (field_value(p, FIELD_MAD_ATTR)) {
	case SA_SERVICE:
		return name_of(&fabric_operation_names, set ? 0 : 1);
	case SA_MCMEMBER:
		if (field_value(p, FIELD_SA_MASK) == 0x10003)
			return name_of(&fabric_operation_names, set ? 3 : 4);
		return name_of(&fabric_operation_names, set ? 2 : 5);
	case 0x03:
		return set ? name_of(&fabric_operation_names, 6) : NULL;
	default:
		return NULL;
	}
}
